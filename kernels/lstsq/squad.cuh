// A team of some blocks, so that a large problem has many multiprocessors and a
// batch of them still runs side by side.

#ifndef SOLVENT_KERNELS_LSTSQ_SQUAD_CUH_
#define SOLVENT_KERNELS_LSTSQ_SQUAD_CUH_

#include <cstdint>

#include <cuda/atomic>

#include "kernels/core/team.h"
#include "kernels/cuda/teams.cuh"
#include "kernels/lstsq/scratch.h"

namespace solvent::kernels::lstsq {

// How a cooperative launch is divided.
struct Squads {
  int blocks = 1;  // In each.
  SquadMeetings* meetings = nullptr;
};

// A Sync takes about a microsecond. It cannot wait forever, since the blocks of
// a cooperative launch are all resident.
class SquadTeam : public WarpTeam {
 public:
  static constexpr int kThreads = BlockTeam::kMaxWarps * kWarp;  // In a block.

  __device__ explicit SquadTeam(Squads squads) : squads_(squads) {}

  __device__ int blocks() const { return squads_.blocks; }
  __device__ int block() const { return blockIdx.x % blocks(); }
  // Among the launch's squads.
  __device__ int index() const { return blockIdx.x / blocks(); }

  __device__ int size() const { return blocks() * kThreads; }
  __device__ int rank() const { return warp() * kWarp + lane(); }
  __device__ int warps() const { return size() / kWarp; }
  // Neighbours are on different multiprocessors, so that a few warps' work is
  // spread too.
  __device__ int warp() const { return block_.warp() * blocks() + block(); }

  __device__ BlockTeam& OwnBlock() { return block_; }

  __device__ void Sync() {
    block_.Sync();
    expected_ += blocks();
    if (threadIdx.x == 0) {
      const cuda::atomic_ref<uint32_t, cuda::thread_scope_device> arrivals(
          squads_.meetings->arrivals[index()].count);
      arrivals.fetch_add(1, cuda::memory_order_release);
      // The count may wrap, and others may already be at the next Sync.
      while (static_cast<int32_t>(arrivals.load(cuda::memory_order_acquire) -
                                  expected_) < 0) {
      }
    }
    block_.Sync();
  }

  // Reductions take two rows of slots in turn, so one Sync is enough for each.
  template <typename T, typename Combine>
  __device__ T Reduce(T value, Combine combine) {
    static_assert(sizeof(T) <= kMaxReducedBytes && kMaxSquadBlocks <= kThreads);
    auto* slots = squads_.meetings->slots[turn_ ^= 1] + index() * blocks();
    const auto slot = [slots](int block) -> T& {
      return *reinterpret_cast<T*>(slots[block].bytes);
    };
    value = block_.Reduce(value, combine);
    if (threadIdx.x == 0) slot(block()) = value;
    Sync();
    return block_.Reduce(threadIdx.x < blocks() ? slot(threadIdx.x) : T{},
                         combine);
  }

 private:
  BlockTeam block_;
  const Squads squads_;
  uint32_t expected_ = 0;
  int turn_ = 0;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SQUAD_CUH_
