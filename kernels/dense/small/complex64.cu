#include "kernels/dense/small/solve.cuh"

namespace solvent::kernels {

template absl::Status EnqueueSmall(const CudaContext&, Method,
                                   const SmallBatch<Complex<float>>&);

}  // namespace solvent::kernels
