// Who works on a problem. That fixes the order of its arithmetic, so it depends
// on the matrix's shape alone.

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

enum class Route { kThread, kWarp, kBlock, kGrid, kCusolver };

// What every GPU gives a block, beside a team's own needs. The problems of a
// warp's worth of threads always fit it.
inline constexpr int64_t kSureSharedBytes = 44 << 10;

// Right-hand sides run side by side, unless they are long enough to fill a GPU.
inline Route SolveRoute(const Form& form) {
  if (form.rows <= 24 && form.elements() <= 56) return Route::kThread;
  if (form.rows <= 512 && form.elements() <= 1024) return Route::kWarp;
  return form.rows < 65536 ? Route::kBlock : Route::kGrid;
}

inline Route FactorRoute(const Form& form) {
  if (form.columns == 0) return Route::kThread;
  const Route route = SolveRoute(form);
  if (route != Route::kGrid && form.elements() * form.columns <= (1 << 25)) {
    return route;
  }
  return form.columns <= 64 ? Route::kGrid : Route::kCusolver;
}

inline int BlockThreads(const Form& form) {
  return form.elements() <= 4096 ? 128 : form.elements() <= 8192 ? 256 : 512;
}

// The scratch for right-hand sides in progress, unless one alone takes more.
inline constexpr int64_t kVectorsBytes = int64_t{128} << 20;
inline constexpr int64_t kMostBlocksInScratch = 512;

// cuSOLVER states its workspace only to a handle, so the plan bounds it, at
// twice or more what CUDA 13.0 asks for.
inline int64_t CusolverWorkspaceSize(const Form& form) {
  return 40 * form.rows + 4096 * form.columns + (1 << 22);
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_TUNING_H_
