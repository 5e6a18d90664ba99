// Solves larger systems with cuBLAS or cuSOLVER, a bounded group at a time.

#include <algorithm>

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/vendor_lu.h"
#include "kernels/solve/conclude.cuh"
#include "kernels/solve/cuda.h"
#include "kernels/solve/library_kernels.cuh"
#include "kernels/solve/tuning.h"

namespace solvent::kernels {
namespace {

template <typename T>
absl::Status CopyInputs(const CudaContext& context,
                        const LibraryGroup<T>& group) {
  const int64_t count = group.systems.count();
  const int n = group.systems.order();
  const int64_t tiles = CeilDiv(n, kWarp) * CeilDiv(n, kWarp);
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, MeasureRows<T>, count * n * kWarp, group));
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, BeginSystems<T>, count * kWarp, group));
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, CopyMatrices<T>, count * tiles * kDefaultBlock, group));
  return Launch(context, CopyColumns<T>,
                count * group.systems.columns() * kWarp, group);
}

template <typename T>
absl::Status Factor(const CudaContext& context, const LibraryGroup<T>& group) {
  const LibraryScratch<T>& scratch = group.scratch;
  const int count = static_cast<int>(group.systems.count());
  const int n = group.systems.order();
  if (PreferBatched(sizeof(T), n, count)) {
    return Check(
        VendorLu<T>::kFactorBatch(context.blas, n, scratch.lu_pointers, n,
                                  scratch.raw_pivots, scratch.info, count),
        "factor a batch");
  }

  int workspace = 0;
  SOLVENT_RETURN_IF_ERROR(Check(
      VendorLu<T>::kWorkspace(context.solver, n, n, scratch.lu, n, &workspace),
      "size its workspace"));
  if (workspace > SolverWorkspaceElements(n)) {
    return Error(Reason::kDeviceFault, "cuSOLVER asks for a workspace of ",
                 workspace, " elements; the plan reserved ",
                 SolverWorkspaceElements(n));
  }
  for (int64_t system = 0; system < count; ++system) {
    SOLVENT_RETURN_IF_ERROR(Check(
        VendorLu<T>::kFactor(context.solver, n, n, group.lu(system), n,
                             scratch.workspace, scratch.raw_pivots + system * n,
                             scratch.info),
        "factor a matrix"));
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status Substitute(const CudaContext& context,
                        const LibraryGroup<T>& group) {
  const LibraryScratch<T>& scratch = group.scratch;
  const int count = static_cast<int>(group.systems.count());
  const int n = group.systems.order();
  const int columns = group.systems.columns();
  if (columns == 0) return absl::OkStatus();
  if (PreferBatched(sizeof(T), n, count)) {
    int bad_argument = 0;  // The returned status reports it too.
    return Check(
        VendorLu<T>::kSolveBatch(context.blas, CUBLAS_OP_N, n, columns,
                                 scratch.lu_pointers, n, scratch.pivots,
                                 scratch.rhs_pointers, n, &bad_argument, count),
        "solve a batch");
  }
  for (int64_t system = 0; system < count; ++system) {
    SOLVENT_RETURN_IF_ERROR(Check(
        VendorLu<T>::kSolve(context.solver, CUBLAS_OP_N, n, columns,
                            group.lu(system), n, scratch.pivots + system * n,
                            group.rhs(system), n, scratch.info),
        "solve a system"));
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status SolveGroup(const CudaContext& context,
                        const LibraryGroup<T>& group) {
  const Systems<T>& systems = group.systems;

  SOLVENT_RETURN_IF_ERROR(CopyInputs(context, group));
  SOLVENT_RETURN_IF_ERROR(Factor(context, group));
  SOLVENT_RETURN_IF_ERROR(Launch(context, InspectPivots<T>,
                                 systems.count() * systems.order(), group));
  SOLVENT_RETURN_IF_ERROR(Substitute(context, group));
  SOLVENT_RETURN_IF_ERROR(Launch(context, CopySolutions<T>,
                                 systems.count() * systems.x_size(), group));
  return Conclude(context, systems, group.scratch.findings);
}

}  // namespace

template <typename T>
absl::Status EnqueueWithLibrary(const SolvePlan& plan,
                                const CudaContext& context, UnitRange range,
                                const Operands& operands) {
  Carver carver(operands.scratch);
  const LibraryScratch<T> scratch(plan, carver);
  const int64_t group_size = LibraryScratch<T>::GroupSize(plan);
  for (int64_t begin = range.begin; begin < range.end; begin += group_size) {
    const UnitRange part{begin, std::min(begin + group_size, range.end)};
    SOLVENT_RETURN_IF_ERROR(
        SolveGroup<T>(context, {Systems<T>(plan, part, operands), scratch}));
  }
  return absl::OkStatus();
}

template absl::Status EnqueueWithLibrary<float>(const SolvePlan&,
                                                const CudaContext&, UnitRange,
                                                const Operands&);
template absl::Status EnqueueWithLibrary<double>(const SolvePlan&,
                                                 const CudaContext&, UnitRange,
                                                 const Operands&);

}  // namespace solvent::kernels
