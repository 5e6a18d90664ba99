// How a group of lanes shares a slice, and joins what its lanes make of it.
// reducers.h says what a slice is.

#ifndef SOLVENT_KERNELS_REDUCE_SLICES_CUH_
#define SOLVENT_KERNELS_REDUCE_SLICES_CUH_

#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

// One lane's place in a slice.
struct Share {
  int64_t start;
  int length;
  int lane;
  int lanes;
};

// Lanes take turns by packs of 16 bytes.
template <typename T>
struct PackSlice : Share {
  static constexpr int kPack = Pack<T>::kSize;

  __device__ T first() const { return length > 0 ? data[0] : T{0}; }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
    const int packs = length / kPack;
    for (int base = lane; base < packs; base += kPacksInFlight * lanes) {
      Pack<T> loaded[kPacksInFlight];
      Load(base, packs, loaded);
#pragma unroll
      for (int turn = 0; turn < kPacksInFlight; ++turn) {
        const int pack = base + turn * lanes;
        if (pack >= packs) break;
#pragma unroll
        for (int i = 0; i < kPack; ++i) {
          visit(loaded[turn].values[i], pack * kPack + i);
        }
      }
    }
    if (lane != (packs & (lanes - 1))) return;
#pragma unroll 1
    for (int i = packs * kPack; i < length; ++i) visit(data[i], i);
  }

  // Alignment changes the instructions, but not which lane gets what.
  __device__ void Load(int base, int packs,
                       Pack<T> (&loaded)[kPacksInFlight]) const {
    if (reinterpret_cast<uintptr_t>(data) % sizeof(Pack<T>) == 0) {
#pragma unroll
      for (int turn = 0; turn < kPacksInFlight; ++turn) {
        const int pack = base + turn * lanes;
        if (pack < packs) {
          loaded[turn] = reinterpret_cast<const Pack<T>*>(data)[pack];
        }
      }
      return;
    }
#pragma unroll
    for (int turn = 0; turn < kPacksInFlight; ++turn) {
      const int pack = base + turn * lanes;
#pragma unroll
      for (int i = 0; i < kPack; ++i) {
        if (pack < packs) loaded[turn].values[i] = data[pack * kPack + i];
      }
    }
  }

  const T* data;  // From `start`.
};

// Lanes take turns by elements, and each loads kInFlight before it uses any.
template <typename Element, typename Line, int kInFlight>
struct ElementSlice : Share {
  __device__ Element first() const {
    return length > 0 ? line[start] : Element{};
  }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
#pragma unroll 1
    for (int base = lane; base < length; base += kInFlight * lanes) {
      Element loaded[kInFlight];
#pragma unroll
      for (int turn = 0; turn < kInFlight; ++turn) {
        const int offset = base + turn * lanes;
        if (offset < length) loaded[turn] = line[start + offset];
      }
#pragma unroll
      for (int turn = 0; turn < kInFlight; ++turn) {
        const int offset = base + turn * lanes;
        if (offset < length) visit(loaded[turn], offset);
      }
    }
  }

  Line line;
};

// A lane's share of partial results that lie `stride` apart.
template <typename State>
__device__ State MergeShare(const State* partials, int64_t stride,
                            const Share& share) {
  State state;
#pragma unroll 1
  for (int i = share.lane; i < share.length; i += share.lanes) {
    state = State::Merge(state, partials[(share.start + i) * stride]);
  }
  return state;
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

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SLICES_CUH_
