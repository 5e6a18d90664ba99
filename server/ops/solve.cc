#include "kernels/solve/solve.h"

#include <utility>

#include "kernels/core/errors.h"
#include "kernels/diagnose/diagnose.h"
#include "kernels/factor/factor.h"
#include "server/ops/binding.h"

namespace solvent::server {
namespace {

using kernels::Method;

absl::StatusOr<Method> MethodOf(v1::MatrixKind kind, Method general) {
  switch (kind) {
    case v1::MATRIX_KIND_UNSPECIFIED:
    case v1::MATRIX_KIND_GENERAL:
      return general;
    case v1::MATRIX_KIND_POSITIVE_DEFINITE:
      return Method::kCholesky;
    default:
      return kernels::Error(
          kernels::Reason::kBadOption, "assume_a is ", static_cast<int>(kind),
          "; expected MATRIX_KIND_GENERAL or MATRIX_KIND_POSITIVE_DEFINITE");
  }
}

absl::StatusOr<ValueIds> AddFactor(JobPlan& job, ValueId a, Method method) {
  return AddOperation(job, kernels::PlanFactor(job.spec(a), method), {a});
}

// `made` starts with the outputs of AddFactor.
absl::StatusOr<ValueIds> AddSolveFactored(JobPlan& job, const ValueIds& made,
                                          ValueId b) {
  return AddOperation(
      job,
      kernels::PlanSolveFactored(job.spec(made[0]), job.spec(made[1]),
                                 job.spec(made[2]), job.spec(b)),
      {made[0], made[1], made[2], b});
}

}  // namespace

absl::StatusOr<ValueIds> BindSolve(const v1::Step& step, const ValueIds& inputs,
                                   JobPlan& job) {
  const ValueId a = inputs[0];
  const ValueId b = inputs[1];
  const bool diagnose = step.solve().diagnose();
  SOLVENT_ASSIGN_OR_RETURN(
      const Method method,
      MethodOf(step.solve().assume_a(),
               diagnose ? Method::kEquilibratedLu : Method::kLu));
  absl::StatusOr<kernels::SolvePlan> plan =
      kernels::PlanSolve(job.spec(a), job.spec(b), method);
  if (!plan.ok() || !(diagnose || ShouldFactorFirst(*plan)))
    return AddOperation(job, std::move(plan), inputs);

  SOLVENT_ASSIGN_OR_RETURN(const ValueIds made, AddFactor(job, a, method));
  SOLVENT_ASSIGN_OR_RETURN(ValueIds solved, AddSolveFactored(job, made, b));
  if (!diagnose) return solved;

  SOLVENT_ASSIGN_OR_RETURN(
      const ValueIds rcond,
      AddOperation(job, kernels::PlanCondition(job.spec(a), method),
                   {a, made[0], made[1], made[2]}));
  SOLVENT_ASSIGN_OR_RETURN(
      const ValueIds verdict,
      AddOperation(job, kernels::PlanVerdict(*std::move(plan), method),
                   {a, made[1], rcond[0], b, solved[0], solved[1]}));
  return ValueIds{solved[0], verdict[0], verdict[1], verdict[2]};
}

absl::StatusOr<ValueIds> BindFactor(const v1::Step& step,
                                    const ValueIds& inputs, JobPlan& job) {
  SOLVENT_ASSIGN_OR_RETURN(const Method method,
                           MethodOf(step.factor().assume_a(), Method::kLu));
  return AddFactor(job, inputs[0], method);
}

absl::StatusOr<ValueIds> BindSolveFactored(const v1::Step&,
                                           const ValueIds& inputs,
                                           JobPlan& job) {
  return AddSolveFactored(job, inputs, inputs[3]);
}

}  // namespace solvent::server
