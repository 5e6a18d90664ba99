#include <optional>

#include "kernels/core/errors.h"
#include "kernels/solve/scratch.h"
#include "kernels/solve/solve.h"
#include "kernels/solve/tuning.h"

namespace solvent::kernels {
namespace {

absl::Status CheckDtypes(const ArraySpec& a, const ArraySpec& b) {
  SOLVENT_RETURN_IF_ERROR(CheckFloating("a", a));
  if (b.dtype() == a.dtype()) return absl::OkStatus();
  return Error(Reason::kBadDtype, "b has dtype ", NameOf(b.dtype()),
               "; expected ", NameOf(a.dtype()), ", as a has");
}

template <typename T>
int64_t ScratchBytes(const SolvePlan& plan, DeviceKind kind) {
  Carver carver;
  if (kind == DeviceKind::kCpu) {
    [[maybe_unused]] const ScaledCopies<T> layout(plan, 1, carver);
  } else if (plan.order <= kMaxSmallOrder) {
    SharedFindings(plan, carver);
  } else {
    [[maybe_unused]] const LibraryScratch<T> layout(plan, carver);
  }
  return carver.bytes();
}

}  // namespace

absl::StatusOr<SolvePlan> PlanSolve(const ArraySpec& a, const ArraySpec& b) {
  SOLVENT_RETURN_IF_ERROR(CheckDtypes(a, b));
  if (a.rank() < 2 || a.shape().back() != a.shape()[a.rank() - 2]) {
    return Error(Reason::kBadShape, "a has shape ", ShapeText(a.shape()),
                 "; expected square matrices, [..., n, n]");
  }
  const int64_t order = a.shape().back();
  const int b_core_rank = b.rank() == 1 ? 1 : 2;
  if (b.rank() == 0 || b.shape()[b.rank() - b_core_rank] != order) {
    return Error(Reason::kBadShape, "b has shape ", ShapeText(b.shape()),
                 "; expected [", order, "] or [..., ", order,
                 ", k], since a has shape ", ShapeText(a.shape()));
  }
  // Right-hand sides of no length are no work, however many there are.
  const int64_t columns = order == 0 ? 0 : b.rank() == 1 ? 1 : b.shape().back();
  SOLVENT_RETURN_IF_ERROR(CheckMatrixSize("a", order, order));
  SOLVENT_RETURN_IF_ERROR(CheckMatrixSize("b", order, columns));

  const ShapeView a_batch = a.shape().first(a.rank() - 2);
  const ShapeView b_batch = b.shape().first(b.rank() - b_core_rank);
  const std::optional<Shape> batch = BroadcastShapes(a_batch, b_batch);
  if (!batch) {
    return Error(Reason::kBadShape, "b has shape ", ShapeText(b.shape()),
                 "; expected leading axes that broadcast with ",
                 ShapeText(a_batch), ", since a has shape ",
                 ShapeText(a.shape()));
  }

  Shape x_shape = *batch;
  x_shape.insert(x_shape.end(), b.shape().end() - b_core_rank, b.shape().end());
  const absl::StatusOr<ArraySpec> x = ArraySpec::Create(a.dtype(), x_shape);
  SOLVENT_RETURN_IF_ERROR(Within("x", x.status()));
  SOLVENT_ASSIGN_OR_RETURN(const ArraySpec status,
                           ArraySpec::Create(Dtype::kUint8, *batch));
  return SolvePlan{
      .outputs = {*x, status},
      .units = status.elements(),
      .dtype = a.dtype(),
      .order = static_cast<int>(order),
      .columns = static_cast<int>(columns),
      .batch = Broadcast(a_batch, b_batch),
      .shares_inputs = ElementCount(a_batch) != status.elements() ||
                       ElementCount(b_batch) != status.elements()};
}

Cost CostOf(const SolvePlan& plan, DeviceKind kind) {
  const double n = plan.order + 1;
  const double elements = n * (n + plan.columns);
  const double flops = 2 * n * n * (n / 3 + plan.columns);
  return {.scratch_bytes = WithFloatType(
              plan.dtype,
              [&]<typename T>(T) { return ScratchBytes<T>(plan, kind); }),
          .seconds_per_unit = kind == DeviceKind::kCpu
                                  ? elements * 1e-8 + flops / 2e10
                                  : elements * 1e-11 + flops / 2e12};
}

// A library's arithmetic may depend on the size of the batch.
std::string StackKeyOf(const SolvePlan& plan) {
  if (plan.order > kMaxSmallOrder || plan.shares_inputs) return "";
  return absl::StrCat("solve ", SizeOf(plan.dtype), " ", plan.order, " ",
                      plan.columns);
}

SolvePlan Stacked(const SolvePlan& plan, int64_t units) {
  const auto batch_of = [&](int64_t columns) {
    return ArraySpec::Create(plan.dtype, {units, plan.order, columns}).value();
  };
  return PlanSolve(batch_of(plan.order), batch_of(plan.columns)).value();
}

}  // namespace solvent::kernels
