#ifndef SOLVENT_BENCH_REDUCE_CLIFFS_H_
#define SOLVENT_BENCH_REDUCE_CLIFFS_H_

#include <ostream>

#include <absl/status/status.h>

namespace solvent::bench {

// Times reductions of awkward shapes beside PyTorch's, along every set of axes
// and in every dtype. Prints a line of ratios for each shape and set of axes,
// and then the worst. `json` gets every time. Only a build with CUDA has this.
absl::Status ScanReduceCliffs(std::ostream& json);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_REDUCE_CLIFFS_H_
