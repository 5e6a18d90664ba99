// The measured choices for reductions on a GPU. They fix the order of
// arithmetic, so changing one changes the last bits of results.

#ifndef SOLVENT_KERNELS_REDUCE_TUNING_H_
#define SOLVENT_KERNELS_REDUCE_TUNING_H_

#include <cstddef>

namespace solvent::kernels {

// Up to this length, a thread keeps a whole line in registers.
inline constexpr int kShortLength = 6;

inline constexpr int kReduceThreads = 256;  // The most in a block.

// The elements, or packs, that a lane loads before it uses any.
constexpr int ItemsInFlight(size_t item_bytes) {
  return item_bytes <= 8 ? 16 : static_cast<int>(128 / item_bytes);
}

// The partial results that a lane loads at once, and in a level merges.
inline constexpr int kPartialsPerLane = 4;

// A thread's registers: few enough to keep the memory busy, and enough for a
// partial result of that size not to spill. A large source's maps take some.
constexpr int ReduceRegisters(size_t state_bytes, size_t source_bytes) {
  return state_bytes <= (source_bytes <= 64 ? 32 : 16) ? 64 : 80;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_TUNING_H_
