// A file for each dtype, so that the unrolled kernels compile in parallel.

#include "kernels/solve/fused.cuh"

namespace solvent::kernels {

template absl::Status EnqueueFused<float>(const SolvePlan&, const CudaContext&,
                                          UnitRange, const Operands&);

}  // namespace solvent::kernels
