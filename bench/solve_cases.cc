#include <optional>
#include <regex>
#include <vector>

#include "bench/backward_error.h"
#include "bench/kernel_cases.h"
#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/vendor_lu.h"
#include "kernels/solve/solve.h"
#include "kernels/solve/tuning.h"

namespace solvent::bench {
namespace {

using kernels::ArraySpec;
using kernels::Check;
using kernels::DeviceSpan;
using kernels::Dtype;

struct SolveCase {
  enum class Peer { kCublasBatched, kCusolver };

  Dtype dtype;
  int order;
  int systems;
  Peer peer;
};

// The vendor's getrf and getrs at their best: they factor the row-major
// matrices as they lie and solve transposed, and restoring the inputs that they
// overwrite is not timed.
template <typename T>
class VendorSolver {
  using Lu = kernels::VendorLu<T>;

 public:
  VendorSolver(Gpu& gpu, const SolveCase& solve)
      : gpu_(gpu),
        context_(gpu.context()),
        peer_(solve.peer),
        n_(solve.order),
        count_(solve.systems) {}

  absl::StatusOr<double> Time(DeviceSpan a, DeviceSpan b) {
    SOLVENT_ASSIGN_OR_RETURN(lu_, gpu_.Allocate(a.size));
    SOLVENT_ASSIGN_OR_RETURN(x_, gpu_.Allocate(b.size));
    SOLVENT_ASSIGN_OR_RETURN(pivots_, gpu_.Allocate(sizeof(int) * n_ * count_));
    SOLVENT_ASSIGN_OR_RETURN(info_, gpu_.Allocate(sizeof(int) * count_));
    const auto restore = [&] {
      SOLVENT_RETURN_IF_ERROR(Copy(a.data, lu_));
      return Copy(b.data, x_);
    };
    return peer_ == SolveCase::Peer::kCusolver ? TimeEach(restore)
                                               : TimeBatch(restore);
  }

  DeviceSpan x() const { return x_; }

 private:
  absl::Status Copy(const void* from, DeviceSpan to) {
    return Check(cudaMemcpyAsync(to.data, from, to.size, cudaMemcpyDefault,
                                 context_.stream),
                 "copy");
  }

  absl::StatusOr<T**> PointersTo(DeviceSpan batch, int64_t step) {
    std::vector<T*> pointers(count_);
    for (int i = 0; i < count_; ++i) pointers[i] = batch.as<T>() + i * step;
    SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan span,
                             gpu_.Allocate(sizeof(T*) * count_));
    SOLVENT_RETURN_IF_ERROR(
        Copy(static_cast<const void*>(pointers.data()), span));
    SOLVENT_RETURN_IF_ERROR(
        Check(cudaStreamSynchronize(context_.stream), "wait"));
    return span.as<T*>();
  }

  absl::StatusOr<double> TimeBatch(const Gpu::Work& restore) {
    SOLVENT_ASSIGN_OR_RETURN(T * *lus, PointersTo(lu_, n_ * n_));
    SOLVENT_ASSIGN_OR_RETURN(T * *xs, PointersTo(x_, n_));
    const auto work = [&] {
      int bad_argument = 0;
      SOLVENT_RETURN_IF_ERROR(
          Check(Lu::kFactorBatch(context_.blas, n_, lus, n_, pivots_.as<int>(),
                                 info_.as<int>(), count_),
                "factor"));
      return Check(
          Lu::kSolveBatch(context_.blas, CUBLAS_OP_T, n_, 1, lus, n_,
                          pivots_.as<int>(), xs, n_, &bad_argument, count_),
          "solve");
    };
    return gpu_.Time(work, restore);
  }

  absl::StatusOr<double> TimeEach(const Gpu::Work& restore) {
    int elements = 0;
    SOLVENT_RETURN_IF_ERROR(Check(
        Lu::kWorkspace(context_.solver, n_, n_, lu_.as<T>(), n_, &elements),
        "size its workspace"));
    SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan workspace,
                             gpu_.Allocate(sizeof(T) * elements));
    const auto work = [&] {
      for (int64_t i = 0; i < count_; ++i) {
        T* lu = lu_.as<T>() + i * n_ * n_;
        SOLVENT_RETURN_IF_ERROR(Check(
            Lu::kFactor(context_.solver, n_, n_, lu, n_, workspace.as<T>(),
                        pivots_.as<int>(), info_.as<int>()),
            "factor"));
        SOLVENT_RETURN_IF_ERROR(
            Check(Lu::kSolve(context_.solver, CUBLAS_OP_T, n_, 1, lu, n_,
                             pivots_.as<int>(), x_.as<T>() + i * n_, n_,
                             info_.as<int>()),
                  "solve"));
      }
      return absl::OkStatus();
    };
    return gpu_.Time(work, restore);
  }

