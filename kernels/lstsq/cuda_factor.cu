// Factors matrices on a GPU: each by one team, or by cuSOLVER.

#include "kernels/core/errors.h"
#include "kernels/lstsq/factor.h"
#include "kernels/lstsq/library.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/scratch.h"
#include "kernels/lstsq/seating.cuh"
#include "kernels/lstsq/slab.cuh"
#include "kernels/lstsq/triangles.cuh"

namespace solvent::kernels::lstsq {
namespace {

// Around a call of cuSOLVER, a kernel does only the first or the last.
struct Stages {
  bool load = true;
  bool triangulate = true;
  bool judge = true;
};

// A squad's shared memory holds slabs. Any other team's holds the factors.
template <typename Team, typename W>
__device__ void TriangulateIn(Team& team, const Factors<W>& factors,
                              bool in_shared, W* posts) {
  if constexpr (Seating<Team>::kSquad) {
    if (in_shared) {
      W* shared = reinterpret_cast<W*>(SharedMemory());
      return Slab<W>(team, factors, shared, posts).Triangulate();
    }
  }
  Triangulate(team, factors);
}

template <typename Team, typename W>
__global__ void __launch_bounds__(Seating<Team>::kMaxThreads)
    FactorMatrices(const __grid_constant__ Matrices<W> matrices, Stages stages,
                   bool in_shared, Squads squads, W* posts) {
  using Seat = Seating<Team>;
  Team team = Seat::Join(squads);
  const Form& form = matrices.form();
  for (int64_t matrix = Seat::index(squads); matrix < matrices.count();
       matrix += Seat::count(squads)) {
    W* home = matrices.home(matrix);
    W* working = Seat::Memory(in_shared, form.working_size(), home);
    const Factors<W> factors(form, home, working);
    if (stages.load) LoadMatrix(team, form, matrices.a(matrix), factors);
    if (stages.triangulate) TriangulateIn(team, factors, in_shared, posts);
    if (stages.judge) JudgeRank(team, form, factors);
    if (working != home) {
      const int64_t qr_and_tau = form.elements() + form.columns;
      for (int64_t i = team.rank(); i < qr_and_tau; i += team.size()) {
        home[i] = working[i];
      }
      team.Sync();
    }
  }
}

template <typename Team, typename W>
absl::Status Enqueue(const CudaContext& context, const Matrices<W>& matrices,
                     const FactorScratch<W>& scratch, Stages stages) {
  const Form& form = matrices.form();
  Squads squads{.meetings = scratch.meetings};
  Grid grid;
  if constexpr (Seating<Team>::kSquad) {
    SOLVENT_ASSIGN_OR_RETURN(grid, FormSquads(context, FactorBlocks(form),
                                              matrices.count(), squads));
    const int64_t bytes = Slab<W>::SizeFor(form, squads.blocks) * sizeof(W);
    if (FitsShared(context, bytes)) grid.shared_bytes = bytes;
  } else {
    grid = Seating<Team>::template GridFor<W>(context, form, matrices.count(),
                                              form.working_size());
  }
  if (!stages.triangulate) grid.shared_bytes = 0;
  return Launch(context, FactorMatrices<Team, W>, grid, matrices, stages,
                grid.shared_bytes > 0, squads, scratch.workspace);
}

template <typename W>
absl::Status FactorAll(const CudaContext& context, const Matrices<W>& matrices,
                       const FactorScratch<W>& scratch) {
  const Form& form = matrices.form();
  if (const Route route = FactorRoute(form); route != Route::kCusolver) {
    return WithTeam(route, [&]<typename Team>(std::type_identity<Team>) {
      return Enqueue<Team>(context, matrices, scratch, {});
    });
  }
  SOLVENT_RETURN_IF_ERROR(Enqueue<SquadTeam>(
      context, matrices, scratch, {.triangulate = false, .judge = false}));
  for (int64_t matrix = 0; matrix < matrices.count(); ++matrix) {
    SOLVENT_RETURN_IF_ERROR(
        LibraryQr<W>(context, {form, matrices.home(matrix)}, scratch)
            .Triangulate());
  }
  return Enqueue<BlockTeam>(context, matrices, scratch,
                            {.load = false, .triangulate = false});
}

}  // namespace

absl::Status EnqueueOnCuda(const FactorPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithWorkingType(plan.form, [&]<typename W>(W) {
    Carver carver(operands.scratch);
    return FactorAll<W>(context, {plan, range, operands},
                        {plan, DeviceKind::kCuda, carver});
  });
}

}  // namespace solvent::kernels::lstsq
