#include <algorithm>
#include <cstdint>

#include "kernels/diagnose/condition.h"
#include "kernels/diagnose/diagnose.h"
#include "kernels/diagnose/verdict.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const ConditionPlan& plan, UnitRange range,
                      const Operands& operands) {
  WithInexactType(plan.dtype, [&]<typename T>(T) {
    const auto batch =
        FactorBatch<T>::Of(operands.inputs.subspan(1), plan.order);
    Carver carver(operands.scratch);
    const ConditionScratch<T> scratch(plan.order, 1, carver);
    SoloTeam solo;
    for (int64_t matrix = range.begin; matrix < range.end; ++matrix) {
      const T* a =
          operands.inputs[0].as<const T>() + matrix * plan.order * plan.order;
      operands.outputs[0].as<double>()[matrix] =
          ConditionEstimator(solo, plan.method, a, batch[matrix], scratch, 0)
              .Rcond(FindingsOf(batch.status(matrix)));
    }
  });
  return absl::OkStatus();
}

absl::Status RunOnCpu(const VerdictPlan& plan, UnitRange range,
                      const Operands& operands) {
  WithInexactType(plan.dtype, [&]<typename T>(T) {
    const Verdicts<T> verdicts(plan, range, operands);
    SoloTeam solo;
    for (int64_t system = 0; system < range.size(); ++system) {
      double worst = 0;
      for (int column = 0; column < plan.columns; ++column) {
        worst = std::max(worst, verdicts.BackwardError(solo, system, column));
      }
      verdicts.Conclude(system, worst);
    }
  });
  return absl::OkStatus();
}

}  // namespace solvent::kernels