  Gpu& gpu_;
  const kernels::CudaContext context_;
  const SolveCase::Peer peer_;
  const int n_;
  const int count_;
  DeviceSpan lu_;
  DeviceSpan x_;
  DeviceSpan pivots_;
  DeviceSpan info_;
};

template <typename T>
absl::StatusOr<Measurement> MeasureAs(Gpu& gpu, const SolveCase& solve) {
  const int n = solve.order;
  SOLVENT_ASSIGN_OR_RETURN(
      const ArraySpec a_spec,
      ArraySpec::Create(solve.dtype, {solve.systems, n, n}));
  SOLVENT_ASSIGN_OR_RETURN(
      const ArraySpec b_spec,
      ArraySpec::Create(solve.dtype, {solve.systems, n, 1}));
  SOLVENT_ASSIGN_OR_RETURN(const kernels::SolvePlan plan,
                           PlanSolve(a_spec, b_spec));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan a, gpu.Random(a_spec));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan b, gpu.Random(b_spec));

  SOLVENT_ASSIGN_OR_RETURN(const Gpu::Timed ours,
                           gpu.Time(*MakeOperation(plan), {a, b}));
  VendorSolver<T> vendor(gpu, solve);
  SOLVENT_ASSIGN_OR_RETURN(const double peer_seconds, vendor.Time(a, b));

  SOLVENT_ASSIGN_OR_RETURN(const T* host_a, gpu.Download<T>(a));
  SOLVENT_ASSIGN_OR_RETURN(const T* host_b, gpu.Download<T>(b));
  SOLVENT_ASSIGN_OR_RETURN(const T* our_x, gpu.Download<T>(ours.outputs[0]));
  SOLVENT_ASSIGN_OR_RETURN(const T* peer_x, gpu.Download<T>(vendor.x()));
  SOLVENT_RETURN_IF_ERROR(kernels::Within(
      "ours", CheckSolutions(host_a, host_b, our_x, n, solve.systems)));
  SOLVENT_RETURN_IF_ERROR(kernels::Within(
      "the peer", CheckSolutions(host_a, host_b, peer_x, n, solve.systems)));
  return Measurement{ours.seconds, peer_seconds, gpu.model()};
}

// solve_DTYPE_nORDER: 2^27 matrix elements, but at most 2^22 systems; from
// order 1,024 on, one system. With _xSYSTEMS, the peer is the library that we
// do not choose at that size, which checks the choice.
std::optional<SolveCase> Parse(const std::string& name) {
  using Peer = SolveCase::Peer;
  std::smatch parts;
  if (!std::regex_match(
          name, parts,
          std::regex(
              R"(solve_f(32|64)_n([1-9]\d{0,3})(?:_x([1-9]\d{0,6}))?)"))) {
    return std::nullopt;
  }
  const Dtype dtype = parts[1] == "32" ? Dtype::kFloat32 : Dtype::kFloat64;
  const int order = std::stoi(parts[2]);
  if (parts[3].matched) {
    const int systems = std::stoi(parts[3]);
    const int64_t group =
        kernels::LibraryGroupSize(SizeOf(dtype), order, 1, systems);
    return SolveCase{dtype, order, systems,
                     kernels::PreferBatched(SizeOf(dtype), order, group)
                         ? Peer::kCusolver
                         : Peer::kCublasBatched};
  }
  if (order >= 1024) return SolveCase{dtype, order, 1, Peer::kCusolver};
  return SolveCase{dtype, order, std::min((1 << 27) / (order * order), 1 << 22),
                   Peer::kCublasBatched};
}

}  // namespace

KernelCase FindSolveCase(const std::string& name) {
  const std::optional<SolveCase> solve = Parse(name);
  if (!solve) return nullptr;
  return [solve = *solve](Gpu& gpu) {
    return WithFloatType(
        solve.dtype, [&]<typename T>(T) { return MeasureAs<T>(gpu, solve); });
  };
}

}  // namespace solvent::bench
