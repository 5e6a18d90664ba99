#include <cmath>

#include "kernels/core/errors.h"
#include "kernels/topk/method.h"
#include "kernels/topk/topk.h"

namespace solvent::kernels {

absl::StatusOr<TopkPlan> PlanTopk(const ArraySpec& x,
                                  const TopkOptions& options) {
  if (IsComplex(x.dtype()) || x.dtype() == Dtype::kUint8) {
    return Error(Reason::kBadDtype, "x has dtype ", NameOf(x.dtype()),
                 "; expected float32, float64, int32 or int64");
  }
  if (x.rank() == 0) {
    return Error(Reason::kBadShape,
                 "x has shape []; expected at least one axis");
  }
  if (options.axis < -x.rank() || options.axis >= x.rank()) {
    return Error(Reason::kBadOption, "axis ", options.axis,
                 " is out of range for x of shape ", ShapeText(x.shape()),
                 "; expected ", -x.rank(), " to ", x.rank() - 1);
  }
  const int64_t axis = options.axis + (options.axis < 0 ? x.rank() : 0);
  const int64_t length = x.shape()[axis];
  if (options.k < 0 || options.k > length) {
    return Error(Reason::kBadOption, "k is ", options.k, "; expected 0 to ",
                 length, ", the length of axis ", options.axis,
                 " in x of shape ", ShapeText(x.shape()));
  }

  Shape shape(x.shape().begin(), x.shape().end());
  shape[axis] = options.k;
  SOLVENT_ASSIGN_OR_RETURN(const ArraySpec values,
                           ArraySpec::Create(x.dtype(), shape));
  const absl::StatusOr<ArraySpec> indices =
      ArraySpec::Create(Dtype::kInt64, shape);
  SOLVENT_RETURN_IF_ERROR(Within("indices", indices.status()));
  return TopkPlan{.outputs = {values, *indices},
                  .units = options.k == 0 ? 0 : values.elements() / options.k,
                  .dtype = x.dtype(),
                  .k = options.k,
                  .smallest = options.smallest,
                  .length = length,
                  .stride = ElementCount(x.shape().subspan(axis + 1))};
}

Cost CostOf(const TopkPlan& plan, DeviceKind kind) {
  const auto reads = static_cast<double>(plan.length + 16);
  const double comparisons = plan.k * std::log2(plan.k + 2);
  Carver carver;
  if (plan.units > 0 && kind == DeviceKind::kCpu) {
    carver.Take<topk::Candidate>(topk::CpuCapacity(plan));
  } else if (plan.units > 0) {
    [[maybe_unused]] const topk::GpuMethod layout(plan, carver);
  }
  return {.scratch_bytes = carver.bytes(),
          .seconds_per_unit = kind == DeviceKind::kCpu
                                  ? reads * 3e-9 + comparisons * 1e-8
                                  : reads * 1e-11 + comparisons * 1e-11};
}

std::string StackKeyOf(const TopkPlan& plan) {
  return absl::StrCat("topk ", NameOf(plan.dtype), " ", plan.k, " ",
                      plan.smallest, " ", plan.length, " ", plan.stride);
}

TopkPlan Stacked(TopkPlan plan, int64_t units) {
  plan.units = units;
  for (ArraySpec& output : plan.outputs) {
    output = ArraySpec::Create(output.dtype(), {units * plan.k}).value();
  }
  return plan;
}

}  // namespace solvent::kernels
