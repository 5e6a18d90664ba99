#ifndef SOLVENT_KERNELS_SEGMENTS_APPEND_CUH_
#define SOLVENT_KERNELS_SEGMENTS_APPEND_CUH_

#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "kernels/segments/tasks.h"

namespace solvent::kernels {

// Lists the tasks of the lanes that want to, with one atomic for the warp, all
// of which must call it. Only bad offsets can give more tasks than fit.
__device__ __forceinline__ void Append(const TaskList& list, bool wanted,
                                       Task task) {
  const unsigned lanes = __ballot_sync(kAllLanes, wanted);
  if (lanes == 0) return;
  const int lane = threadIdx.x % kWarp;
  int64_t first = 0;
  if (lane == 0) first = atomicAdd(list.count, __popc(lanes));
  const int64_t place =
      GroupBroadcast<kWarp>(first, 0) + __popc(lanes & ((1U << lane) - 1));
  if (wanted && place < list.capacity) list.tasks[place] = task;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SEGMENTS_APPEND_CUH_
