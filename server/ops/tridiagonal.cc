#include "kernels/tridiagonal/tridiagonal.h"

#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindSolveTridiagonal(const v1::Step&,
                                              const ValueIds& inputs,
                                              JobPlan& job) {
  return AddOperation(
      job,
      kernels::PlanTridiagonal(job.spec(inputs[0]), job.spec(inputs[1]),
                               job.spec(inputs[2]), job.spec(inputs[3])),
      inputs);
}

}  // namespace solvent::server
