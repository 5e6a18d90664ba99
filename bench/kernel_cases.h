// Our operations on resident row-major data, beside NVIDIA's libraries.

#ifndef SOLVENT_BENCH_KERNEL_CASES_H_
#define SOLVENT_BENCH_KERNEL_CASES_H_

#include <cstdint>

#include <absl/status/statusor.h>

#include "bench/case.h"
#include "bench/gpu.h"
#include "kernels/core/array_spec.h"
#include "kernels/reduce/reduce.h"

namespace solvent::bench {

struct SolveCase {
  enum class Peer { kCublasBatched, kCusolver };

  kernels::Dtype dtype;
  int order;
  int systems;
  Peer peer;
};

// The peer is cub::DeviceReduce::Sum over the same bytes.
struct ReduceCase {
  kernels::Dtype dtype;
  kernels::Reduction reduction;  // kSum, kVar or kArgmin.
  int64_t row_length = 0;        // Zero means one row.
};

absl::StatusOr<Measurement> Measure(Gpu& gpu, const SolveCase& solve);
absl::StatusOr<Measurement> Measure(Gpu& gpu, const ReduceCase& reduce);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_KERNEL_CASES_H_
