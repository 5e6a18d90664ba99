// The kernels around a library's LU: they hand it finite, scaled, column-major
// copies, and check what it leaves.

#ifndef SOLVENT_KERNELS_SOLVE_LIBRARY_KERNELS_CUH_
#define SOLVENT_KERNELS_SOLVE_LIBRARY_KERNELS_CUH_

#include <cstdint>

#include "kernels/core/scaling.h"
#include "kernels/core/status.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/solve/conclude.cuh"
#include "kernels/solve/scratch.h"
#include "kernels/solve/systems.h"

namespace solvent::kernels {

template <typename T>
struct LibraryGroup {
  SOLVENT_PORTABLE T* lu(int64_t system) const {
    return scratch.lu + system * systems.a_size();
  }
  SOLVENT_PORTABLE T* rhs(int64_t system) const {
    return scratch.rhs + system * systems.x_size();
  }

  Systems<T> systems;
  LibraryScratch<T> scratch;
};

// Splits a flat index into a system and one of its `per_system` pieces of work.
struct Piece {
  __device__ Piece(int64_t flat, int per_system)
      : flat(flat), system(flat / per_system), index(flat % per_system) {}

  int64_t flat;
  int64_t system;
  int index;
};

// A warp a row of a.
template <typename T>
__global__ void MeasureRows(const __grid_constant__ LibraryGroup<T> group) {
  const int n = group.systems.order();
  const Piece row(GlobalThread() / kWarp, n);
  if (row.system >= group.systems.count()) return;
  const int lane = threadIdx.x % kWarp;

  const T* a = group.systems.inputs(row.system).a + row.index * n;
  RowScale<T> scale;
  for (int j = lane; j < n; j += kWarp) scale.Include(a[j]);
  scale = {GroupMax<kWarp>(scale.peak), ~GroupMax<kWarp>(~scale.floor)};
  scale.Settle();
  if (lane == 0) group.scratch.rows[row.flat] = scale;
}

// A warp a system: lifts its rows, and starts its findings and its pointers.
template <typename T>
__global__ void BeginSystems(const __grid_constant__ LibraryGroup<T> group) {
  const int n = group.systems.order();
  const int64_t system = GlobalThread() / kWarp;
  if (system >= group.systems.count()) return;
  const int lane = threadIdx.x % kWarp;

  RowScale<T>* rows = group.scratch.rows + system * n;
  Lift<T> lift;
  Findings findings = 0;
  for (int i = lane; i < n; i += kWarp) {
    lift.Include(rows[i]);
    findings |= InspectInput<T>(rows[i].peak);
  }
  lift = {GroupMax<kWarp>(lift.wanted), GroupMax<kWarp>(lift.top)};
  findings = GroupOr<kWarp>(findings);
  for (int i = lane; i < n; i += kWarp) rows[i].shift += lift.shift();
  if (lane != 0) return;
  group.scratch.findings[system] = findings;
  group.scratch.lu_pointers[system] = group.lu(system);
  group.scratch.rhs_pointers[system] = group.rhs(system);
}

// A block a square tile of a. A matrix that is not finite becomes the identity,
// since a NaN can leave a library with wild pivot indices.
template <typename T>
__global__ void CopyMatrices(const __grid_constant__ LibraryGroup<T> group) {
  __shared__ T transposed[kWarp][kWarp + 1];
  const int n = group.systems.order();
  const int tiles = CeilDiv(n, kWarp);
  const Piece tile(blockIdx.x, tiles * tiles);
  const int top = tile.index / tiles * kWarp;
  const int left = tile.index % tiles * kWarp;
  const int lane = threadIdx.x % kWarp;

  const T* a = group.systems.inputs(tile.system).a;
  const RowScale<T>* rows = group.scratch.rows + tile.system * n;
  const bool finite = !Failed(group.scratch.findings[tile.system]);
  for (int i = threadIdx.x / kWarp; i < kWarp; i += kDefaultBlock / kWarp) {
    const int row = top + i;
    const int column = left + lane;
    if (row >= n || column >= n) continue;
    transposed[lane][i] = finite ? a[row * n + column] * rows[row].factor()
                                 : static_cast<T>(row == column);
  }
  __syncthreads();
  for (int j = threadIdx.x / kWarp; j < kWarp; j += kDefaultBlock / kWarp) {
    if (top + lane >= n || left + j >= n) continue;
    group.lu(tile.system)[(left + j) * n + top + lane] = transposed[j][lane];
  }
}

// A warp a right-hand side.
template <typename T>
__global__ void CopyColumns(const __grid_constant__ LibraryGroup<T> group) {
  const int n = group.systems.order();
  const int stride = group.systems.columns();
  const Piece column(GlobalThread() / kWarp, stride);
  if (column.system >= group.systems.count()) return;
  const int lane = threadIdx.x % kWarp;

  const T* b = group.systems.inputs(column.system).b + column.index;
  const RowScale<T>* rows = group.scratch.rows + column.system * n;
  Findings findings = 0;
  ColumnScale<T> scale;
  for (int i = lane; i < n; i += kWarp) {
    findings |= InspectInput<T>(MagnitudeOf(b[i * stride]));
    scale.Include(b[i * stride], rows[i]);
  }
  scale = {GroupMax<kWarp>(scale.top), GroupMax<kWarp>(scale.solution)};
  const int shift = scale.shift();
  T* rhs = group.rhs(column.system) + column.index * n;
  for (int i = lane; i < n; i += kWarp) {
    rhs[i] = ldexp(b[i * stride], shift + rows[i].shift);
  }
  if (lane == 0) group.scratch.shifts[column.flat] = shift;
  Report(&group.scratch.findings[column.system], findings);
}

// A thread a pivot. Also forces its row swap into range, in case the
// factorisation overflowed.
template <typename T>
__global__ void InspectPivots(const __grid_constant__ LibraryGroup<T> group) {
  const int n = group.systems.order();
  const Piece pivot(GlobalThread(), n);
  if (pivot.system >= group.systems.count()) return;
  const int* swaps = group.scratch.raw_pivots + pivot.system * n;
  const auto partner = [&](int k) { return min(max(swaps[k], k + 1), n) - 1; };

  // Undoing the swaps finds the row that the pivot came from.
  int row = partner(pivot.index);
  group.scratch.pivots[pivot.flat] = row + 1;
#pragma unroll 8
  for (int k = pivot.index - 1; k >= 0; --k) row = partner(k) == row ? k : row;

  const T value = group.lu(pivot.system)[pivot.index * (n + 1)];
  const RowScale<T>& scale = group.scratch.rows[pivot.system * n + row];
  Report(&group.scratch.findings[pivot.system], InspectPivot(value, scale, n));
}

// A thread an element of x.
template <typename T>
__global__ void CopySolutions(const __grid_constant__ LibraryGroup<T> group) {
  const Piece element(GlobalThread(), group.systems.x_size());
  if (element.system >= group.systems.count()) return;
  const int columns = group.systems.columns();
  const int row = element.index / columns;
  const int column = element.index % columns;

  const T value =
      ldexp(group.rhs(element.system)[column * group.systems.order() + row],
            -group.scratch.shifts[element.system * columns + column]);
  group.systems.x(element.system)[element.index] = value;
  Report(&group.scratch.findings[element.system], InspectResult(value));
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_LIBRARY_KERNELS_CUH_
