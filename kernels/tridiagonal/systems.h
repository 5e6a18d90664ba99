// Tridiagonal systems as a kernel takes them.

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_SYSTEMS_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_SYSTEMS_H_

#include <array>
#include <cstdint>

#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/tridiagonal/tridiagonal.h"

namespace solvent::kernels::tridiagonal {

// One equation: three neighbouring entries, and the right-hand side.
template <typename T>
struct alignas(16) Row {
  T lower;
  T diag;
  T upper;
  T rhs;
};

template <typename T>
struct System {
  // The entries beside the diagonal in row `i`. They are zero outside the
  // matrix.
  SOLVENT_PORTABLE T LowerOf(int64_t i) const {
    return 0 < i && i < order ? lower[i - 1] : T{};
  }
  SOLVENT_PORTABLE T UpperOf(int64_t i) const {
    return 0 <= i && i < order - 1 ? upper[i] : T{};
  }

  // Past the end, an equation that sets an unknown of its own to zero.
  SOLVENT_PORTABLE Row<T> RowAt(int64_t i) const {
    return {LowerOf(i), i < order ? diag[i] : T{1}, UpperOf(i),
            i < order ? b[i] : T{}};
  }

  SOLVENT_PORTABLE System Transposed() const {
    return {upper, diag, lower, b, x, order};
  }

  const T* lower;
  const T* diag;
  const T* upper;
  const T* b;
  T* x;
  int64_t order;
};

// A range of an operation's systems, numbered from zero.
template <typename T>
class Systems {
 public:
  Systems(const TridiagonalPlan& plan, UnitRange range,
          const Operands& operands)
      : arrays_{operands.inputs[0].as<const T>(),
                operands.inputs[1].as<const T>(),
                operands.inputs[2].as<const T>(),
                operands.inputs[3].as<const T>(),
                operands.outputs[0].as<T>(),
                plan.order},
        status_(operands.outputs[1].as<uint8_t>()),
        range_(range),
        shares_inputs_(plan.shares_inputs),
        members_(plan.members) {}

  SOLVENT_PORTABLE int64_t count() const { return range_.end - range_.begin; }
  SOLVENT_PORTABLE int64_t order() const { return arrays_.order; }

  SOLVENT_PORTABLE System<T> operator[](int64_t system) const {
    const int64_t unit = range_.begin + system;
    const auto member = [&](int input) {
      return shares_inputs_ ? members_[input].Locate(unit).first : unit;
    };
    const int64_t n = order();
    return {arrays_.lower + member(0) * (n - 1),
            arrays_.diag + member(1) * n,
            arrays_.upper + member(2) * (n - 1),
            arrays_.b + member(3) * n,
            arrays_.x + unit * n,
            n};
  }

  SOLVENT_PORTABLE uint8_t& status(int64_t system) const {
    return status_[range_.begin + system];
  }

 private:
  System<T> arrays_;
  uint8_t* status_;
  UnitRange range_;
  bool shares_inputs_;
  std::array<Broadcast, 4> members_;
};

}  // namespace solvent::kernels::tridiagonal

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_SYSTEMS_H_
