// The work that a GPU finds in the offsets, in lists that it builds in scratch.
// Their order varies from run to run, but a task's arithmetic does not.
//
// Think of the values as tiles of kChunkLength. No chunk is shorter than that,
// so at most one starts in each tile. That tile's thread lists the chunk, and
// its slot holds the chunk's partial result; no scan of the lengths is needed.

#ifndef SOLVENT_KERNELS_SEGMENTS_TASKS_H_
#define SOLVENT_KERNELS_SEGMENTS_TASKS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/core/span.h"
#include "kernels/segments/offsets.h"
#include "kernels/segments/segments.h"
#include "kernels/segments/tuning.h"

namespace solvent::kernels {

// The kinds of task, in the order in which they run.
enum Stage {
  kFoldByGroup,   // A whole segment.
  kFoldByWarp,    // A chunk, which may be a whole segment.
  kMergeChunks,   // The bundle that starts at a chunk, into that chunk's slot.
  kMergeBundles,  // All of a segment's bundles.
  kStages,
};

struct alignas(16) Task {
  int64_t segment;
  int64_t chunk;
};

// Starts as zeros. The type is that of CUDA's atomics.
struct Tally {
  unsigned long long tasks[kStages];
  // The complement of the first bad offset's index, so that zero means none.
  unsigned long long bad_offset;
  int has_chunks;  // Without any, the search for them is spared.
};

struct TaskList {
  Task* tasks;
  unsigned long long* count;
  int64_t capacity;  // Enough for any valid offsets.
};

struct SegmentsScratch {
  SegmentsScratch(const SegmentsPlan& plan, int64_t state_bytes, Carver carver)
      : tally(carver.Take<Tally>(1)),
        tiles(plan.values / kChunkLength),
        partials(carver.Take<std::byte>(tiles * state_bytes)) {
    const int64_t capacities[kStages] = {
        std::min(plan.segments, plan.values / kGroupLength),
        std::min(plan.segments, plan.values / kWarpLength) + tiles, tiles / 2,
        tiles / kBundleChunks};
    for (int stage = 0; stage < kStages; ++stage) {
      lists[stage] = {carver.Take<Task>(capacities[stage]),
                      tally == nullptr ? nullptr : &tally->tasks[stage],
                      capacities[stage]};
    }
    bytes = carver.bytes();
  }

  Tally* tally;
  int64_t tiles;
  void* partials;  // One State for each tile.
  TaskList lists[kStages];
  int64_t bytes;
};

// What the kernels of one call work on, but for the values.
struct SegmentsJob {
  Offsets offsets;
  UnitRange segments;
  SegmentsScratch scratch;
  void* results;
  Refusal* refusal;
};

// Once the offsets have been checked, lists the tasks of segments that have a
// whole chunk. If one was bad, refuses it and empties every list instead.
absl::Status EnqueueListChunks(const CudaContext& context,
                               const SegmentsJob& job);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SEGMENTS_TASKS_H_
