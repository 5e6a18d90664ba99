#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/dense/members.h"
#include "kernels/ragged/offsets.h"
#include "kernels/ragged/ragged.h"
#include "kernels/ragged/scratch.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const RaggedStartsPlan& plan, UnitRange,
                      const Operands& operands) {
  const RaggedOffsets offsets(plan, operands);
  auto* starts = operands.outputs[0].as<int64_t>();
  int64_t total = 0;
  for (int64_t i = 0; i <= plan.systems; ++i) {
    const Refusal refusal = offsets.Inspect(i);
    if (refusal.kind != Refusal::Kind::kNone) return ToStatus(refusal);
    starts[i] = total += offsets.MatrixBefore(i);
  }
  return ToStatus(offsets.InspectTotal(total));
}

absl::Status RunOnCpu(const RaggedPlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const Members<T> members(range, plan.columns, operands);
    Carver carver(operands.scratch);
    CpuRaggedScratch<T> scratch(plan, carver);
    for (int64_t i = 0; i < range.size(); ++i) {
      SOLVENT_RETURN_IF_ERROR(scratch.solver.FactorAndSolve(
          Method::kLu, members[i], scratch.factors));
    }
    return absl::OkStatus();
  });
}

}  // namespace solvent::kernels
