// What a reduction computes, whatever the elements that it is given.

#ifndef SOLVENT_KERNELS_REDUCE_REDUCTION_H_
#define SOLVENT_KERNELS_REDUCE_REDUCTION_H_

#include <cstdint>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"

namespace solvent::kernels {

enum class Reduction {
  kSum,
  kMean,
  kVar,
  kStd,
  kMin,
  kMax,
  kArgmin,
  kArgmax,
  kNorm1,
  kNorm2,
  kNormInfinity,
};

constexpr bool GivesIndex(Reduction reduction) {
  return reduction == Reduction::kArgmin || reduction == Reduction::kArgmax;
}
constexpr bool Selects(Reduction reduction) {
  return reduction == Reduction::kMin || reduction == Reduction::kMax ||
         GivesIndex(reduction);
}

struct Formula {
  Dtype dtype = Dtype::kFloat64;  // Of the elements.
  Reduction reduction = Reduction::kSum;
  double ddof = 0;
};

// An error if there is no such formula. `field` names the array of elements.
absl::StatusOr<Dtype> ResultDtype(const char* field, const Formula& formula);

// The size of one partial result.
int64_t StateBytes(const Formula& formula);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_REDUCTION_H_
