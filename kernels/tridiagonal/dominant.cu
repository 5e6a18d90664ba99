#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/tridiagonal/cuda.h"
#include "kernels/tridiagonal/tiles.h"

namespace solvent::kernels::tridiagonal {
namespace {

// About as many tiles as fit in a large multiprocessor's shared memory.
constexpr int kResidentTiles = 4;

template <typename T>
__global__ void __launch_bounds__(kTileLeaves<T>, kResidentTiles)
    RunTiles(const __grid_constant__ Systems<T> systems,
             const __grid_constant__ Attempt<T> attempt, Pass pass) {
  BlockTeam team;
  Tile<T>(attempt, systems.count(), blockIdx.x, SharedMemory())
      .Run(team, systems, pass);
}

template <typename T>
__global__ void __launch_bounds__(kDefaultBlock)
    SolveOuterTrees(const __grid_constant__ Attempt<T> attempt) {
  BlockTeam team;
  SolveOuterTree(team, attempt, blockIdx.x);
}

}  // namespace

template <typename T>
absl::Status EnqueueDominant(const CudaContext& context,
                             const Systems<T>& systems,
                             const Attempt<T>& attempt) {
  const Tiling<T>& tiling = attempt.tiling;
  const auto run = [&](Pass pass) {
    const Grid grid{tiling.Tiles(systems.count()), kTileLeaves<T>,
                    tiling.tile_bytes()};
    return Launch(context, RunTiles<T>, grid, systems, attempt, pass);
  };
  if (!tiling.is_long()) return run(Pass::kWhole);

  SOLVENT_RETURN_IF_ERROR(run(Pass::kCondense));
  const int threads =
      WidthAt(tiling.pieces_per_system, 1) <= kWarp ? kWarp : kDefaultBlock;
  SOLVENT_RETURN_IF_ERROR(Launch(context, SolveOuterTrees<T>,
                                 Grid{systems.count(), threads}, attempt));
  return run(Pass::kExpand);
}

#define SOLVENT_INSTANTIATE(T)                                                 \
  template absl::Status EnqueueDominant(const CudaContext&, const Systems<T>&, \
                                        const Attempt<T>&)
SOLVENT_INSTANTIATE(float);
SOLVENT_INSTANTIATE(double);
SOLVENT_INSTANTIATE(Complex<float>);
SOLVENT_INSTANTIATE(Complex<double>);

}  // namespace solvent::kernels::tridiagonal
