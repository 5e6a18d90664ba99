// Hands a library finite, scaled, column-major copies to factor, and checks
// what it leaves.

#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/conclude.cuh"
#include "kernels/dense/eliminate.h"
#include "kernels/dense/library.h"
#include "kernels/dense/load.h"
#include "kernels/dense/vendor.h"

namespace solvent::kernels {
namespace {

// Its matrices are numbered from zero.
template <typename T>
struct Group {
  SOLVENT_PORTABLE const T* a(int64_t matrix) const {
    return matrices + (first + matrix) * n * n;
  }
  SOLVENT_PORTABLE Factors<T> factors(int64_t matrix) const {
    return batch[first + matrix];
  }

  Method method;
  const T* matrices;
  int64_t first;
  int count;
  int n;
  FactorBatch<T> batch;
  LibraryFactorer<T> scratch;
};

// A warp a row of a.
template <typename T>
__global__ void MeasureRows(const __grid_constant__ Group<T> group) {
  const Piece row(GlobalThread() / kWarp, group.n);
  if (row.system >= group.count) return;
  const int lane = threadIdx.x % kWarp;

  RowScale<T> scale;
  for (int j = lane; j < group.n; j += kWarp) {
    scale.Include(EntryToFactor(group.method, group.a(row.system), group.n,
                                row.index, j));
  }
  scale = {GroupMax<kWarp>(scale.peak), ~GroupMax<kWarp>(~scale.floor)};
  if (lane == 0) group.scratch.measured[row.flat] = scale;
}

// A block a matrix: chooses its shifts, and starts its findings and its
// pointer.
template <typename T>
__global__ void BeginMatrices(const __grid_constant__ Group<T> group) {
  BlockTeam team;
  const int64_t matrix = blockIdx.x;
  const int64_t top = matrix * group.n;
  const Findings findings =
      ChooseShifts(team, group.method, group.a(matrix), group.n,
                   group.scratch.unsorted + top,
                   [&](int i) { return group.scratch.measured[top + i]; });
  if (team.rank() != 0) return;
  group.scratch.findings[matrix] = findings;
  group.scratch.pointers[matrix] = group.factors(matrix).lu;
}

// A block a square tile of a. A matrix that is not finite becomes the identity,
// since a NaN can leave a library with wild pivot indices.
template <typename T>
__global__ void CopyMatrices(const __grid_constant__ Group<T> group) {
  __shared__ T transposed[kWarp][kWarp + 1];
  const int n = group.n;
  const int tiles = CeilDiv(n, kWarp);
  const Piece tile(blockIdx.x, tiles * tiles);
  const int top = tile.index / tiles * kWarp;
  const int left = tile.index % tiles * kWarp;
  const int lane = threadIdx.x % kWarp;

  const PivotRow* rows = group.scratch.unsorted + tile.system * n;
  const bool finite = !Failed(group.scratch.findings[tile.system]);
  for (int i = threadIdx.x / kWarp; i < kWarp; i += kDefaultBlock / kWarp) {
    const int row = top + i;
    const int column = left + lane;
    if (row >= n || column >= n) continue;
    const T entry =
        EntryToFactor(group.method, group.a(tile.system), n, row, column);
    transposed[lane][i] =
        finite ? Shifted(entry, rows[row].shift + rows[column].column_shift)
               : Convert<T>(row == column);
  }
  __syncthreads();
  for (int j = threadIdx.x / kWarp; j < kWarp; j += kDefaultBlock / kWarp) {
    if (top + lane >= n || left + j >= n) continue;
    group.factors(tile.system)(top + lane, left + j) = transposed[j][lane];
  }
}

// A thread an entry.
template <typename T>
__global__ void SplitCholeskyFactors(const __grid_constant__ Group<T> group) {
  const Piece entry(GlobalThread(), group.n * group.n);
  const int row = entry.index % group.n;
  const int column = entry.index / group.n;
  if (entry.system < group.count && row > column)
    SplitCholesky(group.factors(entry.system), row, column);
}

// The row that pivot k came from, by undoing the swaps. Each is forced into
// range, in case the factorisation overflowed.
__device__ int SourceOf(const int* swaps, int n, int pivot) {
  const auto partner = [&](int k) { return min(max(swaps[k], k + 1), n) - 1; };
  int row = partner(pivot);
#pragma unroll 8
  for (int k = pivot - 1; k >= 0; --k) row = partner(k) == row ? k : row;
  return row;
}

// A thread a pivot: finishes its row, and inspects it.
template <typename T>
__global__ void FinishPivots(const __grid_constant__ Group<T> group) {
  const Piece piece(GlobalThread(), group.n);
  if (piece.system >= group.count) return;
  const Factors<T> factors = group.factors(piece.system);
  const int64_t top = piece.system * group.n;
  const int k = piece.index;

  int source = k;
  T& pivot = factors(k, k);
  if (group.method == Method::kCholesky) {
    const bool positive = group.scratch.info[piece.system] == 0;
    pivot = positive ? T{RealPart(pivot) * RealPart(pivot)} : T{};
  } else {
    source = SourceOf(group.scratch.swaps + top, group.n, k);
  }
  const PivotRow row = factors.rows[k] = group.scratch.unsorted[top + source];
  Report(&group.scratch.findings[piece.system],
         InspectPivot(group.method, pivot, row.scale<T>(), group.n));
}

template <typename T>
__global__ void WriteStatuses(const __grid_constant__ Group<T> group) {
  const int64_t matrix = GlobalThread();
  if (matrix >= group.count) return;
  group.batch.status(group.first + matrix) =
      StatusByte(group.scratch.findings[matrix]);
}

// A block a matrix, with no library.
template <typename T>
__global__ void __launch_bounds__(kDefaultBlock)
    FactorInPlace(const __grid_constant__ Group<T> group) {
  BlockTeam team;
  const Findings findings = Factor(team, group.method, group.a(blockIdx.x),
                                   group.factors(blockIdx.x));
  if (team.rank() == 0)
    group.batch.status(group.first + blockIdx.x) = StatusByte(findings);
}

template <typename T>
absl::Status FactorTogether(const CudaContext& context, const Group<T>& group) {
  const LibraryFactorer<T>& scratch = group.scratch;
  const int n = group.n;
  if (group.method == Method::kCholesky) {
    return Check(Vendor<T>::kCholeskyBatch(
                     context.solver, CUBLAS_FILL_MODE_LOWER, n,
                     Native(scratch.pointers), n, scratch.info, group.count),
                 "factor a batch");
  }
  return Check(Vendor<T>::kLuBatch(context.blas, n, Native(scratch.pointers), n,
                                   scratch.swaps, scratch.info, group.count),
               "factor a batch");
}

template <typename T>
absl::Status FactorOne(const CudaContext& context, const Group<T>& group,
                       int64_t matrix) {
  const LibraryFactorer<T>& scratch = group.scratch;
  const bool cholesky = group.method == Method::kCholesky;
  const int n = group.n;
  auto* lu = Native(group.factors(matrix).lu);

  int needed = 0;
  SOLVENT_RETURN_IF_ERROR(Check(
      cholesky ? Vendor<T>::kCholeskyWorkspace(
                     context.solver, CUBLAS_FILL_MODE_LOWER, n, lu, n, &needed)
               : Vendor<T>::kLuWorkspace(context.solver, n, n, lu, n, &needed),
      "size its workspace"));
  if (needed > SolverWorkspaceElements(n)) {
    return Error(Reason::kDeviceFault, "cuSOLVER asks for a workspace of ",
                 needed, " elements; the plan reserved ",
                 SolverWorkspaceElements(n));
  }
  auto* workspace = Native(scratch.workspace);
  int* info = scratch.info + matrix;
  return Check(
      cholesky ? Vendor<T>::kCholesky(context.solver, CUBLAS_FILL_MODE_LOWER, n,
                                      lu, n, workspace, needed, info)
               : Vendor<T>::kLu(context.solver, n, n, lu, n, workspace,
                                scratch.swaps + matrix * n, info),
      "factor a matrix");
}

}  // namespace

template <typename T>
absl::Status LibraryFactorer<T>::Enqueue(const CudaContext& context,
                                         Method method, const T* a,
                                         UnitRange matrices,
                                         const FactorBatch<T>& factors) const {
  const int n = factors.order;
  const int64_t count = matrices.size();
  const Group<T> group{method, a,       matrices.begin, static_cast<int>(count),
                       n,      factors, *this};
  const bool together = PreferBatched(sizeof(RealOf<T>), n, count);
  if constexpr (!kHasSoundBatchedLu<T>) {
    if (together && method != Method::kCholesky)
      return Launch(context, FactorInPlace<T>, Grid{count}, group);
  }

  const int64_t tiles = CeilDiv(n, kWarp) * CeilDiv(n, kWarp);
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, MeasureRows<T>, count * n * kWarp, group));
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, BeginMatrices<T>, Grid{count}, group));
  SOLVENT_RETURN_IF_ERROR(
      Launch(context, CopyMatrices<T>, Grid{count * tiles}, group));
  if (together) {
    SOLVENT_RETURN_IF_ERROR(FactorTogether(context, group));
  } else {
    for (int64_t matrix = 0; matrix < count; ++matrix) {
      SOLVENT_RETURN_IF_ERROR(FactorOne(context, group, matrix));
    }
  }
  if (method == Method::kCholesky) {
    SOLVENT_RETURN_IF_ERROR(
        Launch(context, SplitCholeskyFactors<T>, count * n * n, group));
  }
  SOLVENT_RETURN_IF_ERROR(Launch(context, FinishPivots<T>, count * n, group));
  return Launch(context, WriteStatuses<T>, count, group);
}

template struct LibraryFactorer<float>;
template struct LibraryFactorer<double>;
template struct LibraryFactorer<Complex<float>>;
template struct LibraryFactorer<Complex<double>>;

}  // namespace solvent::kernels
