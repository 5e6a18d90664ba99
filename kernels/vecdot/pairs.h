// The pairs of vectors that a plan multiplies, as a source of lines
// (kernels/reduce/sources.h), and their layout.

#ifndef SOLVENT_KERNELS_VECDOT_PAIRS_H_
#define SOLVENT_KERNELS_VECDOT_PAIRS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/broadcast.h"
#include "kernels/core/portable.h"
#include "kernels/reduce/partition.h"
#include "kernels/vecdot/products.h"
#include "kernels/vecdot/vecdot.h"

namespace solvent::kernels {

template <typename T>
class PairSource {
  struct Strided {
    const T* data;
    int64_t stride;
  };

 public:
  struct Line {
    SOLVENT_PORTABLE Factors<T> operator[](int64_t i) const {
      return {x.data[i * x.stride], y.data[i * y.stride]};
    }

    Strided x;
    Strided y;
  };

  PairSource(const VecdotPlan& plan, const Operands& operands)
      : x_{operands.inputs[0].as<const T>(), plan.x_stride},
        y_{operands.inputs[1].as<const T>(), plan.y_stride},
        length_(plan.length),
        batches_(plan.batches) {}

  SOLVENT_PORTABLE Line LineOf(int64_t unit) const {
    const Broadcast::Pair members = batches_.Locate(unit);
    return {VectorOf(x_, members.first), VectorOf(y_, members.second)};
  }

 private:
  SOLVENT_PORTABLE Strided VectorOf(Strided array, int64_t member) const {
    const int64_t column = array.stride == 1 ? 0 : member % array.stride;
    return {array.data + (member - column) * length_ + column, array.stride};
  }

  Strided x_;
  Strided y_;
  int64_t length_;
  Broadcast batches_;
};

inline Layout LayoutOf(const VecdotPlan& plan) {
  const int64_t stride = std::max(plan.x_stride, plan.y_stride);
  return {.length = plan.length,
          .run = stride == 1 ? plan.length : 1,
          .neighbours = stride,
          .element_bytes = 2 * SizeOf(plan.dtype)};
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_VECDOT_PAIRS_H_
