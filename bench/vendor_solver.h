// The peer of the dense solvers.

#ifndef SOLVENT_BENCH_VENDOR_SOLVER_H_
#define SOLVENT_BENCH_VENDOR_SOLVER_H_

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "bench/gpu.h"
#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/dense/vendor.h"

namespace solvent::bench {

enum class Peer {
  kCublasBatched,
  kCusolver,          // A call for each system.
  kCusolverCholesky,  // Batched; for real matrices that are symmetric.
};

// The vendor's routines at their best: they factor the row-major
// matrices as they lie and solve transposed, and restoring the inputs that they
// overwrite is not timed.
template <typename T>
class VendorSolver {
  using Vendor = kernels::Vendor<T>;
  using Native = typename Vendor::Native;
  using DeviceSpan = kernels::DeviceSpan;

 public:
  VendorSolver(Gpu& gpu, Peer peer, int order, int count)
      : gpu_(gpu),
        context_(gpu.context()),
        peer_(peer),
        n_(order),
        count_(count) {}

  absl::StatusOr<double> Time(DeviceSpan a, DeviceSpan b) {
    SOLVENT_ASSIGN_OR_RETURN(lu_, gpu_.Allocate(a.size));
    SOLVENT_ASSIGN_OR_RETURN(x_, gpu_.Allocate(b.size));
    SOLVENT_ASSIGN_OR_RETURN(pivots_, gpu_.Allocate(sizeof(int) * n_ * count_));
    SOLVENT_ASSIGN_OR_RETURN(info_, gpu_.Allocate(sizeof(int) * count_));
    const auto restore = [&] {
      SOLVENT_RETURN_IF_ERROR(Copy(a.data, lu_));
      return Copy(b.data, x_);
    };
    return peer_ == Peer::kCusolver ? TimeEach(restore) : TimeBatch(restore);
  }

  DeviceSpan x() const { return x_; }

 private:
  absl::Status Copy(const void* from, DeviceSpan to) {
    return kernels::Check(cudaMemcpyAsync(to.data, from, to.size,
                                          cudaMemcpyDefault, context_.stream),
                          "copy");
  }

  absl::StatusOr<Native**> PointersTo(DeviceSpan batch, int64_t step) {
    std::vector<Native*> pointers(count_);
    for (int i = 0; i < count_; ++i)
      pointers[i] = batch.as<Native>() + i * step;
    SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan span,
                             gpu_.Allocate(sizeof(T*) * count_));
    SOLVENT_RETURN_IF_ERROR(
        Copy(static_cast<const void*>(pointers.data()), span));
    SOLVENT_RETURN_IF_ERROR(
        kernels::Check(cudaStreamSynchronize(context_.stream), "wait"));
    return span.as<Native*>();
  }

  absl::StatusOr<double> TimeBatch(const Gpu::Work& restore) {
    SOLVENT_ASSIGN_OR_RETURN(Native * *lus, PointersTo(lu_, n_ * n_));
    SOLVENT_ASSIGN_OR_RETURN(Native * *xs, PointersTo(x_, n_));
    const auto cholesky = [&] {
      constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
      SOLVENT_RETURN_IF_ERROR(kernels::Check(
          Vendor::kCholeskyBatch(context_.solver, kLower, n_, lus, n_,
                                 info_.as<int>(), count_),
          "factor"));
      return kernels::Check(
          Vendor::kCholeskySolveBatch(context_.solver, kLower, n_, 1, lus, n_,
                                      xs, n_, info_.as<int>(), count_),
          "solve");
    };
    if (peer_ == Peer::kCusolverCholesky) return gpu_.Time(cholesky, restore);
    const auto work = [&] {
      int bad_argument = 0;
      SOLVENT_RETURN_IF_ERROR(kernels::Check(
          Vendor::kLuBatch(context_.blas, n_, lus, n_, pivots_.as<int>(),
                           info_.as<int>(), count_),
          "factor"));
      return kernels::Check(
          Vendor::kSolveBatch(context_.blas, CUBLAS_OP_T, n_, 1, lus, n_,
                              pivots_.as<int>(), xs, n_, &bad_argument, count_),
          "solve");
    };
    return gpu_.Time(work, restore);
  }

  absl::StatusOr<double> TimeEach(const Gpu::Work& restore) {
    int elements = 0;
    SOLVENT_RETURN_IF_ERROR(
        kernels::Check(Vendor::kLuWorkspace(context_.solver, n_, n_,
                                            lu_.as<Native>(), n_, &elements),
                       "size its workspace"));
    SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan workspace,
                             gpu_.Allocate(sizeof(T) * elements));
    const auto work = [&] {
      for (int64_t i = 0; i < count_; ++i) {
        Native* lu = lu_.as<Native>() + i * n_ * n_;
        SOLVENT_RETURN_IF_ERROR(kernels::Check(
            Vendor::kLu(context_.solver, n_, n_, lu, n_, workspace.as<Native>(),
                        pivots_.as<int>(), info_.as<int>()),
            "factor"));
        SOLVENT_RETURN_IF_ERROR(kernels::Check(
            Vendor::kSolve(context_.solver, CUBLAS_OP_T, n_, 1, lu, n_,
                           pivots_.as<int>(), x_.as<Native>() + i * n_, n_,
                           info_.as<int>()),
            "solve"));
      }
      return absl::OkStatus();
    };
    return gpu_.Time(work, restore);
  }

  Gpu& gpu_;
  const kernels::CudaContext context_;
  const Peer peer_;
  const int n_;
  const int count_;
  DeviceSpan lu_;
  DeviceSpan x_;
  DeviceSpan pivots_;
  DeviceSpan info_;
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_VENDOR_SOLVER_H_
