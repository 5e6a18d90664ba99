// Reduces segments on a GPU. A first kernel gives each a thread, which checks
// its offsets and reduces it if it is short. The rest become tasks (tasks.h).

#include <algorithm>
#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/reduce/reducers.h"
#include "kernels/reduce/slices.cuh"
#include "kernels/segments/append.cuh"
#include "kernels/segments/segments.h"
#include "kernels/segments/tasks.h"
#include "kernels/segments/tuning.h"

namespace solvent::kernels {
namespace {

// A whole segment, for one thread. It loads the aligned packs that cover the
// segment and passes over its neighbours' values.
template <typename T>
struct ThreadSlice {
  static constexpr int kPack = Pack<T>::kSize;
  static constexpr int kInFlight = kThreadPacksInFlight;

  __device__ ThreadSlice(const T* values, int64_t value_count, int64_t begin,
                         int length)
      : data(values + begin),
        lead(static_cast<int>(begin & (kPack - 1))),
        length(length),
        packed(begin + length <= (value_count & -kPack) ? length : 0) {}

  __device__ T first() const { return length > 0 ? data[0] : T{}; }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
#pragma unroll 1
    for (int base = packed > 0 ? -lead : 0; base < packed;
         base += kInFlight * kPack) {
      Pack<T> loaded[kInFlight];
#pragma unroll
      for (int turn = 0; turn < kInFlight; ++turn) {
        if (base + turn * kPack < packed) {
          loaded[turn] = reinterpret_cast<const Pack<T>*>(data + base)[turn];
        }
      }
      // Or the compiler puts off each load until its values are needed.
      __syncwarp(__activemask());
      // A bit for each loaded value that is the segment's.
      const unsigned ours = ~(~0U << min(packed - base, kInFlight * kPack)) &
                            ~0U << max(-base, 0);
#pragma unroll
      for (int i = 0; i < kInFlight * kPack; ++i) {
        if ((ours >> i & 1) == 0) continue;
        // Or the compiler visits every value, and then selects the results.
        asm volatile("");
        visit(loaded[i / kPack].values[i % kPack], base + i);
      }
    }
#pragma unroll 1
    for (int i = packed; i < length; ++i) visit(data[i], i);
  }

