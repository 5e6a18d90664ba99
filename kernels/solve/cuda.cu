// Solves in registers, in shared memory or with a library: the first that holds
// the matrices.

#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/dense/block.cuh"
#include "kernels/solve/fused.h"
#include "kernels/solve/scratch.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {
namespace {

template <typename T>
__global__ void __launch_bounds__(BlockRoom<T>::kMaxThreads, 2)
    BlockSolveKernel(const __grid_constant__ Systems<T> systems, Method method,
                     const BlockRoom<T> room) {
  BlockTeam team;
  SolveInBlock(team, method, systems[blockIdx.x], room);
}

template <typename T>
absl::Status EnqueueWithLibrary(const SolvePlan& plan,
                                const CudaContext& context,
                                const Systems<T>& systems,
                                const Operands& operands) {
  Carver carver(operands.scratch);
  LibrarySolveScratch<T> scratch(plan, carver);
  for (int64_t begin = 0; begin < systems.count(); begin += scratch.group) {
    const Systems<T> part = systems.Part(begin, scratch.group);
    const int64_t first = scratch.factors.first = part.matrix(0);
    SOLVENT_RETURN_IF_ERROR(scratch.factorer.Enqueue(
        context, plan.method, operands.inputs[0].as<const T>(),
        {first, first + part.count()}, scratch.factors));
    SOLVENT_RETURN_IF_ERROR(
        scratch.substituter.Enqueue(context, part, scratch.factors));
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
      return EnqueueFused(context, plan.method, systems);
    const auto room = BlockRoom<T>::For(plan.order);
    if (!room.Fits(context))
      return EnqueueWithLibrary(plan, context, systems, operands);
    return Launch(context, BlockSolveKernel<T>, room.GridOf(systems.count()),
                  systems, plan.method, room);
  });
}

}  // namespace solvent::kernels
