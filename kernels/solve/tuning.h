// The solver's measured choices. docs/performance.md says how to repeat them.

#ifndef SOLVENT_KERNELS_SOLVE_TUNING_H_
#define SOLVENT_KERNELS_SOLVE_TUNING_H_

#include <algorithm>
#include <cstdint>
#include <tuple>

namespace solvent::kernels {

// Up to this order a solve uses our own code, and above it a library.
inline constexpr int kMaxSmallOrder = 32;

// How the fused kernel spreads a system over a warp. A smaller system is padded
// to `kOrder`. Fewer lanes mean more systems for each shuffle, and more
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
template <typename T>
struct Tilings;
template <>
struct Tilings<double>
    : std::tuple<Tiling<2, 1, 4, 8>, Tiling<4, 2, 4, 7>, Tiling<6, 2, 4, 5>,
                 Tiling<8, 4, 2, 10>, Tiling<12, 4, 2, 6>, Tiling<16, 8, 2, 8>,
                 Tiling<24, 8, 2, 4>, Tiling<32, 32, 2, 8>> {};
template <>
struct Tilings<float> : std::tuple<Tiling<4, 1, 4, 8>, Tiling<8, 4, 4, 8>,
                                   Tiling<12, 4, 4, 5>, Tiling<16, 8, 4, 6>,
                                   Tiling<24, 8, 2, 8>, Tiling<32, 32, 4, 8>> {
};

// Past this many right-hand sides the fused kernel shares a system among
// several groups of lanes, each of which factors it again.
inline constexpr int kColumnsPerGroup = 32;

// The libraries work on scaled copies, made for this many systems at a time.
constexpr int64_t LibraryGroupSize(int64_t element_bytes, int64_t order,
                                   int64_t columns, int64_t systems) {
  constexpr int64_t kGroupBytes = int64_t{256} << 20;
  const int64_t system_bytes = element_bytes * order * (order + columns);
  return std::max<int64_t>(std::min(systems, kGroupBytes / system_bytes), 1);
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

#endif  // SOLVENT_KERNELS_SOLVE_TUNING_H_