  int64_t start = 0;
  const T* data;
  int lead;  // The values before `data` in its pack.
  int length;
  int packed;  // `length`, or 0 if that reaches the array's last, partial pack.
};

template <typename Reducer, typename T>
__global__ void __launch_bounds__(kDefaultBlock)
    ShortSegmentsKernel(const Reducer reducer, const T* values,
                        const SegmentsJob job) {
  JoinChain();
  const int64_t segment = job.segments.begin + GlobalThread();
  int64_t length = 0;
  if (segment < job.segments.end) {
    const Offsets& offsets = job.offsets;
    const int64_t begin = offsets.data[segment];
    const int64_t end = offsets.data[segment + 1];
    if (begin < 0 || end < begin || end > offsets.values) {
      const int64_t bad = offsets.InRange(begin) ? segment + 1 : segment;
      atomicMax(&job.scratch.tally->bad_offset, ~bad);
    } else if (length = end - begin; length < kGroupLength) {
      reducer.Store(reducer.Fold(ThreadSlice<T>(values, offsets.values, begin,
                                                static_cast<int>(length))),
                    {job.results, segment, length, job.refusal});
    }
  }
  if (__all_sync(kAllLanes, length < kGroupLength)) return;
  Append(job.scratch.lists[kFoldByGroup],
         kGroupLength <= length && length < kWarpLength, {segment, 0});
  Append(job.scratch.lists[kFoldByWarp],
         kWarpLength <= length && length < kChunkLength, {segment, 0});
  if (length >= kChunkLength) job.scratch.tally->has_chunks = 1;
}

// Gives the first lane of each group the merge of all its lanes' states; the
// others' trees stray outside the group. The whole warp must call it.
template <typename State>
__device__ State MergeLanes(State state, int lanes) {
#pragma unroll 1
  for (int distance = 1; distance < lanes; distance *= 2) {
    state = State::Merge(state, ShuffleDown(state, distance));
  }
  return state;
}

// Only the device knows how many tasks there are, so the grid is what the
// device holds at once, and each group of lanes takes many.
template <typename Reducer, typename T>
__global__ void __launch_bounds__(kDefaultBlock)
    TasksKernel(const Reducer reducer, const T* values, const SegmentsJob job,
                const Stage stage, const TaskList list, const int lanes,
                const SmallDivisor by_lanes) {
  using State = typename Reducer::State;
  using Slice = ElementSlice<T, const T*>;
  JoinChain();
  const auto count = static_cast<int64_t>(*list.count);
  const int lane = threadIdx.x & (lanes - 1);
  const int shift = __ffs(lanes) - 1;
  const auto share_of = [&](int64_t start, int size) {
    return Share{start, size, lane, lanes, by_lanes};
  };

  // The condition is that of the warp's first lane, so that it stays together.
  for (int64_t thread = GlobalThread(); (thread & -kWarp) >> shift < count;
       thread += int64_t{gridDim.x} * kDefaultBlock) {
    const bool active = thread >> shift < count;
    State state;
    Task task{};
    int64_t length = 0;
    State* slot = nullptr;  // For the state, unless that is the result.
    if (active) {
      task = list.tasks[thread >> shift];
      const int64_t begin = job.offsets.data[task.segment];
      length = job.offsets.data[task.segment + 1] - begin;
      const int64_t chunks = ChunksIn(length);
      State* slots = static_cast<State*>(job.scratch.partials) +
                     begin / kChunkLength + task.chunk;
      if (stage <= kFoldByWarp) {
        const int64_t start = task.chunk * kChunkLength;
        const int size =
            task.chunk + 1 < chunks ? kChunkLength : length - start;
        state = reducer.Fold(Slice{share_of(start, size), values + begin});
        if (chunks > 1) slot = slots;
      } else {
        const bool last = stage == kMergeBundles;
        const int size =
            last ? CeilDiv(chunks, kBundleChunks)
                 : std::min(chunks - task.chunk, int64_t{kBundleChunks});
        state = MergeShare(slots, last ? kBundleChunks : 1, share_of(0, size));
        if (!last && chunks > kBundleChunks) slot = slots;
      }
    }
    state = MergeLanes(state, lanes);

    if (!active || lane != 0) continue;
    if (slot != nullptr) {
      *slot = state;
    } else {
      reducer.Store(state, {job.results, task.segment, length, job.refusal});
    }
  }
}

template <typename Reducer, typename T>
absl::Status EnqueueTasks(const CudaContext& context, const Reducer& reducer,
                          const T* values, const SegmentsJob& job) {
  const auto kernel = TasksKernel<Reducer, T>;
  int resident = 0;
  SOLVENT_RETURN_IF_ERROR(Check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                                    &resident, kernel, kDefaultBlock, 0),
                                "size a grid"));
  for (const Stage stage :
       {kFoldByGroup, kFoldByWarp, kMergeChunks, kMergeBundles}) {
    const TaskList& list = job.scratch.lists[stage];
    const int lanes = stage == kFoldByGroup ? kGroupLanes : kWarp;
    const int64_t blocks =
        std::min<int64_t>(CeilDiv(list.capacity * lanes, kDefaultBlock),
                          std::max(resident, 1) * context.multiprocessors);
    SOLVENT_RETURN_IF_ERROR(
        Launch(context, kernel, Grid{.blocks = blocks, .chained = true},
               reducer, values, job, stage, list, lanes, SmallDivisor(lanes)));
  }
  return absl::OkStatus();
}

template <typename Reducer>
absl::Status Enqueue(const Reducer& reducer, const SegmentsPlan& plan,
                     const CudaContext& context, UnitRange range,
                     const Operands& operands) {
  using T = typename Reducer::Element;
  const T* values = operands.inputs[0].as<const T>();
  const SegmentsJob job{
      .offsets = {operands.inputs[1].as<const int64_t>(), plan.values},
      .segments = plan.SegmentsIn(range),
      .scratch = {plan, sizeof(typename Reducer::State),
                  Carver(operands.scratch)},
      .results = operands.outputs[0].data,
      .refusal = context.refusal};
  SOLVENT_RETURN_IF_ERROR(Check(
      cudaMemsetAsync(job.scratch.tally, 0, sizeof(Tally), context.stream),
      "clear memory"));
  SOLVENT_RETURN_IF_ERROR(Launch(context, ShortSegmentsKernel<Reducer, T>,
                                 job.segments.size(), reducer, values, job));
  SOLVENT_RETURN_IF_ERROR(EnqueueListChunks(context, job));
  return EnqueueTasks(context, reducer, values, job);
}

}  // namespace

absl::Status EnqueueOnCuda(const SegmentsPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithReducer(plan.formula, [&](const auto& reducer) {
    return Enqueue(reducer, plan, context, range, operands);
  });
}

}  // namespace solvent::kernels
