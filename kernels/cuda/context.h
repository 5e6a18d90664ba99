#ifndef SOLVENT_KERNELS_CUDA_CONTEXT_H_
#define SOLVENT_KERNELS_CUDA_CONTEXT_H_

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

namespace solvent::kernels {

// Lent by a worker for one call, on its own thread. The handles are bound to
// the stream.
struct CudaContext {
  cudaStream_t stream = nullptr;
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_CONTEXT_H_
