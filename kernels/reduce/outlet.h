#ifndef SOLVENT_KERNELS_REDUCE_OUTLET_H_
#define SOLVENT_KERNELS_REDUCE_OUTLET_H_

#include <cstdint>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/core/refusal.h"
#include "kernels/core/scalar.h"

namespace solvent::kernels {

// The type of a norm or a variance of T.
template <typename T>
using RealResult = std::conditional_t<std::is_integral_v<T>, double, RealOf<T>>;

// Where a reducer puts one result.
struct Outlet {
  template <typename Result, typename Value>
  SOLVENT_PORTABLE void Put(Value value) const {
    static_cast<Result*>(results)[index] = static_cast<Result>(value);
  }

  // `fits` is whether `value` is the whole of the result.
  SOLVENT_PORTABLE void PutExact(int64_t value, bool fits) const {
    Put<int64_t>(value);
    if (fits) return;
    *refusal = {.kind = Refusal::Kind::kIntegerOverflow, .bound = 64};
  }

  void* results;
  int64_t index;
  int64_t count;  // Of the elements that the result stands for.
  Refusal* refusal;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_OUTLET_H_
