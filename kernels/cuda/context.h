#ifndef SOLVENT_KERNELS_CUDA_CONTEXT_H_
#define SOLVENT_KERNELS_CUDA_CONTEXT_H_

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include "kernels/core/refusal.h"

namespace solvent::kernels {

// Lent by a worker for one call, on its own thread. The handles are bound to
// the stream.
struct CudaContext {
  cudaStream_t stream = nullptr;
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;  // Static and dynamic together.
  // In host memory that kernels can address: for a rare store, never for reads.
  // Threads that store at once must store the same value.
  Refusal* refusal = nullptr;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_CONTEXT_H_
