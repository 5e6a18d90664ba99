#include "kernels/dense/cpu.h"

#include <array>
#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/factor/factor.h"
#include "kernels/factor/groups.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const FactorPlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const auto batch = FactorBatch<T>::Of(operands.outputs, plan.order);
    Carver carver(operands.scratch);
    CpuSolver<T> solver(plan.order, 0, carver);
    for (int64_t matrix = range.begin; matrix < range.end; ++matrix) {
      const T* a =
          operands.inputs[0].as<const T>() + matrix * plan.order * plan.order;
      SOLVENT_ASSIGN_OR_RETURN(const Findings findings,
                               solver.Factor(plan.method, a, batch[matrix]));
      batch.status(matrix) = StatusByte(findings);
    }
    return absl::OkStatus();
  });
}

absl::Status RunOnCpu(const SolveFactoredPlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const auto batch = FactorBatch<T>::Of(operands.inputs, plan.order);
    const Systems<T> systems(plan, range, operands.inputs[0],
                             operands.inputs[3], operands.outputs);
    const size_t group_size = CpuGroupOf(plan);
    Carver carver(operands.scratch);
    CpuSolver<T> solver(plan.order, CpuGroupOf(plan) * plan.columns, carver);

    std::array<System<T>, kCpuGroupColumns> group;
    for (int64_t next = 0; next < systems.count();) {
      const int64_t matrix = systems.matrix(next);
      size_t size = 0;
      while (size < group_size && next < systems.count() &&
             systems.matrix(next) == matrix) {
        group[size++] = systems[next++];
      }
      SOLVENT_RETURN_IF_ERROR(solver.Solve(batch[matrix],
                                           FindingsOf(batch.status(matrix)),
                                           {group.data(), size}));
    }
    return absl::OkStatus();
  });
}

}  // namespace solvent::kernels
