// The small solver's measured choices. None changes a result's bits.
// docs/performance.md says how to repeat them.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_TUNING_H_
#define SOLVENT_KERNELS_DENSE_SMALL_TUNING_H_

#include <cstdint>
#include <tuple>
#include <type_traits>

#include "kernels/core/scalar.h"

namespace solvent::kernels {

// How a kernel spreads a system over a warp. A smaller system is padded to
// `kOrder`. Fewer lanes mean more systems for each shuffle, but fewer warps in
// a multiprocessor's shared memory.
template <int kOrderValue, int kLanesValue, int kWidthValue, int kBlocksValue>
struct Tiling {
  static constexpr int kOrder = kOrderValue;
  static constexpr int kLanes = kLanesValue;  // For each system.
  static constexpr int kWidth = kWidthValue;  // Columns in registers at a time.
  // On a multiprocessor: caps the registers.
  static constexpr int kBlocks = kBlocksValue;
};

// By increasing order. Each is a kernel to compile, so the lists stay short.
template <typename T>
struct LuTilings;
template <>
struct LuTilings<float>
    : std::tuple<Tiling<4, 1, 4, 32>, Tiling<8, 1, 4, 16>, Tiling<12, 4, 4, 24>,
                 Tiling<16, 4, 4, 20>, Tiling<24, 8, 8, 16>,
                 Tiling<32, 8, 8, 12>> {};
template <>
struct LuTilings<double>
    : std::tuple<Tiling<2, 1, 2, 32>, Tiling<4, 1, 4, 24>, Tiling<6, 2, 2, 24>,
                 Tiling<8, 2, 2, 20>, Tiling<12, 4, 4, 20>,
                 Tiling<16, 4, 4, 11>, Tiling<20, 4, 4, 7>,
                 Tiling<24, 8, 8, 10>, Tiling<28, 4, 4, 4>,
                 Tiling<32, 8, 8, 6>> {};
// With several rows a lane, complex code for order 32 outgrows the instruction
// cache.
template <>
struct LuTilings<Complex<float>>
    : std::tuple<Tiling<4, 2, 4, 28>, Tiling<8, 4, 4, 24>, Tiling<16, 4, 4, 11>,
                 Tiling<24, 8, 8, 10>, Tiling<32, 32, 32, 16>> {};
template <>
struct LuTilings<Complex<double>>
    : std::tuple<Tiling<4, 4, 4, 24>, Tiling<8, 4, 4, 16>, Tiling<16, 8, 8, 12>,
                 Tiling<24, 8, 8, 5>, Tiling<32, 32, 32, 8>> {};

// Whether each panel of an LU has its own copy of the code.
template <typename T>
constexpr bool UnrollsPanels(int order) {
  return std::is_floating_point_v<T> && order <= 16;
}

// Whether a lane passes over a row that a step leaves alone, or takes zero
// times the pivot's row from it.
template <typename T>
constexpr bool SkipsIdleRows(int order) {
  return std::is_same_v<T, double> || (std::is_same_v<T, float> && order <= 8);
}

// These go by the size of an element, and have one panel.
template <int kElementBytes>
struct CholeskyTilingsBySize;
template <>
struct CholeskyTilingsBySize<4>
    : std::tuple<Tiling<8, 4, 8, 32>, Tiling<16, 8, 16, 24>,
                 Tiling<32, 32, 32, 28>> {};
template <>
struct CholeskyTilingsBySize<8>
    : std::tuple<Tiling<4, 2, 4, 28>, Tiling<8, 4, 8, 20>,
                 Tiling<16, 8, 16, 16>, Tiling<32, 32, 32, 16>> {};
template <>
struct CholeskyTilingsBySize<16>
    : std::tuple<Tiling<4, 4, 4, 24>, Tiling<8, 8, 8, 20>,
                 Tiling<16, 16, 16, 16>, Tiling<32, 32, 32, 8>> {};
template <typename T>
using CholeskyTilings = CholeskyTilingsBySize<sizeof(T)>;

// For each multiprocessor, in a launch whose list may be almost empty. With
// fewer, the last blocks leave much of the card idle.
inline constexpr int64_t kRaggedBlocks = 256;

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_TUNING_H_
