// Reduces on a GPU in levels. Each level turns slices of bounded length into
// partial results, until a result has one slice. Lanes meet by shuffles, so no
// level uses shared memory or atomics.

#ifndef SOLVENT_KERNELS_REDUCE_LEVELS_CUH_
#define SOLVENT_KERNELS_REDUCE_LEVELS_CUH_

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/core/errors.h"
#include "kernels/core/operation.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/reduce/slices.cuh"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

template <typename State>
struct Level {
  Partition partition;
  UnitRange range;
  const State* before;  // The level before's partials; null for the first.
  State* partials;      // [result][slice]; null for the last.
  void* results;
  int64_t count;  // Of each result's elements.
  Refusal* refusal;
};

template <typename Reducer, typename Line>
__device__ auto FoldShare(const Reducer& reducer, Line line,
                          const Share& share) {
  using Element = typename Reducer::Element;
  if constexpr (std::is_pointer_v<Line>) {
    return reducer.Fold(PackSlice<Element>{share, line + share.start});
  } else {
    constexpr int kInFlight = std::min<int>(64 / sizeof(Element), 8);
    return reducer.Fold(ElementSlice<Element, Line, kInFlight>{share, line});
  }
}

// One kernel serves every level, which halves the time to compile.
template <typename Reducer, typename Source>
__global__ void __launch_bounds__(kDefaultBlock)
    ReduceKernel(const Reducer reducer, const __grid_constant__ Source source,
                 const Level<typename Reducer::State> level) {
  const auto [length, slices, slice_length, lanes, results_adjoin] =
      level.partition;
  const int64_t results = level.range.end - level.range.begin;
  const int64_t group = GlobalThread() >> (__ffs(lanes) - 1);
  const int lane = threadIdx.x & (lanes - 1);
  const bool active = group < results * slices;

  int64_t result = group;
  int64_t slice = 0;
  if (slices > 1) {
    const int64_t inner = results_adjoin ? results : slices;
    const int64_t outer = group / inner;
    result = results_adjoin ? group - outer * inner : outer;
    slice = results_adjoin ? outer : group - outer * inner;
  }
  const int64_t unit = level.range.begin + result;

  typename Reducer::State state;
  if (active) {
    const int64_t start = slice * slice_length;
    const int count = std::min<int64_t>(slice_length, length - start);
    const Share share{start, count, lane, lanes};
    state = level.before == nullptr
                ? FoldShare(reducer, source.LineOf(unit), share)
                : MergeShare(level.before + result * length, 1, share);
  }
  state = MergeLanes(state, lanes);

  if (!active || lane != 0) return;
  if (slices == 1) {
    reducer.Store(state, {level.results, unit, level.count, level.refusal});
  } else {
    level.partials[result * slices + slice] = state;
  }
}

// Reduces a range of a source's lines, with the scratch of CostOfLevels.
template <typename Reducer, typename Source>
absl::Status LaunchLevels(const CudaContext& context, const Reducer& reducer,
                          const Source& source, const Partition& elements,
                          UnitRange range, const Operands& operands) {
  using State = typename Reducer::State;
  const int64_t at_once = ResultsAtOnce(elements);
  for (int64_t begin = range.begin; begin < range.end; begin += at_once) {
    Carver scratch(operands.scratch);
    Level<State> level{.partition = elements,
                       .range = {begin, std::min(begin + at_once, range.end)},
                       .results = operands.outputs[0].data,
                       .count = elements.length,
                       .refusal = context.refusal};
    for (bool last = false; !last;) {
      const int64_t groups = level.range.size() * level.partition.slices;
      last = level.partition.slices == 1;
      level.partials = last ? nullptr : scratch.Take<State>(groups);
      SOLVENT_RETURN_IF_ERROR(Launch(context, ReduceKernel<Reducer, Source>,
                                     groups * level.partition.lanes, reducer,
                                     source, level));
      level.before = level.partials;
      level.partition = PartitionPartials(level.partition.slices);
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_LEVELS_CUH_
