// Square systems, as kernels take them.

#ifndef SOLVENT_KERNELS_DENSE_SYSTEMS_H_
#define SOLVENT_KERNELS_DENSE_SYSTEMS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/dense/shapes.h"

namespace solvent::kernels {

// One system's row-major arrays. The plan keeps each one's size within int.
template <typename T>
struct System {
  const T* a;
  const T* b;
  T* x;
  uint8_t* status;
  int order;
  int columns;
};

// A range of a batch's systems, numbered from zero.
template <typename T>
class Systems {
 public:
  // `outputs` starts with x and status. `a` may be the matrices' factors.
  Systems(const SystemShapes& shapes, UnitRange range, DeviceSpan a,
          DeviceSpan b, absl::Span<const DeviceSpan> outputs)
      : a_(a.as<const T>()),
        b_(b.as<const T>()),
        x_(outputs[0].as<T>()),
        status_(outputs[1].as<uint8_t>()),
        first_(range.begin),
        count_(range.size()),
        order_(shapes.order),
        columns_(shapes.columns),
        batch_(shapes.batch),
        contiguous_(shapes.matrices == shapes.units && !shapes.shares_b) {}

  // At most `count` of them, from `begin` on.
  Systems Part(int64_t begin, int64_t count) const {
    Systems part = *this;
    part.first_ += begin;
    part.count_ = std::min(count, count_ - begin);
    return part;
  }

  SOLVENT_PORTABLE int64_t count() const { return count_; }
  SOLVENT_PORTABLE int order() const { return order_; }
  SOLVENT_PORTABLE int columns() const { return columns_; }
  // Whether each has its own a and b, which follow those of the one before.
  SOLVENT_PORTABLE bool contiguous() const { return contiguous_; }
  SOLVENT_PORTABLE int x_size() const { return order_ * columns_; }

  SOLVENT_PORTABLE System<T> operator[](int64_t system) const {
    const int64_t index = first_ + system;
    const Broadcast::Pair members = Locate(index);
    return {a_ + members.first * (order_ * order_),
            b_ + members.second * x_size(),
            x_ + index * x_size(),
            status_ + index,
            order_,
            columns_};
  }
  // The index of its matrix, in the whole batch.
  SOLVENT_PORTABLE int64_t matrix(int64_t system) const {
    return Locate(first_ + system).first;
  }

 private:
  SOLVENT_PORTABLE Broadcast::Pair Locate(int64_t index) const {
    return contiguous_ ? Broadcast::Pair{index, index} : batch_.Locate(index);
  }

  const T* a_;
  const T* b_;
  T* x_;
  uint8_t* status_;
  int64_t first_;
  int64_t count_;
  int order_;
  int columns_;
  Broadcast batch_;
  bool contiguous_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SYSTEMS_H_
