// Reduces on a GPU in levels. Each level turns slices of bounded length into
// partial results, until a result has one slice. Lanes meet by shuffles, so no
// level uses shared memory or atomics.

#include <algorithm>
#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reducers.h"
#include "kernels/reduce/sources.cuh"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {
namespace {

template <typename State>
struct Level {
  Partition partition;
  UnitRange range;
  State* partials;  // [result][slice]; unused by the last level.
  void* results;
};

template <typename Reducer, typename Source>
__global__ void __launch_bounds__(kDefaultBlock)
    ReduceKernel(const Reducer reducer, const Source source,
                 const Level<typename Reducer::State> level) {
  using State = typename Reducer::State;
  const auto [length, slices, slice_length, lanes] = level.partition;
  const int64_t results = level.range.end - level.range.begin;
  const int64_t group = GlobalThread() >> (__ffs(lanes) - 1);
  const int lane = threadIdx.x & (lanes - 1);
  const bool active = group < results * slices;

  int64_t result = group;
  int64_t slice = 0;
  if (slices > 1) {
    result = Source::kResultsAdjoin ? group % results : group / slices;
    slice = Source::kResultsAdjoin ? group / results : group % slices;
  }

  State state;
  if (active) {
    const int64_t start = slice * slice_length;
    const int count = std::min<int64_t>(slice_length, length - start);
    state = source.Fold(reducer, Share{result, start, count, lane, lanes});
  }
  // Only lane 0's tree stays within its group, and only that one is kept.
  for (int distance = 1; distance < lanes; distance *= 2) {
    state = State::Merge(state, ShuffleDown(state, distance));
  }

  if (!active || lane != 0) return;
  if (slices == 1) {
    reducer.Store(state, level.results, level.range.begin + result);
  } else {
    level.partials[result * slices + slice] = state;
  }
}

// Launches one level and, on its partial results, those after it.
template <typename Reducer, typename Source>
absl::Status LaunchLevels(const CudaContext& context, const Reducer& reducer,
                          const Source& source, const Partition& partition,
                          UnitRange range, Carver scratch, void* results) {
  using State = typename Reducer::State;
  const int64_t groups = range.size() * partition.slices;
  const bool last = partition.slices == 1;
  State* partials = last ? nullptr : scratch.Take<State>(groups);
  SOLVENT_RETURN_IF_ERROR(Launch(
      context, ReduceKernel<Reducer, Source>, groups * partition.lanes, reducer,
      source, Level<State>{partition, range, partials, results}));
  if (last) return absl::OkStatus();
  return LaunchLevels(
      context, reducer, PartialSource<State>{partials, partition.slices},
      PartitionPartials(partition.slices), range, scratch, results);
}

}  // namespace

absl::Status EnqueueOnCuda(const ReducePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithReducer(plan, [&]<typename Reducer>(const Reducer& reducer) {
    using T = typename Reducer::Element;
    const T* x = operands.inputs[0].as<const T>();
    const auto launch = [&](const auto& source) {
      return LaunchLevels(context, reducer, source, PartitionElements(plan),
                          range, Carver(operands.scratch),
                          operands.outputs[0].data);
    };
    return plan.stride == 1 ? launch(ContiguousSource<T>{
                                  x + range.begin * plan.length, plan.length})
                            : launch(StridedSource<T>{
                                  x, range.begin, plan.length, plan.stride});
  });
}

}  // namespace solvent::kernels
