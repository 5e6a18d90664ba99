// Runs the programs in bench/python. The interpreter is $SOLVENT_BENCH_PYTHON,
// or else python3, and must find that folder and the client on its path.

#ifndef SOLVENT_BENCH_PYTHON_CASES_H_
#define SOLVENT_BENCH_PYTHON_CASES_H_

#include <string>

#include <absl/status/statusor.h>

#include "bench/case.h"

namespace solvent::bench {

// The Python client beside a plain grpcio server around CuPy.
absl::StatusOr<Measurement> MeasurePythonCase(const std::string& name,
                                              const Trial& trial);

// Prints a Markdown table of jobs, each timed by local NumPy and by Solvent.
absl::Status PrintVersusNumpy(const Trial& trial);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_PYTHON_CASES_H_
