// A ragged batch's offsets and systems, as kernels take them.

#ifndef SOLVENT_KERNELS_RAGGED_MEMBERS_H_
#define SOLVENT_KERNELS_RAGGED_MEMBERS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/refusal.h"
#include "kernels/dense/systems.h"
#include "kernels/ragged/ragged.h"

namespace solvent::kernels {

// Offsets that have yet to be checked.
class RaggedOffsets {
 public:
  RaggedOffsets(const RaggedStartsPlan& plan, const Operands& operands)
      : offsets_(operands.inputs[0].as<const int64_t>()),
        systems_(plan.systems),
        elements_(plan.elements),
        rows_(plan.rows),
        columns_(plan.columns) {}

  SOLVENT_PORTABLE int64_t systems() const { return systems_; }

  // What is wrong with entry i, supposing those before it are right.
  SOLVENT_PORTABLE Refusal Inspect(int64_t i) const {
    using enum Refusal::Kind;
    const int64_t offset = offsets_[i];
    if (offset < 0 || offset > rows_)
      return {kOffsetOutOfRange, i, offset, rows_};
    const int64_t previous = i > 0 ? std::max<int64_t>(offsets_[i - 1], 0) : 0;
    if (offset < previous) return {kOffsetDecreases, i, offset, previous};
    if (i == 0 && offset != 0) return {kOffsetIsNot, i, offset, 0};
    if (i == systems_ && offset != rows_)
      return {kOffsetIsNot, i, offset, rows_};
    const int64_t order = offset - previous;
    if (order > kMaxMatrixElements ||
        order * std::max<int64_t>(order, columns_) > kMaxMatrixElements) {
      return {kMatrixTooLarge, i - 1, order};
    }
    return {};
  }

  // The elements of the matrix that ends at entry i, which passed.
  SOLVENT_PORTABLE int64_t MatrixBefore(int64_t i) const {
    const int64_t order =
        i > 0 ? offsets_[i] - std::max<int64_t>(offsets_[i - 1], 0) : 0;
    return order * order;
  }

  SOLVENT_PORTABLE Refusal InspectTotal(int64_t elements) const {
    if (elements == elements_) return {};
    return {Refusal::Kind::kMatricesDoNotFit, 0, elements, elements_};
  }

 private:
  const int64_t* offsets_;
  int64_t systems_;
  int64_t elements_;
  int64_t rows_;
  int columns_;
};

// A range of the systems, numbered from zero.
template <typename T>
class Members {
 public:
  Members(const RaggedPlan& plan, UnitRange range, const Operands& operands)
      : a_(operands.inputs[0].as<const T>()),
        b_(operands.inputs[1].as<const T>()),
        offsets_(operands.inputs[2].as<const int64_t>() + range.begin),
        starts_(operands.inputs[3].as<const int64_t>() + range.begin),
        x_(operands.outputs[0].as<T>()),
        status_(operands.outputs[1].as<uint8_t>() + range.begin),
        columns_(plan.columns) {}

  // Where a member's matrix begins in a, and its rows in b.
  SOLVENT_PORTABLE int64_t start(int64_t member) const {
    return starts_[member];
  }
  SOLVENT_PORTABLE int64_t offset(int64_t member) const {
    return offsets_[member];
  }

  SOLVENT_PORTABLE System<T> operator[](int64_t member) const {
    const int64_t row = offset(member);
    return {a_ + start(member),
            b_ + row * columns_,
            x_ + row * columns_,
            status_ + member,
            static_cast<int>(offset(member + 1) - row),
            columns_};
  }

 private:
  const T* a_;
  const T* b_;
  const int64_t* offsets_;
  const int64_t* starts_;
  T* x_;
  uint8_t* status_;
  int columns_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_RAGGED_MEMBERS_H_
