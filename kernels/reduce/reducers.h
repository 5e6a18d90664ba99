// The arithmetic of each reduction, shared by the CPU and the GPU, which differ
// only in how they cut the data into slices.
//
// A reducer has:
//   State                 A partial result; State{} is that of no elements.
//   Fold(slice)           The State of one thread's share of a slice.
//   State::Merge(a, b)    Two partial results as one.
//   Store(state, out, i)  Writes result i.
//
// A slice is a bounded run along the reduced axis, and has:
//   start                 The index along that axis where it begins.
//   first()               The element there; zero if the slice is empty.
//   ForEach(visit)        Calls visit(element, offset from start) for this
//                         thread's share, by increasing offset. Repeatable.

#ifndef SOLVENT_KERNELS_REDUCE_REDUCERS_H_
#define SOLVENT_KERNELS_REDUCE_REDUCERS_H_

#include <algorithm>
#include <cstdlib>

#include "kernels/core/array_spec.h"
#include "kernels/reduce/extremes.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/sums.h"

namespace solvent::kernels {

// Calls `visit` with the plan's reducer.
template <typename Visit>
auto WithReducer(const ReducePlan& plan, Visit visit) {
  return WithFloatType(plan.dtype, [&]<typename T>(T) {
    const auto length = static_cast<double>(plan.length);
    const double freedom = std::max(length - plan.ddof, 0.0);
    switch (plan.reduction) {
      case Reduction::kSum:
        return visit(SumReducer<T, false>{});
      case Reduction::kMean:
        return visit(SumReducer<T, false>{.divisor = length});
      case Reduction::kVar:
        return visit(VarianceReducer<T>{.divisor = freedom});
      case Reduction::kStd:
        return visit(VarianceReducer<T>{.divisor = freedom, .root = true});
      case Reduction::kMin:
        return visit(ExtremeReducer<T>({.greatest = false}));
      case Reduction::kMax:
        return visit(ExtremeReducer<T>({.greatest = true}));
      case Reduction::kArgmin:
        return visit(ExtremeReducer<T>({.index = true}));
      case Reduction::kArgmax:
        return visit(ExtremeReducer<T>({.greatest = true, .index = true}));
      case Reduction::kNorm1:
        return visit(SumReducer<T, true>{});
      case Reduction::kNorm2:
        return visit(EuclideanNormReducer<T>{});
      case Reduction::kNormInfinity:
        return visit(ExtremeReducer<T>({.greatest = true, .magnitude = true}));
    }
    std::abort();
  });
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_REDUCERS_H_
