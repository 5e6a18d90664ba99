// cuBLAS's and cuSOLVER's routines, by element type.

#ifndef SOLVENT_KERNELS_DENSE_VENDOR_H_
#define SOLVENT_KERNELS_DENSE_VENDOR_H_

#include <type_traits>

#include <cublas_v2.h>
#include <cusolverDn.h>

#include "kernels/core/scalar.h"

namespace solvent::kernels {

template <typename T>
struct Vendor;

template <>
struct Vendor<float> {
  using Native = float;
  static constexpr auto kLuBatch = cublasSgetrfBatched;
  static constexpr auto kLuWorkspace = cusolverDnSgetrf_bufferSize;
  static constexpr auto kLu = cusolverDnSgetrf;
  static constexpr auto kCholeskyBatch = cusolverDnSpotrfBatched;
  static constexpr auto kCholeskyWorkspace = cusolverDnSpotrf_bufferSize;
  static constexpr auto kCholesky = cusolverDnSpotrf;
  static constexpr auto kSolveBatch = cublasSgetrsBatched;
  static constexpr auto kSolve = cusolverDnSgetrs;
  static constexpr auto kCholeskySolveBatch = cusolverDnSpotrsBatched;
};

template <>
struct Vendor<double> {
  using Native = double;
  static constexpr auto kLuBatch = cublasDgetrfBatched;
  static constexpr auto kLuWorkspace = cusolverDnDgetrf_bufferSize;
  static constexpr auto kLu = cusolverDnDgetrf;
  static constexpr auto kCholeskyBatch = cusolverDnDpotrfBatched;
  static constexpr auto kCholeskyWorkspace = cusolverDnDpotrf_bufferSize;
  static constexpr auto kCholesky = cusolverDnDpotrf;
  static constexpr auto kSolveBatch = cublasDgetrsBatched;
  static constexpr auto kSolve = cusolverDnDgetrs;
  static constexpr auto kCholeskySolveBatch = cusolverDnDpotrsBatched;
  static constexpr auto kQrWorkspace = cusolverDnDgeqrf_bufferSize;
  static constexpr auto kQr = cusolverDnDgeqrf;
  static constexpr auto kApplyQWorkspace = cusolverDnDormqr_bufferSize;
  static constexpr auto kApplyQ = cusolverDnDormqr;
  static constexpr auto kSolveTriangular = cublasDtrsm;
};

template <>
struct Vendor<Complex<float>> {
  using Native = cuComplex;
  static constexpr auto kLuBatch = cublasCgetrfBatched;
  static constexpr auto kLuWorkspace = cusolverDnCgetrf_bufferSize;
  static constexpr auto kLu = cusolverDnCgetrf;
  static constexpr auto kCholeskyBatch = cusolverDnCpotrfBatched;
  static constexpr auto kCholeskyWorkspace = cusolverDnCpotrf_bufferSize;
  static constexpr auto kCholesky = cusolverDnCpotrf;
  static constexpr auto kSolveBatch = cublasCgetrsBatched;
  static constexpr auto kSolve = cusolverDnCgetrs;
  static constexpr auto kCholeskySolveBatch = cusolverDnCpotrsBatched;
};

template <>
struct Vendor<Complex<double>> {
  using Native = cuDoubleComplex;
  static constexpr auto kLuBatch = cublasZgetrfBatched;
  static constexpr auto kLuWorkspace = cusolverDnZgetrf_bufferSize;
  static constexpr auto kLu = cusolverDnZgetrf;
  static constexpr auto kCholeskyBatch = cusolverDnZpotrfBatched;
  static constexpr auto kCholeskyWorkspace = cusolverDnZpotrf_bufferSize;
  static constexpr auto kCholesky = cusolverDnZpotrf;
  static constexpr auto kSolveBatch = cublasZgetrsBatched;
  static constexpr auto kSolve = cusolverDnZgetrs;
  static constexpr auto kCholeskySolveBatch = cusolverDnZpotrsBatched;
  static constexpr auto kQrWorkspace = cusolverDnZgeqrf_bufferSize;
  static constexpr auto kQr = cusolverDnZgeqrf;
  static constexpr auto kApplyQWorkspace = cusolverDnZunmqr_bufferSize;
  static constexpr auto kApplyQ = cusolverDnZunmqr;
  static constexpr auto kSolveTriangular = cublasZtrsm;
};

// In complex64, cuBLAS 13.0's batched LU gives NaN for a pivot whose square
// underflows. A block for each matrix then stands in for it.
template <typename T>
inline constexpr bool kHasSoundBatchedLu = !std::is_same_v<T, Complex<float>>;

// The same memory, under the libraries' name for its type.
template <typename T>
auto* Native(T* array) {
  return reinterpret_cast<typename Vendor<T>::Native*>(array);
}
template <typename T>
auto* Native(T** arrays) {
  return reinterpret_cast<typename Vendor<T>::Native**>(arrays);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_VENDOR_H_
