#include "kernels/core/errors.h"
#include "kernels/dense/systems.h"
#include "kernels/solve/scratch.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const SolvePlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const Systems<T> systems(plan, range, operands.inputs[0],
                             operands.inputs[1], operands.outputs);
    Carver carver(operands.scratch);
    CpuSolveScratch<T> scratch(plan, carver);
    for (int64_t i = 0; i < systems.count(); ++i) {
      SOLVENT_RETURN_IF_ERROR(scratch.solver.FactorAndSolve(
          plan.method, systems[i], scratch.factors));
    }
    return absl::OkStatus();
  });
}

}  // namespace solvent::kernels
