#include <cub/block/block_merge_sort.cuh>
#include <cub/device/device_merge_sort.cuh>

#include "kernels/cuda/launch.cuh"
#include "kernels/topk/sort.h"

namespace solvent::kernels::topk {
namespace {

constexpr int kPerThread = 8;
constexpr int kThreads = kSortTile / kPerThread;

// By row, key and index. One sort thus serves many rows.
struct Precedes {
  __device__ bool operator()(const Candidate& x, const Candidate& y) const {
    const bool same_row = (x.place ^ y.place) <= index_mask;
    return same_row && x.key != y.key ? x.key < y.key : x.place < y.place;
  }

  uint64_t index_mask;
};

// Each block sorts `per_block` candidates, which are whole rows.
__global__ void __launch_bounds__(kThreads)
    SortTiles(Candidate* candidates, int64_t total, int per_block,
              Precedes precedes) {
  using Sort = cub::BlockMergeSort<Candidate, kThreads, kPerThread>;
  __shared__ typename Sort::TempStorage storage;
  const int64_t first = int64_t{blockIdx.x} * per_block;
  const int count = min(int64_t{per_block}, total - first);
  candidates += first;

  Candidate held[kPerThread];
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    const int slot = i * kThreads + threadIdx.x;
    held[i] =
        slot < count ? candidates[slot] : Candidate{~uint64_t{0}, ~uint64_t{0}};
  }
  Sort(storage).Sort(held, precedes);
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    const int slot = threadIdx.x * kPerThread + i;
    if (slot < count) candidates[slot] = held[i];
  }
}

}  // namespace

absl::Status EnqueueSort(const CudaContext& context, const GpuMethod& method,
                         int64_t rows) {
  const Shortlist& shortlist = method.shortlist;
  const int64_t total = rows * shortlist.per_row;
  const Precedes precedes{shortlist.index_mask()};
  if (shortlist.per_row <= kSortTile) {
    const int per_block = kSortTile / shortlist.per_row * shortlist.per_row;
    return Launch(context, SortTiles, Grid{CeilDiv(total, per_block), kThreads},
                  shortlist.candidates, total, per_block, precedes);
  }
  // CUB fails, and touches nothing, if this is too little.
  auto bytes = static_cast<size_t>(method.sort_space.size);
  return Check(cub::DeviceMergeSort::SortKeys(method.sort_space.data, bytes,
                                              shortlist.candidates, total,
                                              precedes, context.stream),
               "sort");
}

}  // namespace solvent::kernels::topk
