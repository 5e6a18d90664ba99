// How each device goes about a top-k, and the scratch that it takes.

#ifndef SOLVENT_KERNELS_TOPK_METHOD_H_
#define SOLVENT_KERNELS_TOPK_METHOD_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/core/span.h"
#include "kernels/topk/rows.h"
#include "kernels/topk/topk.h"

namespace solvent::kernels::topk {

// The CPU collects so many candidates before it cuts them down to k.
inline int64_t CpuCapacity(const TopkPlan& plan) {
  return std::min(2 * plan.k + 32, plan.length);
}

// A warp's lanes: the longest row to rank, and the greatest k to insert.
inline constexpr int kMaxInWarp = 32;
// The candidates that one block sorts.
inline constexpr int kSortTile = 2048;

inline constexpr int kDigitBits = 11;
inline constexpr int kBins = 1 << kDigitBits;
// The type that atomicAdd takes.
using Count = unsigned long long;  // NOLINT(google-runtime-int)

// The candidates of some rows, each row with as many as the others.
struct Shortlist {
  SOLVENT_PORTABLE Candidate Make(int64_t row, uint64_t key,
                                  uint64_t index) const {
    return {key, static_cast<uint64_t>(row) << index_bits | index};
  }
  // Comes after every element of its row.
  SOLVENT_PORTABLE Candidate Filler(int64_t row) const {
    return Make(row, ~uint64_t{0}, index_mask());
  }
  SOLVENT_PORTABLE uint64_t index_mask() const {
    return (uint64_t{1} << index_bits) - 1;
  }
  SOLVENT_PORTABLE Candidate* of(int64_t row) const {
    return candidates + row * per_row;
  }

  Candidate* candidates = nullptr;
  int64_t per_row = 0;
  int index_bits = 0;
};

// On a GPU, a route either gives the results itself, or makes a shortlist that
// is then sorted.
enum class Route {
  kRank,     // Tiny rows: each element counts those that beat it.
  kInsert,   // Small k: a warp keeps the best of a segment of a row.
  kSelect,   // Radix selection finds a bound that few more than k are within.
  kListAll,  // Selection would not pay.
};

struct GpuMethod {
  GpuMethod(const TopkPlan& plan, Carver& carver) {
    ChooseRoute(plan);
    if (shortlist.per_row == 0) return;
    constexpr int64_t kCandidatesAtOnce = 1 << 23;
    rows_at_once = std::clamp<int64_t>(kCandidatesAtOnce / shortlist.per_row, 1,
                                       plan.units);
    const int64_t candidates = rows_at_once * shortlist.per_row;
    shortlist.candidates = carver.Take<Candidate>(candidates);
    shortlist.index_bits = std::bit_width(static_cast<uint64_t>(plan.length));
    if (shortlist.per_row > kSortTile) {
      // CUB takes a copy, and an offset for each of its tiles.
      sort_space.size = candidates * (sizeof(Candidate) + 1) + 8 * kAlignment;
      sort_space.data = carver.Take<std::byte>(sort_space.size);
    }
    if (route == Route::kSelect) {
      listed = carver.Take<Count>(rows_at_once);
      histograms = carver.Take<Count>(3 * kBins);
    }
  }

  Route route = Route::kRank;
  int64_t segments = 1;  // Of each row, for kInsert.
  Shortlist shortlist;   // Empty if the route needs none.
  int64_t rows_at_once = 0;
  DeviceSpan sort_space;
  // For kSelect.
  Count* listed = nullptr;  // Of each row, so far.
  Count* histograms = nullptr;

 private:
  void ChooseRoute(const TopkPlan& plan) {
    constexpr int64_t kBusyWarps = 8192;
    constexpr int64_t kMinSegment = 4096;
    constexpr int64_t kMaxSegment = 1 << 30;
    // A selection costs about as much as sorting so many more candidates.
    constexpr int64_t kSelectionCost = 128;

    if (plan.length <= kMaxInWarp) return;
    if (plan.k <= kMaxInWarp) {
      route = Route::kInsert;
      segments =
          std::max(std::min(kBusyWarps / plan.units, plan.length / kMinSegment),
                   CeilDiv(plan.length, kMaxSegment));
      shortlist.per_row = segments > 1 ? segments * plan.k : 0;
      return;
    }
    // Room for more than k often saves a pass over the row.
    int64_t room = plan.k + plan.k / 4;
    if (plan.k <= kSortTile) room = std::min<int64_t>(room, kSortTile);
    const bool selects = room + kSelectionCost <= plan.length;
    route = selects ? Route::kSelect : Route::kListAll;
    shortlist.per_row = selects ? room : plan.length;
  }
};

}  // namespace solvent::kernels::topk

#endif  // SOLVENT_KERNELS_TOPK_METHOD_H_
