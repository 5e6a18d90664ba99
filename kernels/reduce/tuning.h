// How a GPU shares out a reduction. These numbers fix the order of arithmetic,
// so they depend on the dtype, length and stride alone: never on the number of
// results, on addresses or on the card.

#ifndef SOLVENT_KERNELS_REDUCE_TUNING_H_
#define SOLVENT_KERNELS_REDUCE_TUNING_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/reduce/reduce.h"

namespace solvent::kernels {

// Along a contiguous axis, in packs of 16 bytes for each lane.
inline constexpr int kPacksInFlight = 4;
inline constexpr int kLeastPacks = 4;
inline constexpr int kMostPacks = 32;

// Along a strided axis, in elements for each lane.
inline constexpr int kElementsInFlight = 8;
inline constexpr int kMostElements = 128;

// In merging, partial results for each lane.
inline constexpr int kLeastPartials = 2;
inline constexpr int kMostPartials = 16;

// Each result's `length` items are cut into `slices`, and a group of `lanes`
// lanes of one warp turns each slice into one partial result.
struct Partition {
  int64_t length;
  int64_t slices;
  int slice_length;
  int lanes;
};

// Uses as many lanes, up to `max_lanes`, as can be given `least` items each.
inline Partition Cut(int64_t length, int least, int most, int64_t max_lanes) {
  const auto lanes = static_cast<int>(
      std::bit_ceil<uint64_t>(std::min(CeilDiv(length, least), max_lanes)));
  return {.length = length,
          .slices = std::max<int64_t>(CeilDiv(length, lanes * most), 1),
          .slice_length = lanes * most,
          .lanes = lanes};
}

inline Partition PartitionElements(const ReducePlan& plan) {
  if (plan.stride == 1) {
    const auto pack = static_cast<int>(16 / SizeOf(plan.dtype));
    return Cut(plan.length, kLeastPacks * pack, kMostPacks * pack, 32);
  }
  // Neighbouring results are neighbours in memory; lanes only fill out a warp.
  return Cut(plan.length, kElementsInFlight, kMostElements,
             CeilDiv(32, plan.stride));
}

inline Partition PartitionPartials(int64_t partials) {
  return Cut(partials, kLeastPartials, kMostPartials, 32);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_TUNING_H_
