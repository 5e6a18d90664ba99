// A group of lanes solves one small system: it reads a and b once, writes x and
// the status, and keeps the factors in registers.

#ifndef SOLVENT_KERNELS_DENSE_REGISTER_SOLVE_CUH_
#define SOLVENT_KERNELS_DENSE_REGISTER_SOLVE_CUH_

#include "kernels/core/status.h"
#include "kernels/cuda/warp.cuh"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

// `Matrix` is a RegisterLu or a RegisterCholesky. A group with no system of its
// own must still join the shuffles: it redoes another's, and is not `active`.
template <int kLanes, typename Matrix, typename T>
__device__ __forceinline__ void SolveInRegisters(Matrix& matrix,
                                                 const System<T>& system,
                                                 bool active) {
  const auto for_own_rows = [&](int column, auto visit) {
#pragma unroll
    for (int r = 0; r < Matrix::kRows; ++r) {
      if (active && matrix.Row(r) < system.order && column < system.columns) {
        visit(r, matrix.Row(r) * system.columns + column);
      }
    }
  };
  T y[Matrix::kRows] = {};
  const auto load = [&](int r, int index) { y[r] = system.b[index]; };

  for_own_rows(0, load);  // In flight while a is factored.
  Findings findings = matrix.Factor(system.a);
  for (int column = 0; column < system.columns; ++column) {
    if (column > 0) for_own_rows(column, load);
#pragma unroll
    for (const T value : y) findings |= InspectInput<T>(MagnitudeOf(value));
    matrix.Solve(y);
    for_own_rows(column, [&](int r, int index) {
      findings |= InspectResult(y[r]);
      system.x[index] = y[r] + T{};  // As Unscaled does.
    });
#pragma unroll
    for (T& value : y) value = {};
  }

  findings = GroupOr<kLanes>(findings);
  if (active && matrix.Row(0) == 0) *system.status = StatusByte(findings);
#pragma unroll 1
  for (int column = 0; Failed(findings) && column < system.columns; ++column) {
    for_own_rows(column,
                 [&](int, int index) { system.x[index] = NotANumber<T>(); });
  }
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_REGISTER_SOLVE_CUH_
