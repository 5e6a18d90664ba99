// The kernel for small orders: reads a and b once, writes x and the status, and
// keeps the factors in registers.

#ifndef SOLVENT_KERNELS_SOLVE_FUSED_CUH_
#define SOLVENT_KERNELS_SOLVE_FUSED_CUH_

#include <cstdint>
#include <limits>
#include <tuple>

#include "kernels/core/errors.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/solve/conclude.cuh"
#include "kernels/solve/cuda.h"
#include "kernels/solve/register_lu.cuh"
#include "kernels/solve/scratch.h"
#include "kernels/solve/tuning.h"

namespace solvent::kernels {

// How the right-hand sides of one system are dealt to groups of lanes.
struct ColumnShares {
  int groups;
  int columns_each;
  Findings* findings;  // Where the groups meet; null if there is only one.
};

template <typename T, typename Tiling>
__global__ void __launch_bounds__(Tiling::kWarps* kWarp, Tiling::kBlocks)
    FusedSolveKernel(const __grid_constant__ Systems<T> systems,
                     const ColumnShares shares) {
  using Lu = RegisterLu<T, Tiling::kOrder, Tiling::kLanes>;
  __shared__ typename Lu::Tile tiles[Tiling::kWarps];
  Lu lu(tiles[threadIdx.x / kWarp], systems.order());

  int64_t system = GlobalThread() / Tiling::kLanes;
  int first_column = 0;
  if (shares.groups > 1) {
    first_column = system % shares.groups * shares.columns_each;
    system /= shares.groups;
  }
  // Lanes past the end must join the shuffles: they redo a system in silence.
  const bool active = system < systems.count();
  if (!active) system = systems.count() - 1;
  const auto [a, b] = systems.inputs(system);
  T* x = systems.x(system);

  const int stride = systems.columns();
  const auto for_own_rows = [&](int column, auto visit) {
#pragma unroll
    for (int r = 0; r < Lu::kRows; ++r) {
      if (active && lu.Row(r) < systems.order() && column < stride) {
        visit(r, lu.Row(r) * stride + column);
      }
    }
  };
  T y[Lu::kRows] = {};
  const auto load = [&](int r, int index) { y[r] = b[index]; };

  for_own_rows(first_column, load);  // In flight while a is factored.
  Findings findings = lu.Factor(a);
  for (int i = 0; i < shares.columns_each; ++i) {
    const int column = first_column + i;
    if (i > 0) for_own_rows(column, load);
#pragma unroll
    for (const T value : y) findings |= InspectInput<T>(MagnitudeOf(value));
    lu.Solve(y);
    for_own_rows(column, [&](int r, int index) {
      findings |= InspectResult(y[r]);
      x[index] = y[r];
    });
#pragma unroll
    for (T& value : y) value = 0;
  }

  findings = GroupOr<Tiling::kLanes>(findings);
  if (shares.findings != nullptr) {
    if (active && lu.Row(0) == 0) Report(&shares.findings[system], findings);
    return;
  }
  if (active && lu.Row(0) == 0) systems.status(system) = StatusByte(findings);
#pragma unroll 1
  for (int column = 0; Failed(findings) && column < stride; ++column) {
    for_own_rows(column, [&](int, int index) {
      x[index] = std::numeric_limits<T>::quiet_NaN();
    });
  }
}

// Launches the first of the tilings that holds the systems.
template <typename T, typename Tiling, typename... Larger>
absl::Status LaunchFused(const CudaContext& context, const Systems<T>& systems,
                         const ColumnShares& shares,
                         std::tuple<Tiling, Larger...>) {
  if constexpr (sizeof...(Larger) > 0) {
    if (systems.order() > Tiling::kOrder) {
      return LaunchFused(context, systems, shares, std::tuple<Larger...>());
    }
  }
  return Launch<Tiling::kWarps * kWarp>(
      context, FusedSolveKernel<T, Tiling>,
      systems.count() * shares.groups * Tiling::kLanes, systems, shares);
}

template <typename T>
absl::Status EnqueueFused(const SolvePlan& plan, const CudaContext& context,
                          UnitRange range, const Operands& operands) {
  const Systems<T> systems(plan, range, operands);
  Carver carver(operands.scratch);
  Findings* findings = SharedFindings(plan, carver);
  if (findings == nullptr) {
    return LaunchFused(context, systems, {1, plan.columns}, Tilings<T>());
  }
  const int groups = CeilDiv(plan.columns, kColumnsPerGroup);
  const int columns_each = CeilDiv(plan.columns, groups);
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMemsetAsync(findings, 0, systems.count() * sizeof(Findings),
                            context.stream),
            "clear the findings"));
  SOLVENT_RETURN_IF_ERROR(LaunchFused(
      context, systems, {groups, columns_each, findings}, Tilings<T>()));
  return Conclude(context, systems, findings);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_FUSED_CUH_
