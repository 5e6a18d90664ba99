#include <algorithm>
#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/segments/append.cuh"
#include "kernels/segments/tasks.h"
#include "kernels/segments/tuning.h"

namespace solvent::kernels {
namespace {

// The segment of `range` that holds a position, or -1.
__device__ int64_t SegmentAt(const int64_t* offsets, UnitRange range,
                             int64_t position) {
  if (position < offsets[range.begin] || position >= offsets[range.end]) {
    return -1;
  }
  while (range.end - range.begin > 1) {
    const int64_t middle = (range.begin + range.end) / 2;
    const bool before = offsets[middle] <= position;
    range = {before ? middle : range.begin, before ? range.end : middle};
  }
  return range.begin;
}

__global__ void __launch_bounds__(kDefaultBlock)
    ListChunksKernel(const SegmentsJob job) {
  JoinChain();
  const int64_t tile = GlobalThread();
  Tally& tally = *job.scratch.tally;
  // With no segments, nothing has looked at the only offset.
  if (tally.bad_offset != 0 || job.segments.begin == job.segments.end) {
    if (tile != 0) return;
    for (auto& count : tally.tasks) count = 0;
    const Refusal refusal = job.offsets.Check(
        tally.bad_offset != 0 ? ~tally.bad_offset : job.segments.end);
    // This replaces any overflow, which may have come of the bad offsets.
    if (refusal.kind != Refusal::Kind::kNone) *job.refusal = refusal;
    return;
  }

  if (tally.has_chunks == 0) return;

  // A chunk that starts in a tile holds the tile's last value.
  const int64_t* offsets = job.offsets.data;
  Task task{SegmentAt(offsets, job.segments, (tile + 1) * kChunkLength - 1), 0};
  int64_t chunks = 0;
  if (task.segment >= 0) {
    const int64_t begin = offsets[task.segment];
    chunks = (offsets[task.segment + 1] - begin) / kChunkLength;
    task.chunk = tile - begin / kChunkLength;
  }
  const bool starts = task.chunk < chunks;
  const auto& lists = job.scratch.lists;
  Append(lists[kFoldByWarp], starts, task);
  Append(lists[kMergeChunks],
         starts && chunks > 1 && task.chunk % kBundleChunks == 0, task);
  Append(lists[kMergeBundles], chunks > kBundleChunks && task.chunk == 0, task);
}

}  // namespace

absl::Status EnqueueListChunks(const CudaContext& context,
                               const SegmentsJob& job) {
  const int64_t threads = std::max<int64_t>(job.scratch.tiles, 1);
  // With no segments, no kernel comes before it.
  const Grid grid{.blocks = CeilDiv(threads, kDefaultBlock),
                  .chained = job.segments.size() > 0};
  return Launch(context, ListChunksKernel, grid, job);
}

}  // namespace solvent::kernels
