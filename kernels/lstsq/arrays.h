// The two operations' arrays, as kernels take them.

#ifndef SOLVENT_KERNELS_LSTSQ_ARRAYS_H_
#define SOLVENT_KERNELS_LSTSQ_ARRAYS_H_

#include <cstdint>
#include <type_traits>

#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"
#include "kernels/core/status.h"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/lstsq.h"

namespace solvent::kernels::lstsq {

// Evenly spaced elements of a, b or x, seen in the working type.
template <typename W>
class Elements {
 public:
  Elements(const Form& form, DeviceSpan array)
      : data_(array.data), single_(form.single) {}

  SOLVENT_PORTABLE Elements From(int64_t first, int64_t stride = 1) const {
    Elements part = *this;
    part.first_ = first;
    part.stride_ = stride;
    return part;
  }

  SOLVENT_PORTABLE W Read(int64_t i) const {
    return single_ ? Convert<W>(At<Single>(i)) : At<W>(i);
  }

  SOLVENT_PORTABLE Findings Write(int64_t i, W value) const {
    if (single_) {
      const Single rounded = Convert<Single>(value);
      At<Single>(i) = rounded;
      return InspectResult(rounded);
    }
    At<W>(i) = value;
    return InspectResult(value);
  }

 private:
  using Single = std::conditional_t<kIsComplex<W>, Complex<float>, float>;

  template <typename T>
  SOLVENT_PORTABLE T& At(int64_t i) const {
    return static_cast<T*>(data_)[first_ + i * stride_];
  }

  void* data_;
  bool single_;
  int64_t first_ = 0;
  int64_t stride_ = 1;
};

// A range of matrices to factor, numbered from zero.
template <typename W>
class Matrices {
 public:
  Matrices(const FactorPlan& plan, UnitRange range, const Operands& operands)
      : form_(plan.form),
        a_(form_, operands.inputs[0]),
        factors_(operands.outputs[0].as<W>()),
        first_(range.begin),
        count_(range.size()) {}

  SOLVENT_PORTABLE const Form& form() const { return form_; }
  SOLVENT_PORTABLE int64_t count() const { return count_; }

  SOLVENT_PORTABLE Elements<W> a(int64_t matrix) const {
    return a_.From((first_ + matrix) * form_.elements());
  }
  SOLVENT_PORTABLE W* home(int64_t matrix) const {
    return factors_ + (first_ + matrix) * form_.factors_size();
  }

 private:
  Form form_;
  Elements<W> a_;
  W* factors_;
  int64_t first_;
  int64_t count_;
};

// One right-hand side of one system.
template <typename W>
struct Side {
  int64_t system;
  Factors<W> factors;
  Elements<W> b;
  Elements<W> x;
};

struct LoadedSide {
  Findings findings = 0;  // The matrix's too.
  int shift = 0;          // The power of two that scaled b.
};

// A range of systems, and all their right-hand sides, each numbered from zero.
template <typename W>
class Systems {
 public:
  Systems(const SolvePlan& plan, UnitRange range, const Operands& operands)
      : form_(plan.form),
        factors_(operands.inputs[0].as<W>()),
        b_(form_, operands.inputs[1]),
        x_(form_, operands.outputs[0]),
        status_(operands.outputs[1].as<uint8_t>()),
        first_(range.begin),
        count_(range.size()),
        sides_(plan.sides),
        batch_(plan.batch) {}

  SOLVENT_PORTABLE const Form& form() const { return form_; }
  SOLVENT_PORTABLE int64_t count() const { return count_; }
  SOLVENT_PORTABLE int64_t sides() const { return sides_; }  // Of each.
  SOLVENT_PORTABLE int64_t all_sides() const { return count_ * sides_; }
  SOLVENT_PORTABLE int64_t x_size() const { return form_.x_length() * sides_; }

  SOLVENT_PORTABLE Side<W> side(int64_t index) const {
    const int64_t system = index / sides_;
    const int64_t column = index - system * sides_;
    const Broadcast::Pair members = batch_.Locate(first_ + system);
    return {
        system, FactorsOf(members.first),
        b_.From(members.second * form_.b_length() * sides_ + column, sides_),
        x_.From((first_ + system) * x_size() + column, sides_)};
  }

  // Gives a system its status and, if it failed, NaNs. `of_sides` is what its
  // right-hand sides found. Each of `parts` callers does its own `part` of x.
  SOLVENT_PORTABLE void Conclude(int64_t system, Findings of_sides,
                                 int64_t part = 0, int64_t parts = 1) const {
    const int64_t unit = first_ + system;
    const Findings findings =
        of_sides | *FactorsOf(batch_.Locate(unit).first).findings;
    if (part == 0) status_[unit] = StatusByte(findings);
    if (!Failed(findings)) return;
    for (int64_t i = part; i < x_size(); i += parts) {
      x_.Write(unit * x_size() + i, NotANumber<W>());
    }
  }

 private:
  SOLVENT_PORTABLE Factors<W> FactorsOf(int64_t matrix) const {
    return {form_, factors_ + matrix * form_.factors_size()};
  }

  Form form_;
  W* factors_;
  Elements<W> b_;
  Elements<W> x_;
  uint8_t* status_;
  int64_t first_;
  int64_t count_;
  int64_t sides_;
  Broadcast batch_;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_ARRAYS_H_
