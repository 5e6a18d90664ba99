// Defines EnqueueVisit.

#ifndef SOLVENT_KERNELS_SWEEP_VISIT_CUH_
#define SOLVENT_KERNELS_SWEEP_VISIT_CUH_

#include <cstdint>
#include <type_traits>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/sweep/group_solver.cuh"
#include "kernels/sweep/points.cuh"
#include "kernels/sweep/thread_solver.cuh"
#include "kernels/sweep/tuning.h"
#include "kernels/sweep/visit.h"

namespace solvent::kernels::sweep {

template <typename T>
__device__ Task FindTask(const Visit<T>& visit, int64_t index) {
  int64_t place = index;
  const int64_t problem = visit.tasks_each.Take(place);
  if (visit.listed != nullptr) {
    const int64_t number = visit.listed[index];
    if (number == kNoPoint) return {problem, 0, 0, index};
    return {problem, number, 1, index};
  }
  const Runs& runs = visit.runs;
  const int64_t first = runs.Start(visit.first_run + place);
  return {problem, first,
          static_cast<int>(runs.Start(visit.first_run + place + 1) - first),
          problem * runs.points() + first - runs.begin};
}

// For a whole warp. Usually it has one problem, and one lane adds for all.
__device__ inline void AddCounts(Counts* all, int64_t problem,
                                 uint32_t counts) {
  if (__all_sync(kAllLanes, problem == GroupBroadcast<kWarp>(problem, 0))) {
#pragma unroll
    for (int distance = 1; distance < kWarp; distance *= 2) {
      counts += __shfl_xor_sync(kAllLanes, counts, distance);
    }
    if (threadIdx.x % kWarp != 0) return;
  }
  const uint32_t feasible = counts % kOneSingular;
  const uint32_t singular = counts / kOneSingular;
  if (feasible != 0) atomicAdd(&all[problem].feasible, feasible);
  if (singular != 0) atomicAdd(&all[problem].singular, singular);
}

template <typename T, typename Solver, int kBlocks>
__global__ void __launch_bounds__(kVisitThreads, kBlocks)
    VisitKernel(const __grid_constant__ Visit<T> visit) {
  const int64_t index = visit.tasks.begin + GlobalThread() / Solver::kLanes;
  const bool exists = index < visit.tasks.end;
  Task task = FindTask(visit, exists ? index : visit.tasks.end - 1);
  if (!exists) task.points = 0;
  const Findings<T> findings = PointVisitor<T, Solver>(visit, task).VisitAll();

  const bool leads = exists && threadIdx.x % Solver::kLanes == 0;
  const bool filled = !isnan(findings.objective);
  if (leads) {
    visit.objectives[index] = filled ? findings.objective : visit.unfilled;
  }
  if (visit.listed == nullptr) {
    if (leads) visit.numbers[index] = task.first + findings.best;
    AddCounts(visit.counts, task.problem, leads ? findings.counts : 0);
  } else if (leads && task.points == 0 && visit.x != nullptr) {
    for (int i = 0; i < visit.order; ++i) {
      visit.x[index * visit.order + i] = NotANumber<T>();
    }
  }
}

// Launches the first kernel, from that for kOrder, that holds the systems.
template <int kOrder, typename T>
absl::Status LaunchVisit(const CudaContext& context, const Visit<T>& visit) {
  if constexpr (kOrder < kMaxSweepOrder) {
    if (visit.order > kOrder) {
      return LaunchVisit<PaddedOrder(kOrder + 1)>(context, visit);
    }
  }
  using Solver =
      std::conditional_t<kOrder <= kMaxThreadOrder, ThreadSolver<T, kOrder>,
                         GroupSolver<T, kOrder>>;
  return Launch<kVisitThreads>(
      context, VisitKernel<T, Solver, VisitBlocks(sizeof(T), kOrder)>,
      visit.tasks.size() * Solver::kLanes, visit);
}

template <typename T>
absl::Status EnqueueVisit(const CudaContext& context, const Visit<T>& visit) {
  return LaunchVisit<1>(context, visit);
}

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_VISIT_CUH_
