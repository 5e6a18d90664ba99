// Overloads of householder.h's divisions by R, for teams of whole warps. They
// go a tile of 32 columns at a time, and one warp solves each tile.

#ifndef SOLVENT_KERNELS_LSTSQ_TRIANGLES_CUH_
#define SOLVENT_KERNELS_LSTSQ_TRIANGLES_CUH_

#include <algorithm>
#include <concepts>
#include <functional>

#include "kernels/core/divisor.h"
#include "kernels/cuda/teams.cuh"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/squad.cuh"

namespace solvent::kernels::lstsq {

// For one warp: divides by the tile on R's diagonal from `first` to `end`.
template <bool kAdjoint, typename W>
__device__ void DivideByTile(const Factors<W>& f, int first, int end,
                             W* vector) {
  const int own = first + WarpTeam().lane();
  const int i = std::min(own, end - 1);
  const Divisor<W> diagonal(Convert<W>(f.diagonal(i)));
  W value = own < end ? vector[own] : W{};
#pragma unroll 8
  for (int turn = 0; turn < end - first; ++turn) {
    const int k = kAdjoint ? first + turn : end - 1 - turn;
    const W entry = kAdjoint ? Conj(f.column(i)[k]) : f.column(k)[i];
    const W solved = GroupBroadcast<kWarp>(diagonal.Divide(value), k - first);
    if (kAdjoint ? i > k : i < k) value = MulAdd(-solved, entry, value);
  }
  if (own < end) vector[own] = diagonal.Divide(value);
}

template <std::derived_from<WarpTeam> Team, typename W>
__device__ void DivideByR(Team& team, const Factors<W>& f, W* vector) {
  for (int end = f.columns; end > 0; end -= kWarp) {
    const int first = std::max(end - kWarp, 0);
    if (team.warp() == 0) DivideByTile<false>(f, first, end, vector);
    team.Sync();
    for (int i = team.rank(); i < first; i += team.size()) {
      W value = vector[i];
#pragma unroll 16
      for (int k = end - 1; k >= end - kWarp; --k) {
        value = MulAdd(-vector[k], f.column(k)[i], value);
      }
      vector[i] = value;
    }
    team.Sync();
  }
}

template <std::derived_from<WarpTeam> Team, typename W>
__device__ void DivideByAdjointR(Team& team, const Factors<W>& f, W* vector) {
  for (int first = 0; first < f.columns; first += kWarp) {
    const int end = std::min(first + kWarp, f.columns);
    for (int k = first + team.warp(); first > 0 && k < end; k += team.warps()) {
      W sum{};
#pragma unroll 8
      for (int i = team.lane(); i < first; i += kWarp) {
        sum = MulAdd(Conj(f.column(k)[i]), vector[i], sum);
      }
      sum = team.OwnWarp().Reduce(sum, std::plus<>());
      if (team.lane() == 0) vector[k] = vector[k] - sum;
    }
    team.Sync();
    if (team.warp() == 0) DivideByTile<true>(f, first, end, vector);
    team.Sync();
  }
}

// R is small beside a squad's matrix, so one block does it.
template <typename W>
__device__ void DivideByR(SquadTeam& team, const Factors<W>& f, W* vector) {
  if (team.block() == 0) DivideByR(team.OwnBlock(), f, vector);
  team.Sync();
}

template <typename W>
__device__ void DivideByAdjointR(SquadTeam& team, const Factors<W>& f,
                                 W* vector) {
  if (team.block() == 0) DivideByAdjointR(team.OwnBlock(), f, vector);
  team.Sync();
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_TRIANGLES_CUH_
