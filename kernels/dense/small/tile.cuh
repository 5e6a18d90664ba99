// One warp's systems in shared memory, and their way there and back.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_TILE_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_TILE_CUH_

#include <algorithm>
#include <bit>
#include <cstdint>

#include <cuda_pipeline.h>

#include "kernels/core/scaling.h"
#include "kernels/cuda/warp.cuh"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

// Like __pipeline_memcpy_async, but writes zero if the source does not exist.
// With a branch instead, nvcc works out each address anew.
template <typename T>
__device__ __forceinline__ void BeginCopyOrZero(T* to, const T* from,
                                                bool exists) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .pred absent; setp.eq.u32 absent, %3, 0;"
      "  cp.async.ca.shared.global [%0], [%1], %2, absent; }"
      :
      : "r"(static_cast<uint32_t>(__cvta_generic_to_shared(to))), "l"(from),
        "n"(sizeof(T)), "r"(uint32_t{exists})
      : "memory");
#else
  *to = exists ? *from : T{};
#endif
}

// A smaller system is padded to kOrder with the identity. All 32 lanes must
// make each copy together, and each passes the system of its own group.
template <typename T, int kOrder, int kSystems>
struct Tile {
  static constexpr int kPack = Pack<T>::kSize;
  static constexpr int kPacks = kOrder / kPack;
  static constexpr int kLines = kOrder * kSystems;
  static_assert(kOrder % kPack == 0 && kLines % kWarp == 0);

  struct alignas(8) Scale {
    Magnitude peak;
    int shift;
  };

  // Where a row lies. The systems' rows alternate.
  static __device__ int Line(int system, int row) {
    return row * kSystems + system;
  }

  __device__ T& At(int line, unsigned column) {
    return lines[line][column / kPack].values[column % kPack];
  }

  // The line's element of a right-hand side, and then of its solution.
  __device__ T& Element(unsigned line) {
    return vector[line + (kSystems > 1 ? line / kSystems : 0)];
  }

  // Copies in the matrices, and the first column of each b. Returns whether any
  // matrix is padded.
  __device__ bool Load(const System<T>& own) {
    const bool aligned =
        reinterpret_cast<uintptr_t>(own.a) % sizeof(Pack<T>) == 0;
    const bool whole = __all_sync(kAllLanes, own.order == kOrder && aligned);
    whole ? BeginPacks(own.a) : BeginElements(own);
    LoadColumn(own, 0);
    if (whole) return false;
#pragma unroll
    for (int first = 0; first < kLines; first += kWarp) {
      const int line = first + threadIdx.x % kWarp;
      if (line / kSystems >= own.order) At(line, line / kSystems) = T{1};
    }
    __syncwarp();
    return true;
  }

  // Copies one column of each b to `vector`, and waits for every copy begun.
  __device__ void LoadColumn(const System<T>& own, int column) {
    ForRows(own.b + column, own, [&](int line, const T* element, bool exists) {
      BeginCopyOrZero(&Element(line), element, exists && column < own.columns);
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  // Copies `vector` to one column of each x.
  __device__ void Store(const System<T>& own, int column) {
    __syncwarp();
    ForRows(own.x + column, own, [&](int line, T* element, bool exists) {
      if (exists) *element = Element(line);
    });
  }

  Pack<T> lines[kLines][kPacks | 1];  // An odd pitch spreads them over banks.
  T vector[kLines + kOrder];          // And so does a gap after each row.
  Scale scales[kLines];
  uint16_t moves[kLines];

 private:
  static constexpr int kRowStep = kSystems * (kPacks | 1);  // In packs.

  // Device memory wants neighbouring lanes on neighbouring addresses. So for a
  // copy, a run of lanes with room for `count` items takes each system.
  static constexpr int CrewFor(unsigned count) {
    return std::clamp<int>(std::bit_ceil(count), kWarp / kSystems, kWarp);
  }

  template <typename Pointer>
  static __device__ Pointer PointerOf(int system, Pointer own) {
    if constexpr (kSystems == 1) return own;
    auto* pointer = reinterpret_cast<Pointer>(
        GroupBroadcast<kWarp>(reinterpret_cast<uintptr_t>(own), system));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
  }

  __device__ void BeginPacks(const T* own) {
    constexpr int kCount = kOrder * kPacks;
    constexpr int kCrew = CrewFor(kCount);
    const unsigned member = threadIdx.x % kCrew;
#pragma unroll
    for (int first = 0; first < kSystems; first += kWarp / kCrew) {
      const int system = first + threadIdx.x % kWarp / kCrew;
      const T* a = PointerOf(system, own) + member * kPack;
#pragma unroll
      for (int start = 0; start < kCount; start += kCrew) {
        if (start + member >= kCount) continue;
        // Whole rows apart, so that most of the address is a constant.
        const unsigned rest = start % kPacks + member;
        Pack<T>* to = &lines[Line(system, rest / kPacks)][rest % kPacks];
        __pipeline_memcpy_async(to + start / kPacks * kRowStep,
                                a + start * kPack, sizeof(Pack<T>));
      }
    }
  }

  __device__ void BeginElements(const System<T>& own) {
    constexpr int kCrew = CrewFor(kOrder);
    const int column = threadIdx.x % kCrew;
#pragma unroll 1
    for (int first = 0; first < kSystems; first += kWarp / kCrew) {
      const int system = first + threadIdx.x % kWarp / kCrew;
      const T* a = PointerOf(system, own.a) + column;
      const int order = GroupBroadcast<kWarp>(own.order, system);
      if (column >= kOrder) continue;
      const int rows = column < order ? order : 0;
      T* to = &At(system, 0) + column;
#pragma unroll
      for (int row = 0; row < kOrder; ++row)
        BeginCopyOrZero(to + row * kRowStep * kPack, a + row * order,
                        row < rows);
    }
  }

  // Visits each line, with its element of the column that starts at `top`.
  template <typename Pointer, typename Visit>
  __device__ void ForRows(Pointer top, const System<T>& own, Visit visit) {
    constexpr int kCrew = CrewFor(kOrder);
    const int row = threadIdx.x % kCrew;
#pragma unroll
    for (int first = 0; first < kSystems; first += kWarp / kCrew) {
      const int system = first + threadIdx.x % kWarp / kCrew;
      const Pointer element = PointerOf(system, top) + row * own.columns;
      const int order = GroupBroadcast<kWarp>(own.order, system);
      if (row < kOrder) visit(Line(system, row), element, row < order);
    }
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_TILE_CUH_
