// Solves on a GPU: each right-hand side by one team, or by the libraries.

#include <algorithm>

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/lstsq/library.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/scratch.h"
#include "kernels/lstsq/seating.cuh"
#include "kernels/lstsq/solve.h"
#include "kernels/lstsq/triangles.cuh"

namespace solvent::kernels::lstsq {
namespace {

// The most that one thread fills with NaN.
constexpr int64_t kElementsPerThread = 16;
constexpr int kPanelThreads = BlockTeam::kMaxWarps * kWarp;

// Two blocks to a multiprocessor keep a batch in flight.
template <typename Team, typename W>
__global__ void __launch_bounds__(Seating<Team>::kMaxThreads,
                                  Seating<Team>::kBlock ? 2 : 0)
    SolveSides(const __grid_constant__ Systems<W> systems, bool in_shared,
               Squads squads, SolveScratch<W> scratch) {
  using Seat = Seating<Team>;
  Team team = Seat::Join(squads);
  const int64_t size = systems.form().vectors_size();
  W* vectors = Seat::Memory(in_shared, size,
                            scratch.vectors + Seat::index(squads) * size);
  for (int64_t index = Seat::index(squads); index < systems.all_sides();
       index += Seat::count(squads)) {
    const Side<W> side = systems.side(index);
    const Findings findings = team.Reduce(
        SolveSide(team, systems.form(), side, vectors), std::bit_or<>());
    if (findings != 0 && team.rank() == 0) {
      atomicOr(&scratch.findings[side.system], findings);
    }
  }
}

// The two ends of SolveSide, with a block for each right-hand side from
// `first`.
template <typename W>
__global__ void __launch_bounds__(kPanelThreads)
    LoadPanel(const __grid_constant__ Systems<W> systems, int64_t first,
              SolveScratch<W> scratch) {
  BlockTeam team;
  const Form& form = systems.form();
  const LoadedSide loaded =
      LoadPanelSide(team, form, systems.side(first + blockIdx.x),
                    scratch.vectors + blockIdx.x * form.vectors_size());
  if (team.rank() == 0) scratch.loaded[blockIdx.x] = loaded;
}

template <typename W>
__global__ void __launch_bounds__(kPanelThreads)
    StorePanel(const __grid_constant__ Systems<W> systems, int64_t first,
               SolveScratch<W> scratch) {
  BlockTeam team;
  const Form& form = systems.form();
  const Side<W> side = systems.side(first + blockIdx.x);
  const LoadedSide loaded = scratch.loaded[blockIdx.x];
  const Findings findings =
      Failed(loaded.findings)
          ? loaded.findings
          : StoreSide(team, form, side, loaded.shift,
                      scratch.vectors + blockIdx.x * form.vectors_size());
  if (findings != 0) atomicOr(&scratch.findings[side.system], findings);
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
  Squads squads{.meetings = scratch.meetings};
  Grid grid;
  if constexpr (Seating<Team>::kSquad) {
    SOLVENT_ASSIGN_OR_RETURN(
        grid, FormSquads(context, SolveBlocks(form),
                         std::min(systems.all_sides(), scratch.slots), squads));
  } else {
    grid = Seating<Team>::template GridFor<W>(
        context, form, systems.all_sides(), form.vectors_size());
  }
  const bool in_shared = grid.shared_bytes > 0;
  if (Seating<Team>::kBlock && !in_shared) {
    grid.blocks = std::min(grid.blocks, scratch.slots);
  }
  return Launch(context, SolveSides<Team, W>, grid, systems, in_shared, squads,
                scratch);
}

// For right-hand sides of one system, from `first`.
template <typename W>
absl::Status SolvePanel(const CudaContext& context, const Systems<W>& systems,
                        const SolveScratch<W>& scratch, int64_t first,
                        int width) {
  const Form& form = systems.form();
  const Grid grid{.blocks = width, .threads = kPanelThreads};
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, LoadPanel<W>, grid, systems, first, scratch));
  SOLVENT_RETURN_IF_ERROR(SolveByLibrary(
      LibraryQr<W>(context, systems.side(first).factors, scratch), form,
      Panel<W>{scratch.vectors, width, static_cast<int>(form.vectors_size())}));
  return Launch(context, StorePanel<W>, grid, systems, first, scratch);
}

template <typename W>
absl::Status EnqueuePanels(const CudaContext& context,
                           const Systems<W>& systems,
                           const SolveScratch<W>& scratch) {
  for (int64_t next = 0; next < systems.all_sides();) {
    const int64_t left = systems.sides() - next % systems.sides();
    const int width = static_cast<int>(std::min(left, scratch.slots));
    SOLVENT_RETURN_IF_ERROR(SolvePanel(context, systems, scratch, next, width));
    next += width;
  }
  return absl::OkStatus();
}

template <typename W>
absl::Status SolveAll(const CudaContext& context, const Systems<W>& systems,
                      const SolveScratch<W>& scratch) {
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMemsetAsync(scratch.findings, 0,
                            systems.count() * sizeof(Findings), context.stream),
            "clear memory"));
  SOLVENT_RETURN_IF_ERROR(
      scratch.by_library
          ? EnqueuePanels(context, systems, scratch)
          : WithTeam(SolveRoute(systems.form()),
                     [&]<typename Team>(std::type_identity<Team>) {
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
