// The arithmetic of each reduction, shared by the CPU and the GPU, which differ
// only in how they cut the data into slices.
//
// A reducer has:
//   State                 A partial result; State{} is that of no elements.
//   Fold(slice)           The State of one thread's share of a slice.
//   State::Merge(a, b)    Two partial results as one.
//   Store(state, outlet)  Writes a result.
//
// A line is the elements of one result: a pointer, or anything else with [].
// A slice is a bounded run of a line, and has:
//   start                 The index in the line where it begins.
//   first()               The element there; zero if the slice is empty.
//   ForEach(visit)        Calls visit(element, offset from start) for this
//                         thread's share, by increasing offset. Repeatable.

#ifndef SOLVENT_KERNELS_REDUCE_REDUCERS_H_
#define SOLVENT_KERNELS_REDUCE_REDUCERS_H_

#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "kernels/core/array_spec.h"
#include "kernels/reduce/extremes.h"
#include "kernels/reduce/moments.h"
#include "kernels/reduce/norms.h"
#include "kernels/reduce/reduction.h"
#include "kernels/reduce/sums.h"

namespace solvent::kernels {

// Calls `visit` with a value of a dtype that has a sum: any but uint8.
template <typename Visit>
auto WithSummableType(Dtype dtype, Visit visit) {
  if (dtype == Dtype::kInt32) return visit(int32_t{});
  if (dtype == Dtype::kInt64) return visit(int64_t{});
  return WithInexactType(dtype, visit);
}

template <typename T, typename Visit>
auto WithRealReducer(const Formula& formula, Visit visit) {
  using enum Reduction;
  using Sum = std::conditional_t<std::is_integral_v<T>, IntegerSumReducer<T>,
                                 SumReducer<T>>;
  const Reduction reduction = formula.reduction;
  switch (reduction) {
    case kSum:
      return visit(Sum{SumGoal::kSum});
    case kMean:
      return visit(Sum{SumGoal::kMean});
    case kNorm1:
      return visit(Sum{SumGoal::kMagnitudes});
    case kNorm2:
      return visit(EuclideanNormReducer<T>{});
    case kVar:
    case kStd:
      return visit(VarianceReducer<T>{formula.ddof, reduction == kStd});
    default:
      return visit(ExtremeReducer<T>(
          {.greatest = reduction != kMin && reduction != kArgmin,
           .magnitude = reduction == kNormInfinity,
           .index = GivesIndex(reduction)}));
  }
}

template <typename T, typename Visit>
auto WithComplexReducer(const Formula& formula, Visit visit) {
  using enum Reduction;
  switch (formula.reduction) {
    case kSum:
      return visit(SumReducer<T>(SumGoal::kSum));
    case kMean:
      return visit(SumReducer<T>(SumGoal::kMean));
    case kNorm1:
      return visit(ModulusReducer<T>{.greatest = false});
    case kNorm2:
      return visit(EuclideanNormReducer<T>{});
    case kNormInfinity:
      return visit(ModulusReducer<T>{.greatest = true});
    default:
      std::abort();
  }
}

// Calls `visit` with the reducer of a formula that ResultDtype accepts.
template <typename Visit>
auto WithReducer(const Formula& formula, Visit visit) {
  return WithSummableType(formula.dtype, [&]<typename T>(T) {
    if constexpr (kIsComplex<T>) {
      return WithComplexReducer<T>(formula, visit);
    } else {
      return WithRealReducer<T>(formula, visit);
    }
  });
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_REDUCERS_H_
