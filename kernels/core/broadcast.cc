#include "kernels/core/broadcast.h"

#include <algorithm>

namespace solvent::kernels {
namespace {

// Shapes line up at their last axes, and a missing axis has length 1.
int64_t LengthFromEnd(ShapeView shape, size_t i) {
  return i < shape.size() ? shape[shape.size() - 1 - i] : 1;
}

}  // namespace

std::optional<Shape> BroadcastShapes(ShapeView first, ShapeView second) {
  Shape shape(std::max(first.size(), second.size()));
  for (size_t i = 0; i < shape.size(); ++i) {
    const int64_t a = LengthFromEnd(first, i);
    const int64_t b = LengthFromEnd(second, i);
    if (a != b && a != 1 && b != 1) return std::nullopt;
    shape[shape.size() - 1 - i] = a == 1 ? b : a;
  }
  return shape;
}

Broadcast::Broadcast(ShapeView first, ShapeView second) {
  Pair dense{1, 1};
  for (size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    const int64_t a = LengthFromEnd(first, i);
    const int64_t b = LengthFromEnd(second, i);
    const Axis axis{a == 1 ? b : a,
                    {a == 1 ? 0 : dense.first, b == 1 ? 0 : dense.second}};
    dense = {dense.first * a, dense.second * b};
    if (axis.length == 1) continue;

    Axis* inner = rank_ > 0 ? &axes_[rank_ - 1] : nullptr;
    if (inner != nullptr &&
        axis.stride.first == inner->stride.first * inner->length &&
        axis.stride.second == inner->stride.second * inner->length) {
      inner->length *= axis.length;
    } else {
      axes_[rank_++] = axis;
    }
  }
}

}  // namespace solvent::kernels
