// Radix selection. An element's key and then its index are read as one number.
// Each pass over a row counts one more digit of that, and so narrows down a
// bound, until the elements within it fit the shortlist. A last pass lists
// them.

#ifndef SOLVENT_KERNELS_TOPK_SELECTION_CUH_
#define SOLVENT_KERNELS_TOPK_SELECTION_CUH_

#include <cooperative_groups.h>

#include <cstdint>

#include <cub/block/block_scan.cuh>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/topk/method.h"
#include "kernels/topk/rows.h"

namespace solvent::kernels::topk {

inline constexpr int kSelectThreads = 256;

// The leading digits of the kth best element.
template <typename Key>
class Bound {
 public:
  __device__ explicit Bound(int index_bits) : index_bits_(index_bits) {
    NextDigit();
  }

  __device__ bool Matches(Key key, uint64_t index) const {
    return (key & key_mask_) == key_ && (index & index_mask_) == index_;
  }
  __device__ bool Admits(Key key, uint64_t index) const {
    key &= key_mask_;
    return key < key_ || (key == key_ && (index & index_mask_) <= index_);
  }

  // The first digit that is not yet known.
  __device__ int DigitOf(Key key, uint64_t index) const {
    return (in_key_ ? static_cast<uint32_t>(key >> shift_)
                    : static_cast<uint32_t>(index >> shift_)) &
           digit_mask_;
  }

  __device__ void Append(int digit) {
    if (in_key_) {
      key_ |= static_cast<Key>(digit) << shift_;
      key_mask_ |= Key{digit_mask_} << shift_;
    } else {
      index_ |= static_cast<uint64_t>(digit) << shift_;
      index_mask_ |= uint64_t{digit_mask_} << shift_;
    }
    NextDigit();
  }

 private:
  __device__ void NextDigit() {
    if (shift_ == 0) {
      in_key_ = false;
      shift_ = index_bits_;
    }
    const int bits = min(shift_, int{kDigitBits});
    shift_ -= bits;
    digit_mask_ = (1U << bits) - 1;
  }

  int index_bits_;
  Key key_ = 0;
  Key key_mask_ = 0;
  uint64_t index_ = 0;
  uint64_t index_mask_ = 0;
  bool in_key_ = true;
  int shift_ = 8 * sizeof(Key);
  uint32_t digit_mask_ = 0;
};

// One block's part in selecting from a row, which `blocks` of them share.
template <typename Key>
class Selection {
 public:
  // Where the kth best element fell in a histogram.
  struct Bin {
    int digit;
    Count before;  // In lesser bins.
    Count size;
  };
  using Scan =
      cub::BlockScan<Count, kSelectThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  struct Shared {
    uint32_t histogram[kBins];
    typename Scan::TempStorage scan;
    Bin bin;
  };

  __device__ Selection(const Rows<Key>& rows, int64_t number, int block,
                       int blocks, const GpuMethod& method, Shared& shared)
      : row_(rows[number]),
        number_(number),
        length_(rows.length()),
        k_(rows.k()),
        block_(block),
        blocks_(blocks),
        method_(method),
        shared_(shared),
        bound_(method.shortlist.index_bits) {}

  __device__ void Run() {
    const Shortlist& shortlist = method_.shortlist;
    Count better = 0;  // Than any that match the bound.
    Count admitted = length_;
    for (int pass = 0; admitted > shortlist.per_row; ++pass) {
      CountDigits();
      const Bin bin = FindBin(blocks_ > 1 ? Pool(pass) : nullptr, k_ - better);
      bound_.Append(bin.digit);
      better += bin.before;
      admitted = better + bin.size;
    }
    ListAdmitted();
    for (int64_t slot = admitted + block_ * kSelectThreads + threadIdx.x;
         slot < shortlist.per_row; slot += blocks_ * kSelectThreads) {
      shortlist.of(number_)[slot] = shortlist.Filler(number_);
    }
  }

 private:
  static constexpr int kReads = 8;  // Under way at once, in each thread.
  static constexpr int kBinsPerThread = kBins / kSelectThreads;

  // Calls `visit` with kReads keys and the index of the first, in all threads
  // together. The keys are kSelectThreads apart, and may be past the end.
  template <typename Visit>
  __device__ void Sweep(Visit visit) const {
    constexpr int64_t kStretch = kReads * kSelectThreads;
    for (int64_t start = block_ * kStretch; start < length_;
         start += blocks_ * kStretch) {
      const int64_t first = start + threadIdx.x;
      Key keys[kReads];
#pragma unroll
      for (int i = 0; i < kReads; ++i) {
        const int64_t index = first + i * kSelectThreads;
        keys[i] = index < length_ ? row_.Load(index) : 0;
      }
#pragma unroll
      for (Key& key : keys) key = row_.KeyOf(key);
      visit(keys, first);
    }
  }

