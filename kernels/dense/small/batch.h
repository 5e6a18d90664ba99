// The systems that one launch of a small solver takes. Uniform and ragged
// batches share the kernels, which are slow to compile.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_BATCH_H_
#define SOLVENT_KERNELS_DENSE_SMALL_BATCH_H_

#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/dense/members.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

template <typename T>
class SmallBatch {
 public:
  explicit SmallBatch(const Systems<T>& systems)
      : systems_(systems),
        most_(systems.count()),
        max_order_(systems.order()),
        columns_(systems.columns()),
        contiguous_(systems.contiguous()) {}

  // Only the device knows the list, which has at most `most` members.
  SmallBatch(const Members<T>& members, MemberList list, int64_t most,
             int max_order)
      : members_(members),
        list_(list),
        most_(most),
        max_order_(max_order),
        columns_(members.columns()) {}

  SOLVENT_PORTABLE bool ragged() const { return list_.members != nullptr; }
  int64_t most() const { return most_; }
  // Whether it is contiguous, and each system has that order.
  SOLVENT_PORTABLE bool IsPacked(int order) const {
    return contiguous_ && max_order_ == order;
  }
  int max_order() const { return max_order_; }
  SOLVENT_PORTABLE int columns() const { return columns_; }

  // These two are for the device.
  SOLVENT_PORTABLE int64_t count() const {
    return ragged() ? *list_.count : most_;
  }
  SOLVENT_PORTABLE System<T> operator[](int64_t index) const {
    return ragged() ? members_[list_.members[index]] : systems_[index];
  }

 private:
  union {
    Systems<T> systems_;
    Members<T> members_;
  };
  MemberList list_ = {};
  int64_t most_;
  int max_order_;
  int columns_;
  bool contiguous_ = false;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_BATCH_H_
