// How a GPU shares out a reduction. These numbers fix the order of arithmetic,
// so they depend on the dtype and on the layout of one result's elements alone:
// never on the number of results, on addresses or on the card.

#ifndef SOLVENT_KERNELS_REDUCE_TUNING_H_
#define SOLVENT_KERNELS_REDUCE_TUNING_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/reduce/reduce.h"

namespace solvent::kernels {

// Along a contiguous axis, in packs of 16 bytes for each lane.
inline constexpr int kPacksInFlight = 4;
inline constexpr int kLeastPacks = 4;
inline constexpr int kMostPacks = 32;

// Along any other, in elements for each lane.
inline constexpr int kLeastElements = 8;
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
  // Whether neighbouring groups take neighbouring results, or else neighbouring
  // slices, to read neighbouring memory.
  bool results_adjoin = false;
};

// Uses as many lanes, up to `max_lanes`, as can be given `least` items each.
inline Partition Cut(int64_t length, int least, int most,
                     int64_t max_lanes = 32) {
  const auto lanes = static_cast<int>(std::bit_ceil<uint64_t>(
      std::min<int64_t>({CeilDiv(length, least), max_lanes, 32})));
  return {.length = length,
          .slices = std::max<int64_t>(CeilDiv(length, lanes * most), 1),
          .slice_length = lanes * most,
          .lanes = lanes};
}

inline Partition PartitionContiguous(int64_t length, Dtype dtype) {
  const auto pack = static_cast<int>(16 / SizeOf(dtype));
  return Cut(length, kLeastPacks * pack, kMostPacks * pack);
}

// Memory holds `run` elements of each of `neighbours` results in turn. Lanes
// cover a run, and beyond that only fill out a warp.
inline Partition PartitionInterleaved(int64_t length, int64_t run,
                                      int64_t neighbours) {
  Partition partition = Cut(length, kLeastElements, kMostElements,
                            std::max(run, CeilDiv(32, neighbours)));
  partition.results_adjoin = true;
  return partition;
}

inline Partition PartitionElements(const ReducePlan& plan) {
  return plan.runs.size() == 1
             ? PartitionContiguous(plan.length, plan.formula.dtype)
             : PartitionInterleaved(plan.length, plan.runs[0], plan.runs[1]);
}

inline Partition PartitionPartials(int64_t partials) {
  return Cut(partials, kLeastPartials, kMostPartials);
}

// How many results are under way at once. This bounds the scratch, which
// broadcasting could otherwise make far larger than the arrays.
inline int64_t ResultsAtOnce(const Partition& elements) {
  constexpr int64_t kPartials = 1 << 22;
  return elements.slices == 1
             ? kMaxArrayBytes
             : std::max<int64_t>(kPartials / elements.slices, 32);
}

// The scratch holds every level of partial results but the last, which is the
// output.
inline Cost CostOfLevels(const Partition& elements, int64_t results,
                         int64_t state_bytes, DeviceKind kind) {
  const auto work = static_cast<double>(elements.length + 4);
  if (kind == DeviceKind::kCpu) return {.seconds_per_unit = work * 4e-9};
  results = std::min(results, ResultsAtOnce(elements));
  Carver carver;
  for (Partition level = elements; level.slices > 1;
       level = PartitionPartials(level.slices)) {
    carver.Take<std::byte>(results * level.slices * state_bytes);
  }
  return {.scratch_bytes = carver.bytes(), .seconds_per_unit = work * 5e-12};
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_TUNING_H_
