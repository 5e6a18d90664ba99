#include "kernels/solve/solve.h"

#include <utility>

#include "kernels/core/errors.h"
#include "kernels/solve/status.h"
#include "server/ops/catalogue.h"

namespace solvent::server {

using kernels::SystemStatus;

// The kernels write the wire's numbers.
static_assert(static_cast<int>(SystemStatus::kOk) == v1::SYSTEM_STATUS_OK);
static_assert(static_cast<int>(SystemStatus::kNearSingular) ==
              v1::SYSTEM_STATUS_NEAR_SINGULAR);
static_assert(static_cast<int>(SystemStatus::kSingular) ==
              v1::SYSTEM_STATUS_SINGULAR);
static_assert(static_cast<int>(SystemStatus::kNonFinite) ==
              v1::SYSTEM_STATUS_NON_FINITE);

absl::StatusOr<std::unique_ptr<kernels::Operation>> BindSolve(
    const v1::Step&, absl::Span<const kernels::ArraySpec> inputs) {
  SOLVENT_ASSIGN_OR_RETURN(kernels::SolvePlan plan,
                           kernels::PlanSolve(inputs[0], inputs[1]));
  return kernels::MakeOperation(std::move(plan));
}

}  // namespace solvent::server
