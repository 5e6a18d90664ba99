#include <cstdint>
#include <type_traits>

#include "kernels/core/errors.h"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/block/substitute.cuh"
#include "kernels/dense/conclude.cuh"
#include "kernels/dense/stored/group_team.cuh"
#include "kernels/dense/stored/stored.h"
#include "kernels/dense/stored/tuning.h"

namespace solvent::kernels {
namespace {

constexpr int kThreads = 64;

// A team for each kColumns right-hand sides of a system, which it holds in
// shared memory. With no `reported`, each system has one team, to conclude it.
template <typename Team, typename T, int kColumns>
__global__ void __launch_bounds__(kThreads)
    SubstituteKernel(const __grid_constant__ Systems<T> systems,
                     const FactorBatch<T> batch, int teams_each,
                     Findings* reported) {
  Team team;
  // A group past the end has no column, but keeps step with its warp.
  const int64_t index = GlobalThread() / Team::kLanes;
  const bool idle = index >= systems.count() * teams_each;
  if (idle && !std::is_same_v<Team, GroupTeam>) return;
  const Piece piece(idle ? 0 : index, teams_each);
  const System<T> system = systems[piece.system];
  const int64_t matrix = systems.matrix(piece.system);

  auto* vectors = reinterpret_cast<Abreast<T, kColumns>*>(SharedMemory()) +
                  threadIdx.x / Team::kLanes * (system.order | 1);
  Findings findings = 0;
  if constexpr (Team::kLanes == 1) {
    findings = SolveColumn(team, batch[matrix], system, piece.index,
                           {vectors->values});
  } else {
    findings =
        SolveAbreast(team, batch[matrix], system,
                     idle ? system.columns : piece.index, teams_each, vectors);
  }
  if (reported != nullptr) {
    Report(&reported[piece.system], findings);
  } else if (!idle) {
    Conclude(team, system, findings | FindingsOf(batch.status(matrix)));
  }
}

template <typename Team, int kColumns, typename T>
absl::Status EnqueueTeams(const CudaContext& context, const Systems<T>& systems,
                          const FactorBatch<T>& factors, Findings* findings) {
  constexpr int kTeams = kThreads / Team::kLanes;
  const int teams_each = CeilDiv(systems.columns(), kColumns);
  const Grid grid{
      CeilDiv(systems.count() * teams_each, kTeams), kThreads,
      int64_t{sizeof(T)} * kTeams * kColumns * (systems.order() | 1)};
  const auto substitute = [&](Findings* reported) {
    return Launch(context, SubstituteKernel<Team, T, kColumns>, grid, systems,
                  factors, teams_each, reported);
  };
  if (teams_each == 1) return substitute(nullptr);
  SOLVENT_RETURN_IF_ERROR(ClearFindings(context, findings, systems.count()));
  SOLVENT_RETURN_IF_ERROR(substitute(findings));
  return ConcludeAll(context, systems, factors, findings);
}

}  // namespace

template <typename T>
absl::Status EnqueueSubstitute(const CudaContext& context,
                               const Systems<T>& systems,
                               const FactorBatch<T>& factors,
                               Findings* findings) {
  const int64_t count = systems.count();
  if (count == 0) return absl::OkStatus();
  const int64_t matrices = systems.matrix(count - 1) - systems.matrix(0) + 1;
  const Solver solver =
      ChooseSolver(systems.order(), systems.columns(), count, matrices);
  if (solver == Solver::kThread)
    return EnqueueTeams<SoloTeam, 1>(context, systems, factors, findings);
  if (solver == Solver::kWarp)
    return EnqueueTeams<WarpTeam, 1>(context, systems, factors, findings);
  return EnqueueTeams<GroupTeam, ColumnsAbreast(sizeof(T))>(context, systems,
                                                            factors, findings);
}

template absl::Status EnqueueSubstitute(const CudaContext&,
                                        const Systems<float>&,
                                        const FactorBatch<float>&, Findings*);
template absl::Status EnqueueSubstitute(const CudaContext&,
                                        const Systems<double>&,
                                        const FactorBatch<double>&, Findings*);
template absl::Status EnqueueSubstitute(const CudaContext&,
                                        const Systems<Complex<float>>&,
                                        const FactorBatch<Complex<float>>&,
                                        Findings*);
template absl::Status EnqueueSubstitute(const CudaContext&,
                                        const Systems<Complex<double>>&,
                                        const FactorBatch<Complex<double>>&,
                                        Findings*);

}  // namespace solvent::kernels
