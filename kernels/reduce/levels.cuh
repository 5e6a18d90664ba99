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
#include "kernels/reduce/outlet.h"
#include "kernels/reduce/partition.h"
#include "kernels/reduce/slices.cuh"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

// What one launch works on. Its groups, like their partial results, are in the
// order [slice][result]. The host does what arithmetic it can, since a small
// reduction takes mostly the time to find its elements.
template <typename State>
struct Level {
  __device__ int64_t SliceOf(int64_t group) const {
    return static_cast<int64_t>(__umul64hi(2 * group, by_results));
  }

  Partition partition;
  int64_t first_result;
  int64_t results;
  State* partials;  // Null for the last level.
  Outlet outlet;    // Of result 0.
  int64_t groups = results * partition.slices;
  // As a SmallDivisor, at twice the width.
  uint64_t by_results = partition.slices > 1 ? (~uint64_t{0} >> 1) / results + 1
                                             : 0;
  SmallDivisor by_lanes{partition.lanes};
  SmallDivisor by_abreast{partition.abreast};
  SmallDivisor by_groups{partition.groups};
};

// The source of every level but the first: what the one before it left.
template <typename State>
struct Partials {
  const State* states;
};

template <typename Reducer, typename Source, typename State>
__device__ State FoldShare(const Reducer& reducer, const Source& source,
                           const Level<State>& level, int64_t group, int lane) {
  using Element = typename Reducer::Element;
  const Partition& partition = level.partition;
  const int64_t slice = level.SliceOf(group);
  const int64_t result = group - slice * level.results;
  const int64_t start = slice * partition.slice_length;
  const int length =
      std::min<int64_t>(partition.slice_length, partition.length - start);
  const Share share{start, length, lane, partition.lanes, level.by_lanes};
  JoinChain();
  if constexpr (std::is_same_v<Source, Partials<State>>) {
    return MergeShare(source.states + result, level.results, share);
  } else {
    auto line = source.LineOf(level.first_result + result);
    if constexpr (std::is_pointer_v<decltype(line)>) {
      return reducer.Fold(PackSlice<Element>{share, line + start});
    } else {
      return reducer.Fold(ElementSlice<Element, decltype(line)>{share, line});
    }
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
      const State own = states[thread];
      const State other = states[thread + kept * groups];
      state = State::Merge(own, other);
      states[thread] = state;
    }
    lanes = kept;
  }
  return state;
}

template <typename State, typename Source>
inline constexpr int kLevelRegisters =
    std::is_same_v<Source, Partials<State>>
        ? 128
        : ReduceRegisters(sizeof(State), sizeof(Source));

template <typename Reducer, typename Source, typename State>
__global__ void __maxnreg__((kLevelRegisters<State, Source>))
    ReduceKernel(const Reducer reducer, const Level<State> level,
                 const __grid_constant__ Source source) {
  const auto [length, slices, slice_length, lanes, abreast, groups] =
      level.partition;
  const int thread = threadIdx.x;
  const int run = level.by_abreast.Divide(thread);
  const int round = level.by_groups.Divide(run);
  const int group = run - round * groups;
  const int lane = thread + (round - run) * abreast;
  const int64_t first = int64_t{blockIdx.x} * groups;

  State state;
  if (first + group < level.groups) {
    state = FoldShare(reducer, source, level, first + group, lane);
  }
  if (lanes > 1) {
    auto* states = reinterpret_cast<State*>(SharedMemory());
    states[lane * groups + group] = state;
    state = MergeGroups(states, lanes, groups);
  }

  if (thread >= groups || first + thread >= level.groups) return;
  if (slices > 1) {
    level.partials[first + thread] = state;
  } else {
    Outlet outlet = level.outlet;
    outlet.index = level.first_result + first + thread;
    reducer.Store(state, outlet);
  }
}

// Launches one level, and then those that merge its partial results.
template <typename Reducer, typename Source>
absl::Status LaunchFrom(const CudaContext& context, const Reducer& reducer,
                        const Source& source, Partition partition,
                        UnitRange range, const Outlet& outlet, Carver scratch) {
  using State = typename Reducer::State;
  const int64_t groups = range.size() * partition.slices;
  partition.groups = GroupsInBlock(partition, groups, context.multiprocessors);
  State* partials =
      partition.slices > 1 ? scratch.Take<State>(groups) : nullptr;
  const int threads = partition.groups * partition.lanes;
  const Grid grid{
      .blocks = CeilDiv(groups, partition.groups),
      .threads = threads,
      .shared_bytes = partition.lanes > 1 ? threads * int{sizeof(State)} : 0,
      .chained = std::is_same_v<Source, Partials<State>>};
  const Level<State> level{partition, range.begin, range.size(), partials,
                           outlet};
  const auto kernel = ReduceKernel<Reducer, Source, State>;
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, kernel, grid, reducer, level, source));
  if (partition.slices == 1) return absl::OkStatus();
  return LaunchFrom(context, reducer, Partials<State>{partials},
                    PartitionPartials(partition.slices), range, outlet,
                    scratch);
}

// Reduces a range of a source's lines, with the scratch of CostOfLevels.
template <typename Reducer, typename Source>
absl::Status LaunchLevels(const CudaContext& context, const Reducer& reducer,
                          const Source& source, const Layout& layout,
                          UnitRange range, const Operands& operands) {
  const Outlet outlet{operands.outputs[0].data, 0, layout.length,
                      context.refusal};
  const Partition elements = PartitionElements(layout);
  const int64_t at_once = ResultsAtOnce(elements);
  for (int64_t begin = range.begin; begin < range.end; begin += at_once) {
    const UnitRange part{begin, std::min(begin + at_once, range.end)};
    SOLVENT_RETURN_IF_ERROR(LaunchFrom(context, reducer, source, elements, part,
                                       outlet, Carver(operands.scratch)));
  }
  return absl::OkStatus();
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_LEVELS_CUH_
