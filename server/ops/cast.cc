#include "kernels/cast/cast.h"

#include "server/ops/array_codec.h"
#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindCast(const v1::Step& step, const ValueIds& inputs,
                                  JobPlan& job) {
  const v1::Dtype dtype = step.cast().dtype();
  if (dtype == v1::DTYPE_UNSPECIFIED) {
    return kernels::Error(
        kernels::Reason::kBadDtype,
        "dtype is missing; expected one such as DTYPE_FLOAT64");
  }
  SOLVENT_ASSIGN_OR_RETURN(const kernels::ArraySpec element, SpecOf(dtype, {}));
  return AddOperation(
      job, kernels::PlanCast(job.spec(inputs[0]), element.dtype()), inputs);
}

}  // namespace solvent::server
