#include "kernels/tridiagonal/pivoting.h"
#include "kernels/tridiagonal/systems.h"
#include "kernels/tridiagonal/tridiagonal.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const TridiagonalPlan& plan, UnitRange range,
                      const Operands& operands) {
  WithInexactType(plan.dtype, [&]<typename T>(T) {
    const tridiagonal::Systems<T> systems(plan, range, operands);
    auto* rows = operands.scratch.as<tridiagonal::Row<T>>();
    for (int64_t i = 0; i < systems.count(); ++i) {
      systems.status(i) = StatusByte(SolveAlone(systems[i], rows));
    }
  });
  return absl::OkStatus();
}

}  // namespace solvent::kernels
