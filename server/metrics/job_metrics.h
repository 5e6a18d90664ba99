#ifndef SOLVENT_SERVER_METRICS_JOB_METRICS_H_
#define SOLVENT_SERVER_METRICS_JOB_METRICS_H_

#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>
#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "server/job/job.h"

namespace solvent::server {

// Counts jobs as they end. Thread-safe.
class JobMetrics {
 public:
  // The series for successes start at zero, so that rate() sees the first job.
  JobMetrics(const std::vector<std::string>& ops,
             const std::vector<std::string>& devices);

  // `op` must be one of the constructor's.
  void Record(const std::string& op, absl::StatusCode code,
              const JobReport& report);

  std::shared_ptr<prometheus::Collectable> collectable() const {
    return registry_;
  }

 private:
  // Kept, since looking a series up by its labels takes microseconds.
  struct OpSeries {
    std::vector<prometheus::Histogram*> phases;
    prometheus::Counter* coalesced = nullptr;
    absl::flat_hash_map<std::string, prometheus::Counter*> successes_by_device;
  };

  prometheus::Counter& Jobs(const std::string& op, const std::string& device,
                            absl::StatusCode code);

  std::shared_ptr<prometheus::Registry> registry_;
  prometheus::Family<prometheus::Counter>& jobs_;
  absl::flat_hash_map<std::string, OpSeries> ops_;  // Constant once built.
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_METRICS_JOB_METRICS_H_
