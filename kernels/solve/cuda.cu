// Solves in a warp, in a block or in device memory: the first that
// holds the matrices.

#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/dense/block/solve.cuh"
#include "kernels/dense/small/solve.h"
#include "kernels/dense/stored/stored.h"
#include "kernels/solve/scratch.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {
namespace {

template <typename T>
__global__ void __launch_bounds__(BlockRoom<T>::kMaxThreads,
                                  BlockRoom<T>::kMinBlocks)
    BlockSolveKernel(const __grid_constant__ Systems<T> systems, Method method,
                     const BlockRoom<T> room) {
  BlockTeam team;
  SolveInBlock(team, method, systems[blockIdx.x], room);
}

template <typename T>
absl::Status EnqueueInGroups(const SolvePlan& plan, const CudaContext& context,
                             const Systems<T>& systems,
                             const Operands& operands) {
  Carver carver(operands.scratch);
  GroupSolveScratch<T> scratch(plan, carver);
  FactorBatch<T>& factors = scratch.factors;
  const T* a = operands.inputs[0].as<const T>();
  const bool ours = plan.order <= kMaxBlockOrder;
  for (int64_t begin = 0; begin < systems.count(); begin += scratch.group) {
    const Systems<T> part = systems.Part(begin, scratch.group);
    factors.first = part.matrix(0);
    const UnitRange matrices{factors.first, factors.first + part.count()};
    SOLVENT_RETURN_IF_ERROR(
        ours ? EnqueueFactor(context, plan.method, a, matrices, factors)
             : scratch.factorer.Enqueue(context, plan.method, a, matrices,
                                        factors));
    SOLVENT_RETURN_IF_ERROR(
        ours ? EnqueueSubstitute(context, part, factors,
                                 scratch.substituter.findings)
             : scratch.substituter.Enqueue(context, part, factors));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status EnqueueOnCuda(const SolvePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) {
    const Systems<T> systems(plan, range, operands.inputs[0],
                             operands.inputs[1], operands.outputs);
    if (plan.order <= kMaxSmallOrder)
      return EnqueueSmall(context, plan.method, SmallBatch<T>(systems));
    const BlockRoom<T> room{plan.order};
    if (!room.Fits(context))
      return EnqueueInGroups(plan, context, systems, operands);
    return Launch(context, BlockSolveKernel<T>, room.GridOf(systems.count()),
                  systems, plan.method, room);
  });
}

}  // namespace solvent::kernels