  __device__ void CountDigits() {
    for (int i = threadIdx.x; i < kBins; i += kSelectThreads) {
      shared_.histogram[i] = 0;
    }
    __syncthreads();
    Sweep([&](const Key(&keys)[kReads], int64_t first) {
#pragma unroll
      for (int i = 0; i < kReads; ++i) {
        const int64_t index = first + i * kSelectThreads;
        if (index < length_ && bound_.Matches(keys[i], index)) {
          atomicAdd(&shared_.histogram[bound_.DigitOf(keys[i], index)], 1U);
        }
      }
    });
    __syncthreads();
  }

  // The sum of all the blocks' histograms. Three take turns, so that one can be
  // cleared while slower blocks read the second and faster ones add to the
  // third.
  __device__ const Count* Pool(int pass) const {
    Count* pooled = method_.histograms + pass % 3 * kBins;
    Count* stale = method_.histograms + (pass + 2) % 3 * kBins;
    for (int i = threadIdx.x; i < kBins; i += kSelectThreads) {
      const Count count = shared_.histogram[i];
      if (count != 0) atomicAdd(&pooled[i], count);
    }
    cooperative_groups::this_grid().sync();
    if (block_ == 0) {
      for (int i = threadIdx.x; i < kBins; i += kSelectThreads) stale[i] = 0;
    }
    return pooled;
  }

  // The bin of the `wanted`th counted element, in `pooled` or else in the
  // block's own histogram.
  __device__ Bin FindBin(const Count* pooled, Count wanted) {
    const int first = threadIdx.x * kBinsPerThread;
    Count sizes[kBinsPerThread];
    Count before[kBinsPerThread];
#pragma unroll
    for (int i = 0; i < kBinsPerThread; ++i) {
      sizes[i] = pooled ? pooled[first + i] : shared_.histogram[first + i];
    }
    Scan(shared_.scan).ExclusiveSum(sizes, before);
#pragma unroll
    for (int i = 0; i < kBinsPerThread; ++i) {
      if (before[i] < wanted && wanted <= before[i] + sizes[i]) {
        shared_.bin = {first + i, before[i], sizes[i]};
      }
    }
    __syncthreads();
    return shared_.bin;
  }

  // In an order that depends on timing, which the sort then removes.
  __device__ void ListAdmitted() const {
    const Shortlist& shortlist = method_.shortlist;
    const int lane = threadIdx.x % kWarp;
    Sweep([&](const Key(&keys)[kReads], int64_t first) {
      unsigned takers[kReads];
      int taken = 0;
#pragma unroll
      for (int i = 0; i < kReads; ++i) {
        const int64_t index = first + i * kSelectThreads;
        takers[i] = __ballot_sync(
            kAllLanes, index < length_ && bound_.Admits(keys[i], index));
        taken += __popc(takers[i]);
      }
      if (taken == 0) return;

      Count slot = 0;
      if (lane == 0)
        slot = atomicAdd(&method_.listed[number_], static_cast<Count>(taken));
      Candidate* next = shortlist.of(number_) + __shfl_sync(kAllLanes, slot, 0);
#pragma unroll
      for (int i = 0; i < kReads; ++i) {
        if ((takers[i] >> lane & 1) != 0) {
          next[__popc(takers[i] & ((1U << lane) - 1))] =
              shortlist.Make(number_, keys[i], first + i * kSelectThreads);
        }
        next += __popc(takers[i]);
      }
    });
  }

  const Row<Key> row_;
  const int64_t number_;
  const int64_t length_;
  const int64_t k_;
  const int block_;
  const int blocks_;
  const GpuMethod& method_;
  Shared& shared_;
  Bound<Key> bound_;
};

inline constexpr int64_t kEveryRow = -1;

// The whole grid selects from row `number`, in a cooperative launch, or each
// block from its own. The method's counts must be zero.
template <typename Key>
__global__ void __launch_bounds__(kSelectThreads)
    SelectCandidates(Rows<Key> rows, int64_t number,
                     const __grid_constant__ GpuMethod method) {
  __shared__ typename Selection<Key>::Shared shared;
  const bool alone = number == kEveryRow;
  Selection<Key>(rows, alone ? blockIdx.x : number, alone ? 0 : blockIdx.x,
                 alone ? 1 : gridDim.x, method, shared)
      .Run();
}

}  // namespace solvent::kernels::topk

#endif  // SOLVENT_KERNELS_TOPK_SELECTION_CUH_
