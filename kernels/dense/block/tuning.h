// The measured choices for a block that factors a matrix. None changes a
// result's bits.

#ifndef SOLVENT_KERNELS_DENSE_BLOCK_TUNING_H_
#define SOLVENT_KERNELS_DENSE_BLOCK_TUNING_H_

namespace solvent::kernels {

// A thread for each row, and the warps that update the rest of the matrix
// meanwhile.
inline constexpr int kMaxBlockWarps = 10;
constexpr int BlockWarps(int order) {
  return order <= 48 ? 3 : order <= 64 ? 4 : order <= 96 ? 6 : kMaxBlockWarps;
}

// On a multiprocessor: caps the registers.
constexpr int BlocksOfMostWarps(int element_bytes) {
  return element_bytes == 4 ? 3 : element_bytes == 8 ? 2 : 1;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_BLOCK_TUNING_H_
