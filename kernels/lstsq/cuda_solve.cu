// Solves on a GPU: each right-hand side by one team.

#include <algorithm>

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/scratch.h"
#include "kernels/lstsq/seating.cuh"
#include "kernels/lstsq/solve.h"

namespace solvent::kernels::lstsq {
namespace {

// The most that one thread fills with NaN.
constexpr int64_t kElementsPerThread = 16;

template <typename Team, typename W>
__global__ void __launch_bounds__(Seating<Team>::kMaxThreads)
    SolveSides(const __grid_constant__ Systems<W> systems, bool in_shared,
               SolveScratch<W> scratch) {
  using Seat = Seating<Team>;
  Team team = Seat::Join(scratch.meeting);
  const int64_t size = systems.form().vectors_size();
  W* vectors =
      Seat::Memory(in_shared, size, scratch.vectors + Seat::index() * size);
  for (int64_t index = Seat::index(); index < systems.all_sides();
       index += Seat::count()) {
    const Side<W> side = systems.side(index);
    const Findings findings = team.Reduce(
        SolveSide(team, systems.form(), side, vectors), std::bit_or<>());
    if (findings != 0 && team.rank() == 0) {
      atomicOr(&scratch.findings[side.system], findings);
    }
  }
}

// `parts` threads for each system.
template <typename W>
__global__ void ConcludeSystems(const __grid_constant__ Systems<W> systems,
                                const Findings* findings, int64_t parts) {
  const int64_t system = GlobalThread() / parts;
  if (system >= systems.count()) return;
  systems.Conclude(system, findings[system], GlobalThread() % parts, parts);
}

template <typename Team, typename W>
absl::Status Enqueue(const CudaContext& context, const Systems<W>& systems,
                     const SolveScratch<W>& scratch) {
  if (systems.all_sides() == 0) return absl::OkStatus();
  const Form& form = systems.form();
  Grid grid = Seating<Team>::template GridFor<W>(
      context, form, systems.all_sides(), form.vectors_size());
  const bool in_shared = grid.shared_bytes > 0;
  if (Seating<Team>::kBlock && !in_shared) {
    grid.blocks = std::min(grid.blocks, scratch.slots);
  }
  return Launch(context, SolveSides<Team, W>, grid, systems, in_shared,
                scratch);
}

template <typename W>
absl::Status SolveAll(const CudaContext& context, const Systems<W>& systems,
                      const SolveScratch<W>& scratch) {
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMemsetAsync(scratch.findings, 0,
                            systems.count() * sizeof(Findings), context.stream),
            "clear memory"));
  SOLVENT_RETURN_IF_ERROR(WithTeam(
      SolveRoute(systems.form()), [&]<typename Team>(std::type_identity<Team>) {
        return Enqueue<Team>(context, systems, scratch);
      }));
  const int64_t parts = systems.x_size() / kElementsPerThread + 1;
  return Launch(context, ConcludeSystems<W>, systems.count() * parts, systems,
                scratch.findings, parts);
}

}  // namespace

absl::Status EnqueueOnCuda(const SolvePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithWorkingType(plan.form, [&]<typename W>(W) {
    Carver carver(operands.scratch);
    return SolveAll<W>(context, {plan, range, operands},
                       {plan, DeviceKind::kCuda, carver});
  });
}

}  // namespace solvent::kernels::lstsq
