#include "kernels/dense/shapes.h"

#include <optional>

#include "kernels/core/errors.h"

namespace solvent::kernels {
namespace {

double Seconds(DeviceKind kind, Dtype dtype, double elements, double flops) {
  if (IsComplex(dtype)) {
    elements *= 2;
    flops *= 4;
  }
  return kind == DeviceKind::kCpu ? elements * 1e-8 + flops / 2e10
                                  : elements * 1e-11 + flops / 2e12;
}

}  // namespace

absl::Status CheckMatrices(const char* field, const ArraySpec& a) {
  SOLVENT_RETURN_IF_ERROR(CheckInexact(field, a));
  if (a.rank() < 2 || a.shape().back() != a.shape()[a.rank() - 2]) {
    return Error(Reason::kBadShape, field, " has shape ", ShapeText(a.shape()),
                 "; expected square matrices, [..., n, n]");
  }
  return CheckMatrixSize(field, a.shape().back(), a.shape().back());
}

absl::StatusOr<SystemShapes> MatchSystems(const char* a_field,
                                          const ArraySpec& a,
                                          const ArraySpec& b) {
  SOLVENT_RETURN_IF_ERROR(CheckMatrices(a_field, a));
  SOLVENT_RETURN_IF_ERROR(CheckSameDtype("b", b, a_field, a));
  const int64_t order = a.shape().back();
  const int b_core_rank = b.rank() == 1 ? 1 : 2;
  if (b.rank() == 0 || b.shape()[b.rank() - b_core_rank] != order) {
    return Error(Reason::kBadShape, "b has shape ", ShapeText(b.shape()),
                 "; expected [", order, "] or [..., ", order, ", k], since ",
                 a_field, " has shape ", ShapeText(a.shape()));
  }
  // Right-hand sides of no length are no work, however many there are.
  const int64_t columns = order == 0 ? 0 : b.rank() == 1 ? 1 : b.shape().back();
  SOLVENT_RETURN_IF_ERROR(CheckMatrixSize("b", order, columns));

  const ShapeView a_batch = a.shape().first(a.rank() - 2);
  const ShapeView b_batch = b.shape().first(b.rank() - b_core_rank);
  const std::optional<Shape> batch = BroadcastShapes(a_batch, b_batch);
  if (!batch) {
    return Error(Reason::kBadShape, "b has shape ", ShapeText(b.shape()),
                 "; expected leading axes that broadcast with ",
                 ShapeText(a_batch), ", since ", a_field, " has shape ",
                 ShapeText(a.shape()));
  }

  Shape x_shape = *batch;
  x_shape.insert(x_shape.end(), b.shape().end() - b_core_rank, b.shape().end());
  const absl::StatusOr<ArraySpec> x = ArraySpec::Create(a.dtype(), x_shape);
  SOLVENT_RETURN_IF_ERROR(Within("x", x.status()));
  SOLVENT_ASSIGN_OR_RETURN(const ArraySpec status,
                           ArraySpec::Create(Dtype::kUint8, *batch));
  return SystemShapes{.outputs = {*x, status},
                      .units = status.elements(),
                      .dtype = a.dtype(),
                      .order = static_cast<int>(order),
                      .columns = static_cast<int>(columns),
                      .batch = Broadcast(a_batch, b_batch),
                      .matrices = ElementCount(a_batch),
                      .shares_b = ElementCount(b_batch) != status.elements()};
}

double SecondsToFactor(DeviceKind kind, Dtype dtype, double order) {
  const double n = order + 1;
  return Seconds(kind, dtype, n * n, 2 * n * n * n / 3);
}

double SecondsToSubstitute(DeviceKind kind, Dtype dtype, double order,
                           double columns) {
  const double n = order + 1;
  return Seconds(kind, dtype, n * columns + 1, 2 * n * n * columns);
}

}  // namespace solvent::kernels
