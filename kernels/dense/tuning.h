// The dense solvers' measured choices. docs/performance.md says how to repeat
// them.

#ifndef SOLVENT_KERNELS_DENSE_TUNING_H_
#define SOLVENT_KERNELS_DENSE_TUNING_H_

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "kernels/core/scalar.h"

namespace solvent::kernels {

// Up to this order a GPU solves in registers, and the host without LAPACK.
inline constexpr int kMaxSmallOrder = 32;
// Up to this one a GPU solves in a block's shared memory, if that is enough.
inline constexpr int kMaxBlockOrder = 128;

// How a register kernel spreads a system over a warp. A smaller system is
// padded to `kOrder`. Fewer lanes mean more systems for each shuffle, and more
// registers.
template <int kOrderValue, int kLanesValue, int kWarpsValue, int kBlocksValue>
struct Tiling {
  static constexpr int kOrder = kOrderValue;
  static constexpr int kLanes = kLanesValue;    // For each system.
  static constexpr int kWarps = kWarpsValue;    // In a block.
  static constexpr int kBlocks = kBlocksValue;  // On a multiprocessor: caps
                                                // the registers.
};

// By increasing order. Each is a kernel to compile, so the lists stay short.
// These serve Cholesky and ragged batches, and go by the size of an element.
template <int kElementBytes>
struct CoarseTilingsBySize;
template <>
struct CoarseTilingsBySize<4>
    : std::tuple<Tiling<8, 4, 4, 8>, Tiling<16, 8, 4, 6>,
                 Tiling<32, 32, 4, 8>> {};
template <>
struct CoarseTilingsBySize<8>
    : std::tuple<Tiling<4, 2, 4, 7>, Tiling<8, 4, 2, 10>, Tiling<16, 8, 2, 8>,
                 Tiling<32, 32, 2, 8>> {};
template <>
struct CoarseTilingsBySize<16>
    : std::tuple<Tiling<4, 4, 4, 6>, Tiling<8, 8, 2, 10>, Tiling<16, 16, 2, 8>,
                 Tiling<32, 32, 2, 4>> {};
template <typename T>
using CoarseTilings = CoarseTilingsBySize<sizeof(T)>;

// For LU in a uniform batch.
template <typename T>
struct LuTilings : CoarseTilings<T> {};
template <>
struct LuTilings<double>
    : std::tuple<Tiling<2, 1, 4, 8>, Tiling<4, 2, 4, 7>, Tiling<6, 2, 4, 5>,
                 Tiling<8, 4, 2, 10>, Tiling<12, 4, 2, 6>, Tiling<16, 8, 2, 8>,
                 Tiling<24, 8, 2, 4>, Tiling<32, 32, 2, 8>> {};
template <>
struct LuTilings<float>
    : std::tuple<Tiling<4, 1, 4, 8>, Tiling<8, 4, 4, 8>, Tiling<12, 4, 4, 5>,
                 Tiling<16, 8, 4, 6>, Tiling<24, 8, 2, 8>,
                 Tiling<32, 32, 4, 8>> {};

template <typename T>
struct RaggedTilings : CoarseTilings<T> {};
template <>
struct RaggedTilings<double>
    : std::tuple<Tiling<8, 4, 2, 10>, Tiling<16, 8, 2, 8>, Tiling<24, 8, 2, 4>,
                 Tiling<32, 32, 2, 8>> {};

// A register kernel solves a system's right-hand sides one after another. With
// more than this, it is faster to store the factors and share the work out.
inline constexpr int kMaxFusedColumns = 32;

// In a block that works on one matrix.
constexpr int BlockThreads(int order) {
  return order <= 32 ? 32 : order <= 64 ? 64 : order <= 128 ? 256 : 512;
}

// Whether a thread for each right-hand side beats a warp.
constexpr bool PreferThreadPerColumn(int order, int64_t columns,
                                     int64_t matrices) {
  return order <= 8 || (order <= kMaxSmallOrder && columns >= 16 * matrices &&
                        columns >= 4096);
}

// The libraries work on scaled copies, made for this many systems at a time.
constexpr int64_t LibraryGroupSize(int64_t bytes_each, int64_t systems) {
  constexpr int64_t kGroupBytes = int64_t{256} << 20;
  return std::max<int64_t>(std::min(systems, kGroupBytes / bytes_each), 1);
}

// Every GPU has at least this for a block, so matrices that fit in it need no
// scratch for a library.
constexpr bool AlwaysFitsBlock(int64_t element_bytes, int64_t order) {
  constexpr int64_t kLeastSharedBytes = 64 << 10;
  return order <= kMaxBlockOrder &&
         element_bytes * order * order <= kLeastSharedBytes * 3 / 4;
}

// Whether one cuBLAS batch beats a cuSOLVER call for each system of a group.
// A small batch takes about as long whatever its size, and the break-even grows
// with the order: faster in float32.
constexpr bool PreferBatched(int64_t element_bytes, int64_t order,
                             int64_t systems) {
  return systems > 1 && systems * 80 >= order &&
         (element_bytes > 4 || systems * 27000 >= order * order);
}

// cuSOLVER states its workspace only to a handle, so the plan bounds it, at
// several times what CUDA 13.0 asks for.
constexpr int64_t SolverWorkspaceElements(int64_t order) {
  return order * order / 64 + 64 * order + 4096;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_TUNING_H_
