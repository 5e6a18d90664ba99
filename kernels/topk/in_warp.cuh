// The routes for tiny rows and for small k. Each reads x once.

#ifndef SOLVENT_KERNELS_TOPK_IN_WARP_CUH_
#define SOLVENT_KERNELS_TOPK_IN_WARP_CUH_

#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/topk/method.h"
#include "kernels/topk/rows.h"

namespace solvent::kernels::topk {

static_assert(kMaxInWarp == kWarp);

// A thread for each element, and as many whole rows as fit in each block.
template <typename Key>
__global__ void __launch_bounds__(kDefaultBlock) RankElements(Rows<Key> rows) {
  __shared__ Key keys[kDefaultBlock];
  const int length = rows.length();
  const int rows_per_block = kDefaultBlock / length;
  const int local_row = threadIdx.x / length;
  const int index = threadIdx.x % length;
  const int64_t number = int64_t{blockIdx.x} * rows_per_block + local_row;
  const bool exists = local_row < rows_per_block && number < rows.count();
  const Row<Key> row = rows[exists ? number : 0];
  const Key key = exists ? row.KeyAt(index) : 0;
  keys[threadIdx.x] = key;
  __syncthreads();
  if (!exists) return;

  int rank = 0;
  for (int i = 0; i < length; ++i) {
    const Key other = keys[local_row * length + i];
    rank += i < index ? other <= key : other < key;
  }
  if (rank < rows.k()) row.Emit(rank, index);
}

// The k best keys that a warp has been offered, in order, one in each lane.
template <typename Key>
class WarpList {
 public:
  __device__ explicit WarpList(int k) : k_(k) {}

  // Of the caller's lane, if that is less than k.
  __device__ Key key() const { return key_; }
  __device__ int index() const { return index_; }

  // Each lane offers the element at `first` plus its number. Indices rise from
  // zero, so a newcomer loses every tie.
  __device__ void Offer(Key offered, int first, bool exists) {
    const auto hopefuls = [&] {
      return __ballot_sync(kAllLanes,
                           exists && (offered < bound_ || first + lane_ < k_));
    };
    for (unsigned waiting = hopefuls(); waiting != 0;) {
      const int source = __ffs(waiting) - 1;
      Insert(__shfl_sync(kAllLanes, offered, source), first + source);
      waiting = hopefuls() & (~1U << source);
    }
  }

 private:
  __device__ void Insert(Key key, int index) {
    const Key key_above = __shfl_up_sync(kAllLanes, key_, 1);
    const int index_above = __shfl_up_sync(kAllLanes, index_, 1);
    // Until the list is full, the lanes from `index` on are empty.
    if (key < key_ || lane_ >= index) {
      const bool shifts = lane_ > 0 && key < key_above;
      key_ = shifts ? key_above : key;
      index_ = shifts ? index_above : index;
    }
    bound_ = __shfl_sync(kAllLanes, key_, k_ - 1);
  }

  const int k_;
  const int lane_ = threadIdx.x % kWarp;
  Key key_ = 0;
  int index_ = 0;
  Key bound_ = 0;  // The kth key.
};

// A warp for each segment of each row. With one segment it gives the results,
// and with more it fills `shortlist`.
template <typename Key>
__global__ void __launch_bounds__(kDefaultBlock)
    InsertElements(Rows<Key> rows, int64_t segments, Shortlist shortlist) {
  constexpr int kReads = 8;  // Under way at once, in each lane.
  const int64_t warp = GlobalThread() / kWarp;
  if (warp >= rows.count() * segments) return;
  const int lane = threadIdx.x % kWarp;
  // Neighbouring warps take neighbouring rows, which if strided share memory.
  int64_t number = warp;
  int64_t segment = 0;
  int64_t begin = 0;
  int64_t end = rows.length();
  if (segments > 1) {
    number = warp % rows.count();
    segment = warp / rows.count();
    begin = segment * (end / segments);
    if (segment + 1 < segments) end = begin + end / segments;
  }
  const Row<Key> row = rows[number];
  const int length = end - begin;

  WarpList<Key> best(rows.k());
  for (int first = 0; first < length; first += kReads * kWarp) {
    Key bits[kReads];
#pragma unroll
    for (int i = 0; i < kReads; ++i) {
      const int index = first + i * kWarp + lane;
      bits[i] = index < length ? row.Load(begin + index) : 0;
    }
#pragma unroll
    for (int i = 0; i < kReads; ++i) {
      const int offered = first + i * kWarp;
      if (offered >= length) break;
      best.Offer(row.KeyOf(bits[i]), offered, offered + lane < length);
    }
  }

  if (lane >= rows.k()) return;
  if (segments == 1) {
    row.Emit(lane, best.index());
  } else {
    shortlist.of(number)[segment * rows.k() + lane] =
        shortlist.Make(number, best.key(), begin + best.index());
  }
}

}  // namespace solvent::kernels::topk

#endif  // SOLVENT_KERNELS_TOPK_IN_WARP_CUH_
