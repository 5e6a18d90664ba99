// The check of a ragged batch's offsets.

#ifndef SOLVENT_KERNELS_RAGGED_OFFSETS_H_
#define SOLVENT_KERNELS_RAGGED_OFFSETS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/refusal.h"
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

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_RAGGED_OFFSETS_H_
