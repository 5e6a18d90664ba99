// How a GPU shares out segments. These numbers fix the order of a segment's
// arithmetic, so that depends on its length alone.

#ifndef SOLVENT_KERNELS_SEGMENTS_TUNING_H_
#define SOLVENT_KERNELS_SEGMENTS_TUNING_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/portable.h"

namespace solvent::kernels {

// A segment takes one thread, or from these lengths on a group or a warp.
inline constexpr int kGroupLength = 65;
inline constexpr int kGroupLanes = 8;
inline constexpr int kWarpLength = 512;

// A longer one is cut into chunks of this length, a warp each, of which the
// last takes the remainder too.
inline constexpr int kChunkLength = 4096;
// Their partial results merge in bundles of this many, and then the bundles do.
inline constexpr int kBundleChunks = 256;

// What a lane loads before it uses any. These leave the arithmetic as it is.
inline constexpr int kThreadPacksInFlight = 3;

SOLVENT_PORTABLE int64_t ChunksIn(int64_t length) {
  return std::max<int64_t>(length / kChunkLength, 1);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SEGMENTS_TUNING_H_
