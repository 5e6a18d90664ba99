#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/core/errors.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reducers.h"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {
namespace {

bool GivesIndex(Reduction reduction) {
  return reduction == Reduction::kArgmin || reduction == Reduction::kArgmax;
}

bool NeedsAnElement(Reduction reduction) {
  return reduction == Reduction::kMin || reduction == Reduction::kMax ||
         GivesIndex(reduction);
}

absl::Status CheckDdof(const ReduceOptions& options) {
  if (!std::isfinite(options.ddof)) {
    return Error(Reason::kBadOption, "ddof is ", options.ddof,
                 "; expected a finite number");
  }
  if (options.ddof != 0 && options.reduction != Reduction::kVar &&
      options.reduction != Reduction::kStd) {
    return Error(Reason::kBadOption, "ddof is ", options.ddof,
                 "; expected 0, since only var and std take it");
  }
  return absl::OkStatus();
}

// The axes [begin, end) are reduced.
struct AxisRun {
  int begin;
  int end;
};

absl::StatusOr<AxisRun> ReducedAxes(const ArraySpec& x,
                                    std::optional<int64_t> axis) {
  if (!axis) return AxisRun{0, x.rank()};
  if (*axis < -x.rank() || *axis >= x.rank()) {
    return Error(Reason::kBadOption, "axis ", *axis,
                 " is out of range for x of shape ", ShapeText(x.shape()),
                 x.rank() == 0 ? "; expected no axis"
                               : absl::StrCat("; expected ", -x.rank(), " to ",
                                              x.rank() - 1));
  }
  const auto begin = static_cast<int>(*axis < 0 ? *axis + x.rank() : *axis);
  return AxisRun{begin, begin + 1};
}

// Every level of partial results but the last, which is the output.
template <typename State>
int64_t PartialBytes(const ReducePlan& plan) {
  Carver carver;
  for (Partition level = PartitionElements(plan); level.slices > 1;
       level = PartitionPartials(level.slices)) {
    carver.Take<State>(plan.units * level.slices);
  }
  return carver.bytes();
}

}  // namespace

absl::StatusOr<ReducePlan> PlanReduce(const ArraySpec& x,
                                      const ReduceOptions& options) {
  SOLVENT_RETURN_IF_ERROR(CheckFloating("x", x));
  SOLVENT_RETURN_IF_ERROR(CheckDdof(options));
  SOLVENT_ASSIGN_OR_RETURN(const AxisRun axes, ReducedAxes(x, options.axis));

  const ShapeView shape = x.shape();
  const int64_t length =
      ElementCount(shape.subspan(axes.begin, axes.end - axes.begin));
  if (length == 0 && NeedsAnElement(options.reduction)) {
    return Error(Reason::kBadShape, "x has shape ", ShapeText(shape),
                 ", which is empty along the reduced axis; min, max and their "
                 "indices need at least one element");
  }

  Shape result_shape(shape.begin(), shape.begin() + axes.begin);
  if (options.keepdims) result_shape.resize(axes.end, 1);
  result_shape.insert(result_shape.end(), shape.begin() + axes.end,
                      shape.end());
  const absl::StatusOr<ArraySpec> result = ArraySpec::Create(
      GivesIndex(options.reduction) ? Dtype::kInt64 : x.dtype(), result_shape);
  SOLVENT_RETURN_IF_ERROR(Within("result", result.status()));

  return ReducePlan{
      .outputs = {*result},
      .units = result->elements(),
      .dtype = x.dtype(),
      .reduction = options.reduction,
      .ddof = options.ddof,
      .length = length,
      .stride = std::max<int64_t>(ElementCount(shape.subspan(axes.end)), 1)};
}

Cost CostOf(const ReducePlan& plan, DeviceKind kind) {
  const auto elements = static_cast<double>(plan.length + 4);
  if (kind == DeviceKind::kCpu) return {.seconds_per_unit = elements * 4e-9};
  return {.scratch_bytes =
              WithReducer(plan,
                          [&]<typename Reducer>(const Reducer&) {
                            return PartialBytes<typename Reducer::State>(plan);
                          }),
          .seconds_per_unit = elements * 5e-12};
}

std::string StackKeyOf(const ReducePlan& plan) {
  return absl::StrCat("reduce ", SizeOf(plan.dtype), " ",
                      static_cast<int>(plan.reduction), " ", plan.length, " ",
                      plan.stride, " ", std::bit_cast<uint64_t>(plan.ddof));
}

ReducePlan Stacked(ReducePlan plan, int64_t units) {
  plan.units = units;
  plan.outputs[0] = ArraySpec::Create(plan.outputs[0].dtype(), {units}).value();
  return plan;
}

}  // namespace solvent::kernels
