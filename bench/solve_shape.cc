#include "bench/solve_shape.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "bench/backward_error.h"
#include "bench/vendor_solver.h"
#include "kernels/core/errors.h"
#include "kernels/factor/factor.h"
#include "kernels/solve/solve.h"

namespace solvent::bench {
namespace {

using kernels::ArraySpec;
using kernels::DeviceSpan;

struct Seconds {
  double whole = std::numeric_limits<double>::infinity();
  double factor = whole;
  double substitute = whole;
};

template <typename T>
class Contest {
 public:
  Contest(Gpu& gpu, const SolveShape& shape) : gpu_(gpu), shape_(shape) {}

  absl::StatusOr<std::vector<StageTimes>> Run() {
    const auto [dtype, n, columns, systems] = shape_;
    SOLVENT_ASSIGN_OR_RETURN(const ArraySpec a,
                             ArraySpec::Create(dtype, {systems, n, n}));
    SOLVENT_ASSIGN_OR_RETURN(const ArraySpec b,
                             ArraySpec::Create(dtype, {systems, n, columns}));
    SOLVENT_ASSIGN_OR_RETURN(a_, gpu_.Random(a));
    SOLVENT_ASSIGN_OR_RETURN(b_, gpu_.Random(b));

    SOLVENT_RETURN_IF_ERROR(kernels::Within("ours", TimeOurs(a, b)));
    SOLVENT_RETURN_IF_ERROR(
        kernels::Within("cuBLAS", TimePeer(Peer::kCublasBatched)));
    if (systems == 1) {
      SOLVENT_RETURN_IF_ERROR(
          kernels::Within("cuSOLVER", TimePeer(Peer::kCusolver)));
    }
    std::vector<StageTimes> stages = {
        {shape_, "solve", ours_.whole, peer_.whole},
        {shape_, "solve_factored", ours_.substitute, peer_.substitute}};
    if (columns == 1)
      stages.push_back({shape_, "factor", ours_.factor, peer_.factor});
    return stages;
  }

 private:
  absl::Status TimeOurs(const ArraySpec& a, const ArraySpec& b) {
    SOLVENT_ASSIGN_OR_RETURN(const kernels::SolvePlan solve, PlanSolve(a, b));
    SOLVENT_ASSIGN_OR_RETURN(const kernels::FactorPlan factor,
                             PlanFactor(a, solve.method));
    SOLVENT_ASSIGN_OR_RETURN(
        const kernels::SolveFactoredPlan substitute,
        PlanSolveFactored(factor.outputs[0], factor.outputs[1],
                          factor.outputs[2], b));

    SOLVENT_ASSIGN_OR_RETURN(Gpu::Timed made,
                             gpu_.Time(*MakeOperation(factor), {a_}));
    made.outputs.push_back(b_);
    SOLVENT_ASSIGN_OR_RETURN(
        Gpu::Timed solved, gpu_.Time(*MakeOperation(substitute), made.outputs));
    SOLVENT_RETURN_IF_ERROR(CheckLast(solved.outputs[0], shape_.columns));
    ours_ = {made.seconds + solved.seconds, made.seconds, solved.seconds};
    if (ShouldFactorFirst(solve)) return absl::OkStatus();

    SOLVENT_ASSIGN_OR_RETURN(solved,
                             gpu_.Time(*MakeOperation(solve), {a_, b_}));
    ours_.whole = solved.seconds;
    return CheckLast(solved.outputs[0], shape_.columns);
  }

  absl::Status TimePeer(Peer peer) {
    VendorSolver<T> vendor(gpu_, peer, shape_.order, shape_.systems,
                           shape_.columns);
    const auto time = [&](Stage stage, double& least) -> absl::Status {
      SOLVENT_ASSIGN_OR_RETURN(const double seconds,
                               vendor.Time(a_, b_, stage));
      least = std::min(least, seconds);
      return absl::OkStatus();
    };
    SOLVENT_RETURN_IF_ERROR(time(Stage::kWhole, peer_.whole));
    if (shape_.columns == 1)
      SOLVENT_RETURN_IF_ERROR(time(Stage::kFactor, peer_.factor));
    SOLVENT_RETURN_IF_ERROR(time(Stage::kSubstitute, peer_.substitute));
    return CheckLast(vendor.x(), 1);
  }

  // The last `count` elements of `array` that lie `stride` apart.
  absl::StatusOr<std::vector<T>> Tail(DeviceSpan array, int count,
                                      int64_t stride) {
    const int64_t bytes = ((count - 1) * stride + 1) * sizeof(T);
    SOLVENT_ASSIGN_OR_RETURN(
        const T* values,
        gpu_.Download<T>({array.as<std::byte>() + array.size - bytes, bytes}));
    std::vector<T> tail(count);
    for (int i = 0; i < count; ++i) tail[i] = values[i * stride];
    return tail;
  }

  // The elements of a column of x and of b lie `stride` apart.
  absl::Status CheckLast(DeviceSpan x, int stride) {
    const int n = shape_.order;
    SOLVENT_ASSIGN_OR_RETURN(const auto last_a, Tail(a_, n * n, 1));
    SOLVENT_ASSIGN_OR_RETURN(const auto last_b, Tail(b_, n, stride));
    SOLVENT_ASSIGN_OR_RETURN(const auto last_x, Tail(x, n, stride));
    return CheckSolutions(last_a.data(), last_b.data(), last_x.data(), n, 1);
  }

  Gpu& gpu_;
  const SolveShape shape_;
  DeviceSpan a_;
  DeviceSpan b_;
  Seconds ours_;
  Seconds peer_;
};

}  // namespace

absl::StatusOr<std::vector<StageTimes>> TimeStages(Gpu& gpu,
                                                   const SolveShape& shape) {
  gpu.FreeAll();
  return WithInexactType(
      shape.dtype, [&]<typename T>(T) { return Contest<T>(gpu, shape).Run(); });
}

}  // namespace solvent::bench
