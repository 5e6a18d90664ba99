// Factors matrices on a GPU: each by one team, or by cuSOLVER.

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/lstsq/factor.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/scratch.h"
#include "kernels/lstsq/seating.cuh"

namespace solvent::kernels::lstsq {
namespace {

// Around a call of cuSOLVER, a kernel does only the first or the last.
struct Stages {
  bool load = true;
  bool triangulate = true;
  bool judge = true;
};

template <typename Team, typename W>
__global__ void __launch_bounds__(Seating<Team>::kMaxThreads)
    FactorMatrices(const __grid_constant__ Matrices<W> matrices, Stages stages,
                   bool in_shared, std::byte* meeting) {
  using Seat = Seating<Team>;
  Team team = Seat::Join(meeting);
  const Form& form = matrices.form();
  for (int64_t matrix = Seat::index(); matrix < matrices.count();
       matrix += Seat::count()) {
    W* home = matrices.home(matrix);
    W* working = Seat::Memory(in_shared, form.working_size(), home);
    const Factors<W> factors(form, home, working);
    if (stages.load) LoadMatrix(team, form, matrices.a(matrix), factors);
    if (stages.triangulate) Triangulate(team, factors);
    if (stages.judge) JudgeRank(team, form, factors);
    if (in_shared) {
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
  Grid grid = Seating<Team>::template GridFor<W>(
      context, form, matrices.count(), form.working_size());
  if (!stages.triangulate) grid.shared_bytes = 0;
  return Launch(context, FactorMatrices<Team, W>, grid, matrices, stages,
                grid.shared_bytes > 0, scratch.meeting);
}

template <typename W>
struct Geqrf;
template <>
struct Geqrf<double> {
  using Element = double;
  static constexpr auto kWorkspace = cusolverDnDgeqrf_bufferSize;
  static constexpr auto kRun = cusolverDnDgeqrf;
};
template <>
struct Geqrf<Complex<double>> {
  using Element = cuDoubleComplex;
  static constexpr auto kWorkspace = cusolverDnZgeqrf_bufferSize;
  static constexpr auto kRun = cusolverDnZgeqrf;
};

template <typename W>
absl::Status TriangulateWithCusolver(const CudaContext& context,
                                     const Factors<W>& factors,
                                     const FactorScratch<W>& scratch) {
  const auto raw = [](W* data) {
    return reinterpret_cast<typename Geqrf<W>::Element*>(data);
  };
  const int m = static_cast<int>(factors.rows);
  const int n = factors.columns;
  int size = 0;
  SOLVENT_RETURN_IF_ERROR(Check(
      Geqrf<W>::kWorkspace(context.solver, m, n, raw(factors.qr), m, &size),
      "size its workspace"));
  if (size > scratch.workspace_size) {
    return Error(Reason::kDeviceFault, "cuSOLVER asks for a workspace of ",
                 size, " elements; the plan reserved ", scratch.workspace_size);
  }
  return Check(
      Geqrf<W>::kRun(context.solver, m, n, raw(factors.qr), m, raw(factors.tau),
                     raw(scratch.workspace), size, scratch.info),
      "factor a matrix");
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
  SOLVENT_RETURN_IF_ERROR(Enqueue<GridTeam>(
      context, matrices, scratch, {.triangulate = false, .judge = false}));
  for (int64_t matrix = 0; matrix < matrices.count(); ++matrix) {
    SOLVENT_RETURN_IF_ERROR(TriangulateWithCusolver<W>(
        context, {form, matrices.home(matrix)}, scratch));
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
