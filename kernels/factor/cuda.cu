#include <algorithm>
#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/dense/block.cuh"
#include "kernels/dense/conclude.cuh"
#include "kernels/dense/library.h"
#include "kernels/factor/factor.h"
#include "kernels/factor/groups.h"

namespace solvent::kernels {
namespace {

// A block a matrix.
template <typename T>
__global__ void __launch_bounds__(BlockRoom<T>::kMaxThreads, 2)
    FactorKernel(Method method, const T* a, int64_t first,
                 const FactorBatch<T> batch, const BlockRoom<T> room) {
  BlockTeam team;
  const int64_t matrix = first + blockIdx.x;
  const int n = batch.order;
  const Factors<T> made = room.factors(n);
  const Findings findings = Factor(team, method, a + matrix * n * n, made);

  const Factors<T> kept = batch[matrix];
  for (int i = team.rank(); i < n * n; i += team.size())
    kept.lu[i] = made(i % n, i / n);
  for (int k = team.rank(); k < n; k += team.size())
    kept.rows[k] = made.rows[k];
  if (team.rank() == 0) batch.status(matrix) = StatusByte(findings);
}

constexpr int kSubstituteThreads = 64;

// A thread or a warp for each right-hand side, which it holds in shared memory.
template <typename Team, typename T>
__global__ void __launch_bounds__(kSubstituteThreads)
    SubstituteKernel(const __grid_constant__ Systems<T> systems,
                     const FactorBatch<T> batch, Findings* findings) {
  const Piece column(GlobalThread() / Team::kLanes, systems.columns());
  if (column.system >= systems.count()) return;

  T* vectors = reinterpret_cast<T*>(SharedMemory());
  const Strided<T> y =
      Team::kLanes == 1
          ? Strided<T>{vectors + threadIdx.x, kSubstituteThreads}
          : Strided<T>{vectors + threadIdx.x / kWarp * systems.order()};
  Team team;
  Report(&findings[column.system],
         SolveColumn(team, batch[systems.matrix(column.system)],
                     systems[column.system], column.index, y));
}

template <typename Team, typename T>
absl::Status LaunchSubstitute(const CudaContext& context,
                              const Systems<T>& systems,
                              const FactorBatch<T>& batch, Findings* findings) {
  constexpr int kTeams = kSubstituteThreads / Team::kLanes;
  const Grid grid{CeilDiv(systems.count() * systems.columns(), kTeams),
                  kSubstituteThreads,
                  kTeams * systems.order() * int64_t{sizeof(T)}};
  SOLVENT_RETURN_IF_ERROR(ClearFindings(context, findings, systems.count()));
  SOLVENT_RETURN_IF_ERROR(Launch(context, SubstituteKernel<Team, T>, grid,
                                 systems, batch, findings));
  return ConcludeAll(context, systems, batch, findings);
}

}  // namespace

absl::Status EnqueueOnCuda(const FactorPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const T* a = operands.inputs[0].as<const T>();
    const auto batch = FactorBatch<T>::Of(operands.outputs, plan.order);
    if (const auto room = BlockRoom<T>::For(plan.order); room.Fits(context)) {
      return Launch(context, FactorKernel<T>, room.GridOf(range.size()),
                    plan.method, a, range.begin, batch, room);
    }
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
      Findings* findings = carver.Take<Findings>(plan.units);
      return PreferThreadPerColumn(plan.order, plan.units * plan.columns,
                                   plan.matrices)
                 ? LaunchSubstitute<SoloTeam>(context, systems, batch, findings)
                 : LaunchSubstitute<WarpTeam>(context, systems, batch,
                                              findings);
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
