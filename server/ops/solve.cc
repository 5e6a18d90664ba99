#include "kernels/solve/solve.h"

#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindFactor(const v1::Step&, const ValueIds&,
                                    JobPlan&) {
  return absl::UnimplementedError("this operation has no kernels yet");
}

absl::StatusOr<ValueIds> BindSolveFactored(const v1::Step&, const ValueIds&,
                                           JobPlan&) {
  return absl::UnimplementedError("this operation has no kernels yet");
}

absl::StatusOr<ValueIds> BindSolve(const v1::Step&, const ValueIds& inputs,
                                   JobPlan& job) {
  return AddOperation(
      job, kernels::PlanSolve(job.spec(inputs[0]), job.spec(inputs[1])),
      inputs);
}

}  // namespace solvent::server
