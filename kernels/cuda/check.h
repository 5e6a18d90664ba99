// Turns the results of CUDA and its libraries into statuses. `action` completes
// "failed to ...".

#ifndef SOLVENT_KERNELS_CUDA_CHECK_H_
#define SOLVENT_KERNELS_CUDA_CHECK_H_

#include <absl/status/status.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

namespace solvent::kernels {

absl::Status Check(cudaError_t result, const char* action);
absl::Status Check(cublasStatus_t result, const char* action);
absl::Status Check(cusolverStatus_t result, const char* action);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_CHECK_H_
