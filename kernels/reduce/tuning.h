// The measured choices for reductions on a GPU. They fix the order of
// arithmetic, so changing one changes the last bits of results.

#ifndef SOLVENT_KERNELS_REDUCE_TUNING_H_
#define SOLVENT_KERNELS_REDUCE_TUNING_H_

#include <cstddef>

namespace solvent::kernels {

// Up to this length, a thread keeps a whole line in registers.
inline constexpr int kShortLength = 6;

inline constexpr int kReduceThreads = 256;  // The most in a block.

// What a lane loads before it uses any.
inline constexpr int kBytesInFlight = 64;

// A thread's registers: few enough to keep the memory busy, and enough for a
// partial result of that size not to spill.
constexpr int ReduceRegisters(size_t state_bytes) {
  return state_bytes <= 16 ? 40 : state_bytes <= 32 ? 48 : 64;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_TUNING_H_
