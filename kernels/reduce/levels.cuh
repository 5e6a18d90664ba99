// Reduces on a GPU in levels. Each level turns slices of bounded length into
// partial results, until a result has one slice. Lanes meet in a fixed tree in
// shared memory, and no level uses atomics.

#ifndef SOLVENT_KERNELS_REDUCE_LEVELS_CUH_
#define SOLVENT_KERNELS_REDUCE_LEVELS_CUH_

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/core/errors.h"
#include "kernels/core/operation.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/reduce/partition.h"
#include "kernels/reduce/slices.cuh"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

// What one launch works on. Its groups, like their partial results, are in the
// order [slice][result].
template <typename State>
struct Level {
  Partition partition;
  UnitRange range;
  const State* before;  // The level before's partials; null for the first.
  State* partials;      // Null for the last.
  void* results;
  int64_t count;  // Of each result's elements.
  Refusal* refusal;
  SmallDivisor by_lanes{partition.lanes};
  SmallDivisor by_abreast{partition.abreast};
  SmallDivisor by_groups{partition.groups};
};

template <typename Reducer, typename Source, typename State>
__device__ State FoldShare(const Reducer& reducer, const Source& source,
                           const Level<State>& level, int64_t group, int lane) {
  using Element = typename Reducer::Element;
  using Line = decltype(source.LineOf(0));
  const Partition& partition = level.partition;
  const int64_t results = level.range.end - level.range.begin;
  const int64_t slice = partition.slices > 1 ? group / results : 0;
  const int64_t result = group - slice * results;
  const int64_t start = slice * partition.slice_length;
  const int length =
      std::min<int64_t>(partition.slice_length, partition.length - start);
  const Share share{start, length, lane, partition.lanes, level.by_lanes};
  if (level.before != nullptr) {
    return MergeShare(level.before + result, results, share);
  }
  const Line line = source.LineOf(level.range.begin + result);
  if constexpr (std::is_pointer_v<Line>) {
    return reducer.Fold(PackSlice<Element>{share, line + start});
  } else {
    return reducer.Fold(ElementSlice<Element, Line>{share, line});
  }
}

// Merges states[lane][group] over its lanes, for thread `group`. The threads at
// work are always the block's first, so few warps pay for a merge. The whole
// block must call it.
template <typename State>
__device__ State MergeGroups(State* states, int lanes, int groups) {
  const int thread = threadIdx.x;
  State state;
#pragma unroll 1
  while (lanes > 1) {
    const int kept = (lanes + 1) / 2;
    __syncthreads();
    if (thread < (lanes - kept) * groups) {
      state = State::Merge(states[thread], states[thread + kept * groups]);
      states[thread] = state;
    }
    lanes = kept;
  }
  return state;
}

// One kernel serves every level, which halves the time to compile.
template <typename Reducer, typename Source>
__global__ void __maxnreg__(ReduceRegisters(sizeof(typename Reducer::State)))
    ReduceKernel(const Reducer reducer, const __grid_constant__ Source source,
                 const Level<typename Reducer::State> level) {
  using State = typename Reducer::State;
  const auto [length, slices, slice_length, lanes, abreast, groups] =
      level.partition;
  const int thread = threadIdx.x;
  const int run = level.by_abreast.Divide(thread);
  const int round = level.by_groups.Divide(run);
  const int group = run - round * groups;
  const int lane = thread + (round - run) * abreast;
  const int64_t first = int64_t{blockIdx.x} * groups;
  const int64_t end = (level.range.end - level.range.begin) * slices;

  JoinChain();
  State state;
  if (first + group < end) {
    state = FoldShare(reducer, source, level, first + group, lane);
  }
  if (lanes > 1) {
    auto* states = reinterpret_cast<State*>(SharedMemory());
    states[lane * groups + group] = state;
    state = MergeGroups(states, lanes, groups);
  }

  if (thread >= groups || first + thread >= end) return;
  if (slices == 1) {
    reducer.Store(state, {level.results, level.range.begin + first + thread,
                          level.count, level.refusal});
  } else {
    level.partials[first + thread] = state;
  }
}

// Reduces a range of a source's lines, with the scratch of CostOfLevels.
template <typename Reducer, typename Source>
absl::Status LaunchLevels(const CudaContext& context, const Reducer& reducer,
                          const Source& source, const Layout& layout,
                          UnitRange range, const Operands& operands) {
  using State = typename Reducer::State;
  const Partition elements = PartitionElements(layout);
  const int64_t at_once = ResultsAtOnce(elements);
  for (int64_t begin = range.begin; begin < range.end; begin += at_once) {
    const UnitRange part{begin, std::min(begin + at_once, range.end)};
    Carver scratch(operands.scratch);
    const State* before = nullptr;
    for (Partition partition = elements;;
         partition = PartitionPartials(partition.slices)) {
      const int64_t groups = part.size() * partition.slices;
      partition.groups = std::min<int64_t>(partition.groups, groups);
      State* partials =
          partition.slices > 1 ? scratch.Take<State>(groups) : nullptr;
      const int threads = partition.groups * partition.lanes;
      const Grid grid{.blocks = CeilDiv(groups, partition.groups),
                      .threads = threads,
                      .shared_bytes = partition.lanes > 1
                                          ? threads * int{sizeof(State)}
                                          : 0,
                      .chained = before != nullptr};
      const auto kernel = ReduceKernel<Reducer, Source>;
      const Level<State> level{partition,
                               part,
                               before,
                               partials,
                               operands.outputs[0].data,
                               layout.length,
                               context.refusal};
      SOLVENT_RETURN_IF_ERROR(
          Launch(context, kernel, grid, reducer, source, level));
      if (partition.slices == 1) break;
      before = partials;
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_LEVELS_CUH_
