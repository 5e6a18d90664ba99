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
  kCusolverCholesky,  // Batched; real, symmetric, one right-hand side.
};

enum class Stage { kWhole, kFactor, kSubstitute };

// The vendor's routines at their best: they factor the row-major
// matrices as they lie and solve transposed, and restoring the inputs that they
// overwrite is not timed. They take b, and leave x, as column-major.
template <typename T>
class VendorSolver {
  using Vendor = kernels::Vendor<T>;
  using Native = typename Vendor::Native;
  using DeviceSpan = kernels::DeviceSpan;

 public:
  VendorSolver(Gpu& gpu, Peer peer, int order, int count, int columns = 1)
      : gpu_(gpu),
        context_(gpu.context()),
        peer_(peer),
        n_(order),
        count_(count),
        columns_(columns) {}

  // kSubstitute uses the factors that an earlier call left.
  absl::StatusOr<double> Time(DeviceSpan a, DeviceSpan b,
                              Stage stage = Stage::kWhole) {
    if (lu_.data == nullptr) SOLVENT_RETURN_IF_ERROR(Allocate(a.size, b.size));
    const auto restore = [&] {
      if (stage != Stage::kSubstitute)
        SOLVENT_RETURN_IF_ERROR(Copy(a.data, lu_));
      return Copy(b.data, x_);
    };
    const auto work = [&] {
      const int64_t calls = peer_ == Peer::kCusolver ? count_ : 1;
      for (int64_t call = 0; call < calls; ++call) {
        if (stage != Stage::kSubstitute) SOLVENT_RETURN_IF_ERROR(Factor(call));
        if (stage != Stage::kFactor) SOLVENT_RETURN_IF_ERROR(Substitute(call));
      }
      return absl::OkStatus();
    };
    return gpu_.Time(work, restore);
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

  absl::Status Allocate(int64_t a_bytes, int64_t b_bytes) {
    SOLVENT_ASSIGN_OR_RETURN(lu_, gpu_.Allocate(a_bytes));
    SOLVENT_ASSIGN_OR_RETURN(x_, gpu_.Allocate(b_bytes));
    SOLVENT_ASSIGN_OR_RETURN(pivots_, gpu_.Allocate(sizeof(int) * n_ * count_));
    SOLVENT_ASSIGN_OR_RETURN(info_, gpu_.Allocate(sizeof(int) * count_));
    if (peer_ != Peer::kCusolver) {
      SOLVENT_ASSIGN_OR_RETURN(lus_, PointersTo(lu_, n_ * n_));
      SOLVENT_ASSIGN_OR_RETURN(xs_, PointersTo(x_, n_ * columns_));
      return absl::OkStatus();
    }
    int elements = 0;
    SOLVENT_RETURN_IF_ERROR(kernels::Check(
        Vendor::kLuWorkspace(context_.solver, n_, n_, lu(0), n_, &elements),
        "size its workspace"));
    SOLVENT_ASSIGN_OR_RETURN(workspace_, gpu_.Allocate(sizeof(T) * elements));
    return absl::OkStatus();
  }

  Native* lu(int64_t system) const {
    return lu_.as<Native>() + system * n_ * n_;
  }
  int* pivots(int64_t system) const { return pivots_.as<int>() + system * n_; }

  // These two take the whole batch, unless the peer is kCusolver.
  absl::Status Factor(int64_t system) {
    int* info = info_.as<int>();
    if (peer_ == Peer::kCublasBatched) {
      return kernels::Check(Vendor::kLuBatch(context_.blas, n_, lus_, n_,
                                             pivots(0), info, count_),
                            "factor");
    }
    return kernels::Check(
        peer_ == Peer::kCusolver
            ? Vendor::kLu(context_.solver, n_, n_, lu(system), n_,
                          workspace_.as<Native>(), pivots(system), info)
            : Vendor::kCholeskyBatch(context_.solver, CUBLAS_FILL_MODE_LOWER,
                                     n_, lus_, n_, info, count_),
        "factor");
  }
  absl::Status Substitute(int64_t system) {
    if (peer_ == Peer::kCublasBatched) {
      int bad_argument = 0;
      return kernels::Check(
          Vendor::kSolveBatch(context_.blas, CUBLAS_OP_T, n_, columns_, lus_,
                              n_, pivots(0), xs_, n_, &bad_argument, count_),
          "solve");
    }
    int* info = info_.as<int>();
    return kernels::Check(
        peer_ == Peer::kCusolver
            ? Vendor::kSolve(context_.solver, CUBLAS_OP_T, n_, columns_,
                             lu(system), n_, pivots(system),
                             x_.as<Native>() + system * n_ * columns_, n_, info)
            : Vendor::kCholeskySolveBatch(context_.solver,
                                          CUBLAS_FILL_MODE_LOWER, n_, 1, lus_,
                                          n_, xs_, n_, info, count_),
        "solve");
  }

  Gpu& gpu_;
  const kernels::CudaContext context_;
  const Peer peer_;
  const int n_;
  const int count_;
  const int columns_;
  DeviceSpan lu_;
  DeviceSpan x_;
  DeviceSpan pivots_;
  DeviceSpan info_;
  DeviceSpan workspace_;
  Native** lus_ = nullptr;
  Native** xs_ = nullptr;
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_VENDOR_SOLVER_H_
