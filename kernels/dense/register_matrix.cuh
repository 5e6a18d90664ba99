// One small matrix, and then its factors, in the registers of a group of lanes.
//
// Lane l holds rows l, l + kLanes, ... Registers cannot be indexed at run time,
// so every loop over them is unrolled. All lanes of a warp call every method
// together, though their groups' orders may differ.

#ifndef SOLVENT_KERNELS_DENSE_REGISTER_MATRIX_CUH_
#define SOLVENT_KERNELS_DENSE_REGISTER_MATRIX_CUH_

#include <cstdint>

#include <cuda_pipeline.h>

#include "kernels/core/divisor.h"
#include "kernels/core/scaling.h"
#include "kernels/cuda/warp.cuh"

namespace solvent::kernels {

// Out of line, since only extreme systems come here.
template <typename T>
__device__ __noinline__ T RarelyShifted(T value, int shift) {
  return Shifted(value, shift);
}

// What RegisterLu and RegisterCholesky share.
template <typename T, int kOrder, int kLanes>
class RegisterMatrix {
 public:
  static constexpr int kPack = Pack<T>::kSize;
  static constexpr int kPacks = kOrder / kPack;
  static constexpr int kRows = kOrder / kLanes;  // In each lane.
  static_assert(kOrder % kLanes == 0 && kOrder % kPack == 0 && kOrder <= 32);

  // One warp's shared memory. The odd pitch keeps its lanes' rows in different
  // banks.
  struct Tile {
    Pack<T> rows[kRows * kWarp][kPacks | 1];
    T column[kRows * kWarp];
  };

  // `steps` is the greatest order in the warp.
  __device__ RegisterMatrix(Tile& tile, int order, int steps)
      : tile_(tile),
        order_(order),
        steps_(steps),
        lane_(threadIdx.x % kLanes),
        group_start_(threadIdx.x % kWarp - lane_) {}

  // The row of the system that this lane holds in `slot`.
  __device__ int Row(int slot) const { return slot * kLanes + lane_; }

 protected:
  __device__ int TileRow(unsigned row) const {
    return row / kLanes * kWarp + group_start_ + row % kLanes;
  }
  __device__ int OwnTileRow(int slot) const {
    return slot * kWarp + group_start_ + lane_;
  }
  __device__ T& At(int tile_row, unsigned column) const {
    return tile_.rows[tile_row][column / kPack].values[column % kPack];
  }

  // Brings row-major `a` to the tile.
  __device__ void Load(const T* a) {
    const bool aligned = reinterpret_cast<uintptr_t>(a) % sizeof(Pack<T>) == 0;
    if (__all_sync(kAllLanes, order_ == kOrder && aligned)) {
      Stage(a);
    } else {
      StagePadded(a);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  // Copies `a` to the tile, with neighbouring lanes on neighbouring addresses.
  __device__ void Stage(const T* a) {
#pragma unroll
    for (int turn = 0; turn < kRows * kPacks; ++turn) {
      const unsigned pack = turn * kLanes + lane_;
      __pipeline_memcpy_async(
          &tile_.rows[TileRow(pack / kPacks)][pack % kPacks], a + pack * kPack,
          sizeof(Pack<T>));
    }
  }

  // The same, into a corner of the identity. Rows may lie at any alignment.
  __device__ void StagePadded(const T* a) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int p = 0; p < kPacks; ++p) tile_.rows[OwnTileRow(r)][p] = {};
      At(OwnTileRow(r), Row(r)) = T{1};
    }
    __syncwarp();
#pragma unroll
    for (int row = 0; row < kOrder; ++row) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const int column = Row(r);
        if (row < order_ && column < order_) {
          __pipeline_memcpy_async(&At(TileRow(row), column),
                                  a + (row * order_ + column), sizeof(T));
        }
      }
    }
  }

  __device__ void ReadRows() {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int p = 0; p < kPacks; ++p) {
        const Pack<T> pack = tile_.rows[OwnTileRow(r)][p];
#pragma unroll
        for (int i = 0; i < kPack; ++i) a_[r][p * kPack + i] = pack.values[i];
      }
    }
  }

  // The shift of a right-hand side, beyond its rows' own.
  __device__ int ShiftOf(const T (&y)[kRows]) const {
    ColumnScale<T> column;
#pragma unroll
    for (int r = 0; r < kRows; ++r) column.Include(y[r], scale_[r]);
    column = {GroupMax<kLanes>(column.top), GroupMax<kLanes>(column.solution)};
    return column.shift();
  }

  static __device__ T Scaled(T value, int shift) {
    return shift == 0 ? value : RarelyShifted(value, shift);
  }

  __device__ void SubstituteForward(T (&y)[kRows]) const {
#pragma unroll
    for (int k = 0; k < kOrder - 1; ++k) {
      const T known = GroupBroadcast<kLanes>(y[k / kLanes], k);
#pragma unroll
      for (int r = k / kLanes; r < kRows; ++r) {
        if (r > k / kLanes || lane_ > k % kLanes) {
          y[r] = MulAdd(-a_[r][k], known, y[r]);
        }
      }
    }
  }

  __device__ void SubstituteBack(T (&y)[kRows]) const {
#pragma unroll
    for (int k = kOrder - 1; k > 0; --k) {
      const int slot = k / kLanes;
      const T known =
          GroupBroadcast<kLanes>(diagonal_[slot].Divide(y[slot]), k);
#pragma unroll
      for (int r = 0; r <= slot; ++r) {
        if (r < slot || lane_ < k % kLanes)
          y[r] = MulAdd(-a_[r][k], known, y[r]);
      }
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) y[r] = diagonal_[r].Divide(y[r]);
  }

  Tile& tile_;
  const int order_;
  const int steps_;
  const int lane_;
  const int group_start_;

  T a_[kRows][kOrder];
  Divisor<T> diagonal_[kRows];
  RowScale<T> scale_[kRows];  // In the order of the system's own rows.
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_REGISTER_MATRIX_CUH_
