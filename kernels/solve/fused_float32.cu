#include "kernels/solve/fused.cuh"

namespace solvent::kernels {

template absl::Status EnqueueFused(const CudaContext&, Method,
                                   const Systems<float>&);

}  // namespace solvent::kernels
