#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/tuning.h"
#include "kernels/diagnose/condition.h"
#include "kernels/diagnose/diagnose.h"
#include "kernels/diagnose/verdict.h"

namespace solvent::kernels {
namespace {

constexpr int kMaxThreads = BlockTeam::kMaxWarps * kWarp;

// The blocks take the matrices in turn.
template <typename T>
__global__ void __launch_bounds__(kMaxThreads)
    ConditionKernel(Method method, const T* a, UnitRange range,
                    const FactorBatch<T> batch,
                    const ConditionScratch<T> scratch, double* rconds) {
  BlockTeam team;
  for (int64_t matrix = range.begin + blockIdx.x; matrix < range.end;
       matrix += gridDim.x) {
    const double rcond =
        ConditionEstimator<BlockTeam, T>(team, method,
                                         a + matrix * batch.order * batch.order,
                                         batch[matrix], scratch, blockIdx.x)
            .Rcond(FindingsOf(batch.status(matrix)));
    if (team.rank() == 0) rconds[matrix] = rcond;
  }
}

// The blocks take the right-hand sides in turn. An error is not negative, so
// its bits order as it does.
template <typename T>
__global__ void __launch_bounds__(kMaxThreads)
    BackwardErrorKernel(const __grid_constant__ Verdicts<T> verdicts,
                        unsigned long long* worst) {
  BlockTeam team;
  const int columns = verdicts.systems().columns();
  for (int64_t i = blockIdx.x; i < verdicts.systems().count() * columns;
       i += gridDim.x) {
    const double error = verdicts.BackwardError(team, i / columns, i % columns);
    if (team.rank() == 0)
      atomicMax(&worst[i / columns], std::bit_cast<uint64_t>(error));
  }
}

template <typename T>
__global__ void VerdictKernel(const __grid_constant__ Verdicts<T> verdicts,
                              const unsigned long long* worst) {
  const int64_t system = GlobalThread();
  if (system < verdicts.systems().count())
    verdicts.Conclude(system, std::bit_cast<double>(worst[system]));
}

}  // namespace

absl::Status EnqueueOnCuda(const ConditionPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) {
    const int64_t teams = ConditionScratch<T>::Teams(plan.order, range.size());
    Carver carver(operands.scratch);
    return Launch(context, ConditionKernel<T>,
                  Grid{teams, BlockThreads(plan.order)}, plan.method,
                  operands.inputs[0].as<const T>(), range,
                  FactorBatch<T>::Of(operands.inputs.subspan(1), plan.order),
                  ConditionScratch<T>(plan.order, teams, carver),
                  operands.outputs[0].as<double>());
  });
}

absl::Status EnqueueOnCuda(const VerdictPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  constexpr int64_t kMaxBlocks = 1 << 16;
  auto* worst = operands.scratch.as<unsigned long long>();
  SOLVENT_RETURN_IF_ERROR(Check(
      cudaMemsetAsync(worst, 0, range.size() * sizeof(*worst), context.stream),
      "clear the errors"));
  return WithInexactType(plan.dtype, [&]<typename T>(T) {
    const Verdicts<T> verdicts(plan, range, operands);
    const Grid grid{std::min(range.size() * plan.columns, kMaxBlocks),
                    BlockThreads(plan.order)};
    SOLVENT_RETURN_IF_ERROR(
        Launch(context, BackwardErrorKernel<T>, grid, verdicts, worst));
    return Launch(context, VerdictKernel<T>, range.size(), verdicts, worst);
  });
}

}  // namespace solvent::kernels
