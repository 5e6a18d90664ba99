// Reduces lines of a few elements, a thread each. Finding a thread's place in a
// partition would take longer than reading such a line.

#ifndef SOLVENT_KERNELS_REDUCE_SHORT_LINES_CUH_
#define SOLVENT_KERNELS_REDUCE_SHORT_LINES_CUH_

#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

// A whole line, in registers.
template <typename T>
struct ShortSlice {
  __device__ T first() const { return values[0]; }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
#pragma unroll
    for (int i = 0; i < kShortLength; ++i) {
      if (i >= length) break;
      visit(values[i], i);
    }
  }

  static constexpr int64_t start = 0;
  int length;
  T values[kShortLength] = {};
};

struct ShortLines {
  AxisMap kept;
  int64_t offsets[kShortLength];  // Of a line's elements.
  int length;
  UnitRange range;
  void* results;
  Refusal* refusal;
};

template <typename Reducer, typename T>
__global__ void __launch_bounds__(kDefaultBlock)
    ShortLinesKernel(const Reducer reducer, const T* x,
                     const __grid_constant__ ShortLines lines) {
  const int64_t unit = lines.range.begin + GlobalThread();
  if (unit >= lines.range.end) return;
  x += lines.kept.Offset(unit);
  ShortSlice<T> slice{lines.length};
#pragma unroll
  for (int i = 0; i < kShortLength; ++i) {
    if (i < lines.length) slice.values[i] = x[lines.offsets[i]];
  }
  reducer.Store(reducer.Fold(slice),
                {lines.results, unit, lines.length, lines.refusal});
}

// For a plan whose length is at most kShortLength.
template <typename Reducer>
absl::Status LaunchShortLines(const CudaContext& context,
                              const Reducer& reducer, const ReducePlan& plan,
                              UnitRange range, const Operands& operands) {
  using T = typename Reducer::Element;
  ShortLines lines{.kept = plan.kept,
                   .length = static_cast<int>(plan.length),
                   .range = range,
                   .results = operands.outputs[0].data,
                   .refusal = context.refusal};
  for (int i = 0; i < lines.length; ++i) {
    lines.offsets[i] = plan.reduced.Offset(i);
  }
  return Launch(context, ShortLinesKernel<Reducer, T>, range.size(), reducer,
                operands.inputs[0].as<const T>(), lines);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SHORT_LINES_CUH_
