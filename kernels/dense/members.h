// Square systems of different orders, laid end to end, as kernels take them.

#ifndef SOLVENT_KERNELS_DENSE_MEMBERS_H_
#define SOLVENT_KERNELS_DENSE_MEMBERS_H_

#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

// A range of the systems, numbered from zero.
template <typename T>
class Members {
 public:
  // The inputs are a, b, and the offsets of each member in b and in a.
  Members(UnitRange range, int columns, const Operands& operands)
      : a_(operands.inputs[0].as<const T>()),
        b_(operands.inputs[1].as<const T>()),
        offsets_(operands.inputs[2].as<const int64_t>() + range.begin),
        starts_(operands.inputs[3].as<const int64_t>() + range.begin),
        x_(operands.outputs[0].as<T>()),
        status_(operands.outputs[1].as<uint8_t>() + range.begin),
        columns_(columns) {}

  int columns() const { return columns_; }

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

// Some of them, in device memory.
struct MemberList {
  const int* members;
  const int* count;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_MEMBERS_H_
