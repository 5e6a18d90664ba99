// The parts of least squares that cuSOLVER and cuBLAS do.

#ifndef SOLVENT_KERNELS_LSTSQ_LIBRARY_H_
#define SOLVENT_KERNELS_LSTSQ_LIBRARY_H_

#include <cstdint>

#include <absl/status/status.h>

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/context.h"
#include "kernels/dense/vendor.h"
#include "kernels/lstsq/form.h"

namespace solvent::kernels::lstsq {

// A GPU's counterpart of LapackQr. Each call only enqueues its work.
template <typename W>
class LibraryQr {
 public:
  // `scratch` is a FactorScratch or a SolveScratch.
  template <typename Scratch>
  LibraryQr(const CudaContext& context, const Factors<W>& factors,
            const Scratch& scratch)
      : context_(context),
        m_(static_cast<int>(factors.rows)),
        n_(factors.columns),
        qr_(Native(factors.qr)),
        tau_(Native(factors.tau)),
        workspace_(Native(scratch.workspace)),
        workspace_size_(scratch.workspace_size),
        info_(scratch.info) {}

  absl::Status Triangulate() const {
    int size = 0;
    SOLVENT_RETURN_IF_ERROR(CheckWorkspace(
        Vendor<W>::kQrWorkspace(context_.solver, m_, n_, qr_, m_, &size),
        size));
    return Check(Vendor<W>::kQr(context_.solver, m_, n_, qr_, m_, tau_,
                                workspace_, size, info_),
                 "factor a matrix");
  }

  absl::Status ApplyQ(bool adjoint, const Panel<W>& panel) const {
    const auto call = [&](auto routine, auto... rest) {
      return routine(context_.solver, CUBLAS_SIDE_LEFT, OperationFor(adjoint),
                     m_, panel.count, n_, qr_, m_, tau_, Native(panel.first),
                     panel.stride, rest...);
    };
    int size = 0;
    SOLVENT_RETURN_IF_ERROR(
        CheckWorkspace(call(Vendor<W>::kApplyQWorkspace, &size), size));
    return Check(call(Vendor<W>::kApplyQ, workspace_, size, info_),
                 "multiply by Q");
  }

  absl::Status DivideByR(bool adjoint, const Panel<W>& panel) const {
    W one = Convert<W>(1.0);
    return Check(
        Vendor<W>::kSolveTriangular(
            context_.blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER,
            OperationFor(adjoint), CUBLAS_DIAG_NON_UNIT, n_, panel.count,
            Native(&one), qr_, m_, Native(panel.first), panel.stride),
        "divide by R");
  }

 private:
  using Element = typename Vendor<W>::Native;

  static cublasOperation_t OperationFor(bool adjoint) {
    return !adjoint ? CUBLAS_OP_N : kIsComplex<W> ? CUBLAS_OP_C : CUBLAS_OP_T;
  }

  // `size` is a reference, since the query in the same call sets it.
  absl::Status CheckWorkspace(cusolverStatus_t query, const int& size) const {
    SOLVENT_RETURN_IF_ERROR(Check(query, "size its workspace"));
    if (0 <= size && size <= workspace_size_) return absl::OkStatus();
    return Error(Reason::kDeviceFault, "cuSOLVER asks for a workspace of ",
                 size, " elements; the plan reserved ", workspace_size_);
  }

  const CudaContext& context_;
  const int m_;
  const int n_;
  Element* const qr_;
  Element* const tau_;
  Element* const workspace_;
  const int64_t workspace_size_;
  int* const info_;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_LIBRARY_H_
