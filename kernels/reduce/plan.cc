#include <bit>
#include <bitset>

#include <absl/strings/str_join.h>

#include "kernels/core/errors.h"
#include "kernels/reduce/partition.h"
#include "kernels/reduce/reduce.h"

namespace solvent::kernels {
namespace {

using AxisSet = std::bitset<kMaxRank>;

absl::StatusOr<AxisSet> ReducedAxes(const ArraySpec& x,
                                    const std::optional<Shape>& axes) {
  AxisSet reduced;
  if (!axes) return reduced.set();
  for (const int64_t axis : *axes) {
    SOLVENT_ASSIGN_OR_RETURN(const int found, FindAxis("x", x, axis));
    if (reduced[found]) {
      return Error(Reason::kBadOption, "axes names axis ", found,
                   " twice; expected each at most once");
    }
    reduced.set(found);
  }
  return reduced;
}

// See ReducePlan::runs. Only the first can be 1.
Shape RunsOf(const ArraySpec& x, AxisSet reduced) {
  Shape runs = {1};
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    if (x.shape()[axis] == 1) continue;
    if (reduced[axis] != (runs.size() % 2 == 1)) runs.push_back(1);
    runs.back() *= x.shape()[axis];
  }
  if (runs.size() % 2 == 0) runs.pop_back();
  return runs;
}

void MapRuns(ReducePlan& plan) {
  int64_t stride = 1;
  for (size_t i = 0; i < plan.runs.size(); ++i) {
    (i % 2 == 0 ? plan.reduced : plan.kept).AddOuterAxis(plan.runs[i], stride);
    stride *= plan.runs[i];
  }
  // The batch, of any length: stacking only makes it longer.
  plan.kept.AddOuterAxis(1, stride);
}

bool MayOverflow(const ReducePlan& plan) {
  const Formula& formula = plan.formula;
  return formula.reduction == Reduction::kSum && IsInteger(formula.dtype) &&
         plan.length > int64_t{1} << (64 - 8 * SizeOf(formula.dtype));
}

}  // namespace

absl::StatusOr<int> FindAxis(const char* field, const ArraySpec& array,
                             int64_t axis) {
  const int rank = array.rank();
  if (-rank <= axis && axis < rank) {
    return static_cast<int>(axis < 0 ? axis + rank : axis);
  }
  return Error(Reason::kBadOption, "axis ", axis, " is out of range for ",
               field, " of shape ", ShapeText(array.shape()),
               rank == 0
                   ? "; expected no axis"
                   : absl::StrCat("; expected ", -rank, " to ", rank - 1));
}

absl::StatusOr<ReducePlan> PlanReduce(const ArraySpec& x,
                                      const ReduceOptions& options) {
  const Formula formula{x.dtype(), options.reduction, options.ddof};
  SOLVENT_ASSIGN_OR_RETURN(const Dtype dtype, ResultDtype("x", formula));
  SOLVENT_ASSIGN_OR_RETURN(const AxisSet reduced, ReducedAxes(x, options.axes));

  int64_t length = 1;
  Shape result_shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (reduced[axis]) {
      length *= x.shape()[axis];
      if (options.keepdims) result_shape.push_back(1);
    } else {
      result_shape.push_back(x.shape()[axis]);
    }
  }
  if (length == 0 && Selects(options.reduction)) {
    return Error(Reason::kBadShape, "x has shape ", ShapeText(x.shape()),
                 ", which is empty along the reduced axis; min, max and their "
                 "indices need at least one element");
  }
  const absl::StatusOr<ArraySpec> result =
      ArraySpec::Create(dtype, result_shape);
  SOLVENT_RETURN_IF_ERROR(Within("result", result.status()));

  ReducePlan plan{
      .outputs = {*result},
      .units = result->elements(),
      .formula = formula,
      .length = length,
      .runs = x.elements() == 0 ? Shape{length} : RunsOf(x, reduced)};
  MapRuns(plan);
  return plan;
}

Cost CostOf(const ReducePlan& plan, DeviceKind kind) {
  return CostOfLevels(LayoutOf(plan), plan.units, StateBytes(plan.formula),
                      kind);
}

std::string StackKeyOf(const ReducePlan& plan) {
  if (MayOverflow(plan)) return "";
  const Formula& formula = plan.formula;
  return absl::StrCat("reduce ", NameOf(formula.dtype), " ",
                      static_cast<int>(formula.reduction), " ",
                      std::bit_cast<uint64_t>(formula.ddof), " ",
                      absl::StrJoin(plan.runs, " "));
}

ReducePlan Stacked(ReducePlan plan, int64_t units) {
  plan.units = units;
  plan.outputs[0] = ArraySpec::Create(plan.outputs[0].dtype(), {units}).value();
  return plan;
}

}  // namespace solvent::kernels
