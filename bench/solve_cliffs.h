// Looks between the cases for shapes at which a solve loses to the vendor's.

#ifndef SOLVENT_BENCH_SOLVE_CLIFFS_H_
#define SOLVENT_BENCH_SOLVE_CLIFFS_H_

#include <ostream>
#include <vector>

#include <absl/status/status.h>

namespace solvent::bench {

// Times each of `orders`, or with none each from 1 to 130, in every dtype, in
// several batches and with several numbers of right-hand sides. Writes one
// object for each stage of each shape to `json`, and prints the worst ratios.
absl::Status ScanSolveCliffs(std::vector<int> orders, std::ostream& json);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_SOLVE_CLIFFS_H_
