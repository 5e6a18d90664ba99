#include <optional>

#include "kernels/core/errors.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reducers.h"
#include "kernels/vecdot/pairs.h"
#include "kernels/vecdot/products.h"
#include "kernels/vecdot/vecdot.h"

namespace solvent::kernels {
namespace {

// An array as a batch of vectors.
struct Vectors {
  Shape batch;
  int64_t length;
  int64_t stride;
};

absl::StatusOr<Vectors> VectorsOf(const char* field, const ArraySpec& array,
                                  int64_t axis) {
  if (array.rank() == 0) {
    return Error(Reason::kBadShape, field,
                 " has shape []; expected at least one axis");
  }
  SOLVENT_ASSIGN_OR_RETURN(const int found, FindAxis(field, array, axis));
  const ShapeView shape = array.shape();
  Shape batch(shape.begin(), shape.end());
  batch.erase(batch.begin() + found);
  return Vectors{
      batch, shape[found],
      array.elements() == 0 ? 1 : ElementCount(shape.subspan(found + 1))};
}

}  // namespace

absl::StatusOr<VecdotPlan> PlanVecdot(const ArraySpec& x, const ArraySpec& y,
                                      int64_t axis) {
  SOLVENT_ASSIGN_OR_RETURN(const Dtype dtype,
                           ResultDtype("x", {x.dtype(), Reduction::kSum}));
  SOLVENT_RETURN_IF_ERROR(CheckSameDtype("y", y, "x", x));
  SOLVENT_ASSIGN_OR_RETURN(const Vectors xs, VectorsOf("x", x, axis));
  SOLVENT_ASSIGN_OR_RETURN(const Vectors ys, VectorsOf("y", y, axis));
  if (ys.length != xs.length) {
    return Error(Reason::kBadShape, "y has shape ", ShapeText(y.shape()),
                 "; expected length ", xs.length, " along axis ", axis,
                 ", as x of shape ", ShapeText(x.shape()), " has");
  }
  const std::optional<Shape> shape = BroadcastShapes(xs.batch, ys.batch);
  if (!shape) {
    return Error(Reason::kBadShape, "y has shape ", ShapeText(y.shape()),
                 "; expected one that broadcasts with x's, ",
                 ShapeText(x.shape()), ", apart from axis ", axis);
  }
  const absl::StatusOr<ArraySpec> result = ArraySpec::Create(dtype, *shape);
  SOLVENT_RETURN_IF_ERROR(Within("result", result.status()));

  const int64_t units = result->elements();
  return VecdotPlan{.outputs = {*result},
                    .units = units,
                    .dtype = x.dtype(),
                    .length = xs.length,
                    .x_stride = xs.stride,
                    .y_stride = ys.stride,
                    .batches = Broadcast(xs.batch, ys.batch),
                    .repeats = ElementCount(xs.batch) != units ||
                               ElementCount(ys.batch) != units};
}

Cost CostOf(const VecdotPlan& plan, DeviceKind kind) {
  const int64_t state_bytes = WithSummableType(plan.dtype, []<typename T>(T) {
    return sizeof(typename DotReducer<T>::State);
  });
  Cost cost = CostOfLevels(LayoutOf(plan), plan.units, state_bytes, kind);
  cost.seconds_per_unit *= 2;
  return cost;
}

std::string StackKeyOf(const VecdotPlan& plan) {
  if (plan.repeats || IsInteger(plan.dtype)) return "";
  return absl::StrCat("vecdot ", NameOf(plan.dtype), " ", plan.length, " ",
                      plan.x_stride, " ", plan.y_stride);
}

VecdotPlan Stacked(VecdotPlan plan, int64_t units) {
  plan.units = units;
  plan.outputs[0] = ArraySpec::Create(plan.outputs[0].dtype(), {units}).value();
  plan.batches = Broadcast({units}, {units});
  return plan;
}

}  // namespace solvent::kernels
