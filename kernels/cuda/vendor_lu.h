// cuBLAS's and cuSOLVER's LU routines, by element type.

#ifndef SOLVENT_KERNELS_CUDA_VENDOR_LU_H_
#define SOLVENT_KERNELS_CUDA_VENDOR_LU_H_

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace solvent::kernels {

template <typename T>
struct VendorLu;

template <>
struct VendorLu<float> {
  static constexpr auto kFactorBatch = cublasSgetrfBatched;
  static constexpr auto kSolveBatch = cublasSgetrsBatched;
  static constexpr auto kWorkspace = cusolverDnSgetrf_bufferSize;
  static constexpr auto kFactor = cusolverDnSgetrf;
  static constexpr auto kSolve = cusolverDnSgetrs;
};

template <>
struct VendorLu<double> {
  static constexpr auto kFactorBatch = cublasDgetrfBatched;
  static constexpr auto kSolveBatch = cublasDgetrsBatched;
  static constexpr auto kWorkspace = cusolverDnDgetrf_bufferSize;
  static constexpr auto kFactor = cusolverDnDgetrf;
  static constexpr auto kSolve = cusolverDnDgetrs;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_VENDOR_LU_H_
