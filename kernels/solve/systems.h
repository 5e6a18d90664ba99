#ifndef SOLVENT_KERNELS_SOLVE_SYSTEMS_H_
#define SOLVENT_KERNELS_SOLVE_SYSTEMS_H_

#include <cstdint>

#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {

// A range of a solve's systems, numbered from zero, as a kernel takes it.
template <typename T>
class Systems {
 public:
  // One system's row-major arrays.
  struct Inputs {
    const T* a;
    const T* b;
  };

  Systems(const SolvePlan& plan, UnitRange range, const Operands& operands)
      : a_(operands.inputs[0].as<const T>()),
        b_(operands.inputs[1].as<const T>()),
        x_(operands.outputs[0].as<T>()),
        status_(operands.outputs[1].as<uint8_t>()),
        first_(range.begin),
        count_(range.size()),
        order_(plan.order),
        columns_(plan.columns),
        batch_(plan.batch) {}

  SOLVENT_PORTABLE int64_t count() const { return count_; }
  SOLVENT_PORTABLE int order() const { return order_; }
  SOLVENT_PORTABLE int columns() const { return columns_; }
  // The elements of one a, and of one b or x. The plan keeps both within int.
  SOLVENT_PORTABLE int a_size() const { return order_ * order_; }
  SOLVENT_PORTABLE int x_size() const { return order_ * columns_; }

  SOLVENT_PORTABLE Inputs inputs(int64_t system) const {
    const Broadcast::Pair members = batch_.Locate(first_ + system);
    return {a_ + members.first * a_size(), b_ + members.second * x_size()};
  }
  SOLVENT_PORTABLE T* x(int64_t system) const {
    return x_ + (first_ + system) * x_size();
  }
  SOLVENT_PORTABLE uint8_t& status(int64_t system) const {
    return status_[first_ + system];
  }

 private:
  const T* a_;
  const T* b_;
  T* x_;
  uint8_t* status_;
  int64_t first_;
  int64_t count_;
  int order_;
  int columns_;
  Broadcast batch_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_SYSTEMS_H_
