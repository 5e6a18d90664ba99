// One warp's systems in shared memory, and their way there and back.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_TILE_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_TILE_CUH_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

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
// The systems are `whole` if all have kOrder and lie end to end, which spares
// the lanes from telling each other where theirs are.
template <typename T, int kOrderValue, int kSystems>
struct Tile {
  static constexpr int kOrder = kOrderValue;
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

  // The packs of a line are shuffled, so that any eight neighbouring lines have
  // the same pack in different banks. Padding would do that too, but a copy to
  // a misaligned line reads half as much again from the L2 cache.
  __device__ Pack<T>& PackAt(unsigned line, unsigned pack) {
    constexpr unsigned kBytes = sizeof(Pack<T>);
    const unsigned shuffle = line % 8 / (8 / kShuffled);
    const unsigned start = (line * kPacks + shuffle) * kBytes;
    return *reinterpret_cast<Pack<T>*>(entries +
                                       (start ^ pack % kShuffled * kBytes) +
                                       pack / kShuffled * kShuffled * kBytes);
  }
  __device__ T& At(int line, unsigned column) {
    return PackAt(line, column / kPack).values[column % kPack];
  }

  // The line's element of a right-hand side, and then of its solution.
  __device__ T& Element(unsigned line) {
    return vector[line + (kSystems > 1 ? line / kSystems : 0)];
  }

  // Copies in the matrices, and the first column of each b.
  __device__ void Load(const System<T>& own, bool whole) {
    whole ? BeginPacks(own.a) : BeginElements(own);
    LoadColumn(own, 0, whole);
    if (whole) return;
#pragma unroll
    for (int first = 0; first < kLines; first += kWarp) {
      const int line = first + threadIdx.x % kWarp;
      if (line / kSystems >= own.order) At(line, line / kSystems) = T{1};
    }
    __syncwarp();
  }

  // Copies one column of each b to `vector`, and waits for every copy begun.
  __device__ void LoadColumn(const System<T>& own, int column, bool whole) {
    ForRows(own.b + column, own, whole,
            [&](T& slot, const T* element, bool exists) {
              BeginCopyOrZero(&slot, element, exists && column < own.columns);
            });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  // Copies `vector` to one column of each x.
  __device__ void Store(const System<T>& own, int column, bool whole) {
    __syncwarp();
    ForRows(own.x + column, own, whole, [&](T& slot, T* element, bool exists) {
      if (exists) *element = slot;
    });
  }

  alignas(128) std::byte entries[sizeof(T) * kLines * kOrder];
  T vector[kLines + kOrder];  // A gap after each row spreads it over banks.
  Scale scales[kLines];
  uint16_t moves[kLines];

 private:
  static constexpr unsigned kShuffled = std::gcd(kPacks, 8);  // Packs together.

  // The same pack, a constant number of lines further down. Most of the address
  // is then a constant too, since the shuffle repeats.
  __device__ Pack<T>* Below(unsigned line, unsigned pack, int lines) {
    return &PackAt(line + lines % 8, pack) + (lines - lines % 8) * kPacks;
  }

  // Device memory wants neighbouring lanes on neighbouring addresses. So for a
  // copy, a run of lanes with room for `count` items takes each system.
  static constexpr int CrewFor(unsigned count) {
    return std::clamp<int>(std::bit_ceil(count), kWarp / kSystems, kWarp);
  }

  // How many systems after the caller's own.
  static __device__ int Ahead(int system) {
    return system - static_cast<int>(threadIdx.x % kSystems);
  }

  template <typename Pointer>
  static __device__ Pointer PointerOf(int system, Pointer own) {
    if constexpr (kSystems == 1) return own;
    const Pointer pointer = GroupBroadcast<kWarp>(own, system);
    __builtin_assume(__isGlobal(pointer));
    return pointer;
  }

  __device__ void BeginPacks(const T* own) {
    constexpr int kCount = kOrder * kPacks;
    constexpr int kCrew = CrewFor(kCount);
    const unsigned member = threadIdx.x % kCrew;
    const int crew = threadIdx.x % kWarp / kCrew;
    const T* a =
        own + (Ahead(crew) * kCount + static_cast<int>(member)) * kPack;
#pragma unroll
    for (int first = 0; first < kSystems; first += kWarp / kCrew) {
#pragma unroll
      for (int start = 0; start < kCount; start += kCrew) {
        if (start + member >= kCount) continue;
        const unsigned rest = start % kPacks + member;
        __pipeline_memcpy_async(Below(Line(crew, rest / kPacks), rest % kPacks,
                                      Line(first, start / kPacks)),
                                a + (first * kCount + start) * kPack,
                                sizeof(Pack<T>));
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
#pragma unroll
      for (int row = 0; row < kOrder; ++row) {
        Pack<T>* pack = Below(system, column / kPack, Line(0, row));
        BeginCopyOrZero(&pack->values[column % kPack], a + row * order,
                        row < rows);
      }
    }
  }

  // Visits each slot of `vector`, with its element of the column that starts at
  // `top`.
  template <typename Pointer, typename Visit>
  __device__ void ForRows(Pointer top, const System<T>& own, bool whole,
                          Visit visit) {
    constexpr int kCrew = CrewFor(kOrder);
    const int row = threadIdx.x % kCrew;
    const int crew = threadIdx.x % kWarp / kCrew;
    if (whole) {
      top += (Ahead(crew) * kOrder + row) * own.columns;
      __builtin_assume(__isGlobal(top));
#pragma unroll
      for (int first = 0; first < kSystems; first += kWarp / kCrew) {
        if (row < kOrder)
          visit(Element(first + crew, row), top + first * kOrder * own.columns,
                true);
      }
      return;
    }
#pragma unroll
    for (int first = 0; first < kSystems; first += kWarp / kCrew) {
      const Pointer element = PointerOf(first + crew, top) + row * own.columns;
      const int order = GroupBroadcast<kWarp>(own.order, first + crew);
      if (row < kOrder) visit(Element(first + crew, row), element, row < order);
    }
  }

  __device__ T& Element(int system, int row) {
    return vector[Line(system, row) + (kSystems > 1 ? row : 0)];
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_TILE_CUH_
