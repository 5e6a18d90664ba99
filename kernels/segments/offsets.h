#ifndef SOLVENT_KERNELS_SEGMENTS_OFFSETS_H_
#define SOLVENT_KERNELS_SEGMENTS_OFFSETS_H_

#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/core/refusal.h"

namespace solvent::kernels {

// Offsets as they came, which may hold anything.
struct Offsets {
  SOLVENT_PORTABLE bool InRange(int64_t offset) const {
    return 0 <= offset && offset <= values;
  }

  // What is wrong with one of them, if anything.
  SOLVENT_PORTABLE Refusal Check(int64_t index) const {
    const int64_t offset = data[index];
    if (!InRange(offset)) {
      return {Refusal::Kind::kOffsetOutOfRange, index, offset, values};
    }
    if (index > 0 && offset < data[index - 1]) {
      return {Refusal::Kind::kOffsetDecreases, index, offset, data[index - 1]};
    }
    return {};
  }

  const int64_t* data;
  int64_t values;  // The length of the vector that they divide.
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SEGMENTS_OFFSETS_H_
