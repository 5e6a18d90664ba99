// Who works on a problem. That fixes the order of its arithmetic, so it depends
// on the matrix's shape and dtype alone, but for SolvesByLibrary.

#ifndef SOLVENT_KERNELS_LSTSQ_TUNING_H_
#define SOLVENT_KERNELS_LSTSQ_TUNING_H_

#include <cstdint>

#include "kernels/lstsq/form.h"

namespace solvent::kernels::lstsq {

inline bool UsesLapack(const Form& form) { return form.elements() > 4096; }

// LAPACK takes up to this many right-hand sides of one matrix at a time, and is
// slower than our own code for fewer than the least.
inline constexpr int64_t kMostPanelSides = 128;
inline constexpr int64_t kLeastPanelSides = 8;

// Lets LAPACK's routines work in blocks of up to 64 columns.
inline int64_t LapackWorkspaceSize(int64_t columns) {
  return 64 * (columns + 65);
}

enum class Route { kThread, kWarp, kBlock, kSquad, kCusolver };

// What every GPU gives a block, beside a team's own needs. The problems of a
// warp's worth of threads always fit it.
inline constexpr int64_t kSureSharedBytes = 44 << 10;

// The most blocks of all squads together.
inline constexpr int kMaxSquadBlocks = 256;

// The blocks that a squad would have, to factor and to solve. A slab of 128 KiB
// is worked in about the time that the squad takes to meet.
inline int64_t FactorBlocks(const Form& form) {
  return CeilDiv(form.elements(), form.complex ? 8192 : 16384);
}
inline int64_t SolveBlocks(const Form& form) {
  return CeilDiv(form.rows, 4096);
}

inline Route SolveRoute(const Form& form) {
  if (form.rows <= 24 && form.elements() <= (form.complex ? 56 : 128)) {
    return Route::kThread;
  }
  if (form.rows <= 512 && form.columns <= 384) return Route::kWarp;
  return form.rows <= 16384 ? Route::kBlock : Route::kSquad;
}

inline Route FactorRoute(const Form& form) {
  if (form.columns == 0) return Route::kThread;
  if (form.elements() <= 2048) return SolveRoute(form);
  if (form.columns > 64 && form.elements() * form.columns > (1 << 25)) {
    return Route::kCusolver;
  }
  return FactorBlocks(form) > 1 ? Route::kSquad : Route::kBlock;
}

// The libraries take one system at a time, while our teams solve a batch side
// by side. What cuSOLVER factors has no promise of bits, so the batch may
// decide. For a very tall matrix, the workspace would dwarf the factors.
inline constexpr int64_t kWorkspacePerRow = 512;
inline bool SolvesByLibrary(const Form& form, int64_t systems, int64_t sides) {
  const bool affordable =
      form.rows <= (form.columns < kWorkspacePerRow ? 1 << 15 : 1 << 21);
  return FactorRoute(form) == Route::kCusolver && !form.refine && affordable &&
         (systems <= 2 || sides >= 32);
}

inline int BlockThreads(const Form& form) {
  return form.elements() <= 4096 ? 128 : form.elements() <= 8192 ? 256 : 512;
}

// The scratch for right-hand sides in progress, unless one alone takes more.
inline constexpr int64_t kVectorsBytes = int64_t{128} << 20;
inline constexpr int64_t kMostBlocksInScratch = 512;
inline constexpr int64_t kMostLibrarySides = 4096;

// cuSOLVER states its workspace only to a handle, so the plan bounds it, at
// twice or more what CUDA 13.0 asks for.
inline int64_t CusolverWorkspaceSize(const Form& form) {
  return 40 * form.rows + 4096 * form.columns + (1 << 22);
}
inline int64_t CusolverWorkspaceSize(const Form& form, int64_t sides) {
  return CusolverWorkspaceSize(form) + kWorkspacePerRow * (form.rows + sides);
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_TUNING_H_
