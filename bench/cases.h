// The cases by name.

#ifndef SOLVENT_BENCH_CASES_H_
#define SOLVENT_BENCH_CASES_H_

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "bench/case.h"

namespace solvent::bench {

class Gpu;

// Those that run when none is named.
std::vector<std::string> StandardCases();

// Keeps the GPU open from one kernel case to the next.
class CaseRunner {
 public:
  explicit CaseRunner(const Trial& trial) : trial_(trial) {}

  // NOT_FOUND if there is no such case.
  absl::StatusOr<Measurement> Run(const std::string& name);

 private:
  Trial trial_;
  std::shared_ptr<Gpu> gpu_;
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_CASES_H_
