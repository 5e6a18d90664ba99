// How a group of lanes shares a slice. reducers.h says what a slice is.

#ifndef SOLVENT_KERNELS_REDUCE_SLICES_CUH_
#define SOLVENT_KERNELS_REDUCE_SLICES_CUH_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "kernels/cuda/warp.cuh"
#include "kernels/reduce/sources.h"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

// Divides in two instructions, if the number times the divisor is below 2^31.
class SmallDivisor {
 public:
  explicit SmallDivisor(int value)
      : reciprocal_(CeilDiv(int64_t{1} << 31, value)) {}

  __device__ int Divide(uint32_t number) const {
    return static_cast<int>(__umulhi(2 * number, reciprocal_));
  }

 private:
  uint32_t reciprocal_;
};

// One lane's place in a slice. The lanes take its items in turn.
struct Share {
  int64_t start;
  int length;
  int lane;
  int lanes;
  SmallDivisor by_lanes;
};

// Gives a line's items `first`, `first + step` and so on. One that has a
// `reach` holds only below `first + reach`.
template <typename Line>
struct Cursor {
  __device__ Cursor(const Line& line, int64_t first, int step)
      : line(line), index(first), step(step) {}
  __device__ auto Next() { return line[std::exchange(index, index + step)]; }

  Line line;
  int64_t index;
  int step;
};

template <typename T>
struct Cursor<StridedLine<T>> {
  __device__ Cursor(const StridedLine<T>& line, int64_t first, int step)
      : next(line.data + first * line.stride), stride(step * line.stride) {}
  __device__ T Next() { return *std::exchange(next, next + stride); }

  const T* next;
  int stride;
};

template <typename T>
struct Cursor<const T*> : Cursor<StridedLine<T>> {
  __device__ Cursor(const T* line, int64_t first, int step)
      : Cursor<StridedLine<T>>({line, 1}, first, step) {}
};

template <typename T>
struct Cursor<AxesLine<T>> {
  __device__ Cursor(const AxesLine<T>& line, int64_t first, int step) {
    const AxisMap::Stretch stretch = line.map->StretchFrom(first, step);
    reach = stretch.reach;
    next = line.data + stretch.offset;
    stride = stretch.stride;
  }
  __device__ T Next() { return *std::exchange(next, next + stride); }

  int64_t reach;
  const T* next;
  int64_t stride;
};

// Calls `use` with `count` of kSlots slots, or all if it is more, in an order
// that depends on `count` alone. A condition for each slot would exhaust the
// predicate registers, and the compiler would then use loads as it made them.
template <int kSlots, int kRun = kSlots / 2, typename Use>
__device__ __forceinline__ void ForSlots(int count, Use use) {
  if constexpr (kRun > 0) {
    if (count >= kSlots || (count & kRun) != 0) {
#pragma unroll
      for (int i = 0; i < kRun; ++i) use(kRun + i);
    }
    ForSlots<kSlots, kRun / 2>(count, use);
  } else if (count >= kSlots) {
    use(0);
  }
}

// Calls visit(item, its place in the slice) for a lane's share of a line.
template <typename Line, typename Visit>
__device__ __forceinline__ void ForEachTurn(const Line& line,
                                            const Share& share, Visit visit) {
  using Item = std::remove_cvref_t<decltype(line[0])>;
  constexpr int kInFlight = ItemsInFlight(sizeof(Item));
  constexpr bool kLeaps = requires { &Cursor<Line>::reach; };
  int place = share.lane;
  if (place >= share.length) return;
#pragma unroll 1
  do {
    Cursor<Line> cursor(line, share.start + place, share.lanes);
    int reach = share.length - place;
    if constexpr (kLeaps) reach = std::min<int64_t>(reach, cursor.reach);
    int turns = share.by_lanes.Divide(reach + share.lanes - 1);
#pragma unroll 1
    do {
      // Unset, a slot would hold its register from one round to the next.
      Item loaded[kInFlight] = {};
      ForSlots<kInFlight>(turns,
                          [&](int slot) { loaded[slot] = cursor.Next(); });
      ForSlots<kInFlight>(turns, [&](int slot) {
        visit(loaded[slot], place);
        place += share.lanes;
      });
      turns -= kInFlight;
    } while (turns > 0);
  } while (kLeaps && place < share.length);
}

// The items are elements.
template <typename Element, typename Line>
struct ElementSlice : Share {
  __device__ Element first() const {
    return length > 0 ? line[start] : Element{};
  }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
    ForEachTurn(line, *this, visit);
  }

  Line line;
};

// The items are aligned packs.
template <typename T>
struct PackSlice : Share {
  __device__ T first() const { return length > 0 ? data[0] : T{0}; }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
    ForEachTurn(reinterpret_cast<const Pack<T>*>(data),
                {0, length / Pack<T>::kSize, lane, lanes, by_lanes},
                [&](const Pack<T>& pack, int place) {
#pragma unroll
                  for (int i = 0; i < Pack<T>::kSize; ++i) {
                    visit(pack.values[i], place * Pack<T>::kSize + i);
                  }
                });
  }

  const T* data;  // From `start`.
};

// A lane's share of partial results that lie `stride` apart.
template <typename State>
__device__ State MergeShare(const State* partials, int64_t stride,
                            const Share& share) {
  // Given a struct, the compiler loads each field only when it needs it.
  using Words = std::array<uint64_t, sizeof(State) / sizeof(uint64_t)>;
  const Words* next = reinterpret_cast<const Words*>(partials) +
                      (share.start + share.lane) * stride;
  State state;
#pragma unroll 1
  for (int place = share.lane; place < share.length;) {
    Words loaded[kPartialsPerLane] = {};
#pragma unroll
    for (int i = 0; i < kPartialsPerLane; ++i) {
      if (place + i * share.lanes < share.length) loaded[i] = *next;
      next += share.lanes * stride;
    }
    __syncwarp(__activemask());  // Keeps the loads together.
#pragma unroll
    for (int i = 0; i < kPartialsPerLane && place < share.length; ++i) {
      const auto partial = std::bit_cast<State>(loaded[i]);
      state = i == 0 && place == share.lane ? partial
                                            : State::Merge(state, partial);
      place += share.lanes;
    }
  }
  return state;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SLICES_CUH_
