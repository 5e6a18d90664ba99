// The rows of a top-k as a kernel takes them.
//
// Every element has a key, an unsigned integer of its own width that is less
// for a better element. Code thus exists for two widths, not for four dtypes
// and two directions. By key and then by index the order is total, so every
// method gives the same result.

#ifndef SOLVENT_KERNELS_TOPK_ROWS_H_
#define SOLVENT_KERNELS_TOPK_ROWS_H_

#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/topk/topk.h"

namespace solvent::kernels::topk {

// Calls `visit` with a value of the plan's type of key.
template <typename Visit>
auto WithKeyType(const TopkPlan& plan, Visit visit) {
  return SizeOf(plan.dtype) == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

// An element that may be among the best of its row.
struct alignas(16) Candidate {
  uint64_t key;
  uint64_t place;  // Its index, under its row's number where rows are mixed.
};

template <typename Key>
class Row {
 public:
  static constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  static constexpr Key kWorst = ~Key{0};

  Row(const TopkPlan& plan, const Operands& operands)
      : x_(operands.inputs[0].as<const Key>()),
        values_(operands.outputs[0].as<Key>()),
        indices_(operands.outputs[1].as<int64_t>()),
        stride_(plan.stride),
        flip_(plan.smallest ? kSign : ~kSign),
        floating_(IsFloating(plan.dtype)) {}

  // The element's bits.
  SOLVENT_PORTABLE Key Load(int64_t index) const { return x_[index * stride_]; }

  SOLVENT_PORTABLE Key KeyOf(Key bits) const {
    if (!floating_) return bits ^ flip_;
    const Key magnitude = bits & ~kSign;
    // In two's complement, which has only one zero.
    const Key number = bits == magnitude ? magnitude : -magnitude;
    return magnitude > kInfinity ? kWorst : number ^ flip_;
  }

  SOLVENT_PORTABLE Key KeyAt(int64_t index) const { return KeyOf(Load(index)); }

  // Makes the element at `index` the row's result number `rank`.
  SOLVENT_PORTABLE void Emit(int64_t rank, int64_t index) const {
    values_[rank * stride_] = Load(index);
    indices_[rank * stride_] = index;
  }

  // Row `unit` of the arrays whose first row this is.
  SOLVENT_PORTABLE Row Later(int64_t unit, int64_t length, int64_t k) const {
    const int64_t outer = stride_ == 1 ? unit : unit / stride_;
    const int64_t inner = unit - outer * stride_;
    Row row = *this;
    row.x_ += outer * length * stride_ + inner;
    row.values_ += outer * k * stride_ + inner;
    row.indices_ += outer * k * stride_ + inner;
    return row;
  }

 private:
  static constexpr Key kInfinity =
      sizeof(Key) == 4 ? 0x7f800000 : 0x7ff0000000000000;

  const Key* x_;
  Key* values_;
  int64_t* indices_;
  int64_t stride_;
  Key flip_;
  bool floating_;
};

// A range of rows, numbered from zero.
template <typename Key>
class Rows {
 public:
  Rows(const TopkPlan& plan, UnitRange range, const Operands& operands)
      : origin_(plan, operands),
        first_(range.begin),
        count_(range.size()),
        length_(plan.length),
        k_(plan.k) {}

  SOLVENT_PORTABLE int64_t count() const { return count_; }
  SOLVENT_PORTABLE int64_t length() const { return length_; }
  SOLVENT_PORTABLE int64_t k() const { return k_; }

  SOLVENT_PORTABLE Row<Key> operator[](int64_t row) const {
    return origin_.Later(first_ + row, length_, k_);
  }

 private:
  Row<Key> origin_;
  int64_t first_;
  int64_t count_;
  int64_t length_;
  int64_t k_;
};

}  // namespace solvent::kernels::topk

#endif  // SOLVENT_KERNELS_TOPK_ROWS_H_
