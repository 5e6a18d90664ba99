// What a level of a GPU reduction reads: the input, along a contiguous or a
// strided axis, or the partial results of the level before.

#ifndef SOLVENT_KERNELS_REDUCE_SOURCES_CUH_
#define SOLVENT_KERNELS_REDUCE_SOURCES_CUH_

#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

// One lane's place in a level.
struct Share {
  int64_t result;  // Counted from the start of the range.
  int64_t start;   // Of the slice, along the reduced axis.
  int length;      // Of the slice.
  int lane;
  int lanes;
};

// Lanes take turns by packs of 16 bytes.
template <typename T>
struct ContiguousSlice : Share {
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

  const T* data;
};

// Lanes take turns by elements.
template <typename T>
struct StridedSlice : Share {
  __device__ T first() const { return length > 0 ? data[0] : T{0}; }

  template <typename Visit>
  __device__ void ForEach(Visit visit) const {
    for (int base = lane; base < length; base += kElementsInFlight * lanes) {
      T loaded[kElementsInFlight];
#pragma unroll
      for (int turn = 0; turn < kElementsInFlight; ++turn) {
        const int offset = base + turn * lanes;
        if (offset < length) loaded[turn] = data[offset * stride];
      }
#pragma unroll
      for (int turn = 0; turn < kElementsInFlight; ++turn) {
        const int offset = base + turn * lanes;
        if (offset < length) visit(loaded[turn], offset);
      }
    }
  }

  const T* data;
  int64_t stride;
};

// Each source says whether neighbouring groups should take neighbouring
// results, or else neighbouring slices, to read neighbouring memory.

template <typename T>
struct ContiguousSource {
  static constexpr bool kResultsAdjoin = false;

  template <typename Reducer>
  __device__ auto Fold(const Reducer& reducer, const Share& share) const {
    return reducer.Fold(
        ContiguousSlice<T>{share, rows + share.result * length + share.start});
  }

  const T* rows;  // From the first of the range.
  int64_t length;
};

template <typename T>
struct StridedSource {
  static constexpr bool kResultsAdjoin = true;

  template <typename Reducer>
  __device__ auto Fold(const Reducer& reducer, const Share& share) const {
    const int64_t unit = first_unit + share.result;
    const int64_t column = unit % stride;
    const T* data =
        x + (unit - column) * length + share.start * stride + column;
    return reducer.Fold(StridedSlice<T>{share, data, stride});
  }

  const T* x;
  int64_t first_unit;
  int64_t length;
  int64_t stride;
};

template <typename State>
struct PartialSource {
  static constexpr bool kResultsAdjoin = false;

  template <typename Reducer>
  __device__ State Fold(const Reducer&, const Share& share) const {
    const State* slice = partials + share.result * length + share.start;
    State state;
#pragma unroll 4
    for (int i = share.lane; i < share.length; i += share.lanes) {
      state = State::Merge(state, slice[i]);
    }
    return state;
  }

  const State* partials;
  int64_t length;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SOURCES_CUH_
