#include "kernels/solve/fused.cuh"

namespace solvent::kernels {

template absl::Status EnqueueFused(const CudaContext&, Method,
                                   const Systems<Complex<double>>&);

}  // namespace solvent::kernels
