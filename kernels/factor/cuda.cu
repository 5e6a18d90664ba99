#include <algorithm>
#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/dense/library.h"
#include "kernels/dense/stored/stored.h"
#include "kernels/factor/factor.h"
#include "kernels/factor/groups.h"

namespace solvent::kernels {

absl::Status EnqueueOnCuda(const FactorPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const T* a = operands.inputs[0].as<const T>();
    const auto batch = FactorBatch<T>::Of(operands.outputs, plan.order);
    if (plan.order <= kMaxBlockOrder)
      return EnqueueFactor(context, plan.method, a, range, batch);
    const int64_t group = LibraryGroupOf(plan);
    Carver carver(operands.scratch);
    const LibraryFactorer<T> library(plan.order, group, carver);
    for (int64_t begin = range.begin; begin < range.end; begin += group) {
      SOLVENT_RETURN_IF_ERROR(
          library.Enqueue(context, plan.method, a,
                          {begin, std::min(begin + group, range.end)}, batch));
    }
    return absl::OkStatus();
  });
}

absl::Status EnqueueOnCuda(const SolveFactoredPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const auto batch = FactorBatch<T>::Of(operands.inputs, plan.order);
    const Systems<T> systems(plan, range, operands.inputs[0],
                             operands.inputs[3], operands.outputs);
    Carver carver(operands.scratch);
    if (plan.order <= kMaxBlockOrder) {
      return EnqueueSubstitute(context, systems, batch,
                               carver.Take<Findings>(plan.units));
    }
    const int64_t group = LibraryGroupOf(plan);
    const LibrarySubstituter<T> library(plan.order, plan.columns, group,
                                        carver);
    for (int64_t begin = 0; begin < systems.count(); begin += group) {
      SOLVENT_RETURN_IF_ERROR(
          library.Enqueue(context, systems.Part(begin, group), batch));
    }
    return absl::OkStatus();
  });
}

}  // namespace solvent::kernels
