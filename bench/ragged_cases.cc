// ragged_f64: a million systems, whose orders are uniform in 2 to 32.

#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "bench/backward_error.h"
#include "bench/kernel_cases.h"
#include "bench/vendor_solver.h"
#include "kernels/core/errors.h"
#include "kernels/ragged/ragged.h"

namespace solvent::bench {
namespace {

using kernels::ArraySpec;
using kernels::DeviceSpan;

constexpr int kSystems = 1'000'000;
constexpr int kMaxOrder = 32;

ArraySpec Doubles(int64_t count) {
  return ArraySpec::Create(kernels::Dtype::kFloat64, {count}).value();
}

// Both of a request's operations: checking the offsets, and solving.
absl::StatusOr<double> TimeOurs(Gpu& gpu, const std::vector<int>& orders) {
  std::vector<int64_t> rows = {0};
  int64_t elements = 0;
  for (const int n : orders) {
    rows.push_back(rows.back() + n);
    elements += n * n;
  }
  SOLVENT_ASSIGN_OR_RETURN(
      const ArraySpec offsets_spec,
      ArraySpec::Create(kernels::Dtype::kInt64, {kSystems + 1}));
  SOLVENT_ASSIGN_OR_RETURN(
      const kernels::RaggedPlan plan,
      PlanRagged(Doubles(elements), Doubles(rows.back()), offsets_spec));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan a, gpu.Random(Doubles(elements)));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan b,
                           gpu.Random(Doubles(rows.back())));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan offsets, gpu.Upload(rows));

  SOLVENT_ASSIGN_OR_RETURN(
      const Gpu::Timed starts,
      gpu.Time(*MakeOperation(PlanRaggedStarts(plan, offsets_spec).value()),
               {offsets}));
  SOLVENT_ASSIGN_OR_RETURN(
      const Gpu::Timed solve,
      gpu.Time(*MakeOperation(plan), {a, b, offsets, starts.outputs[0]}));

  SOLVENT_ASSIGN_OR_RETURN(const double* matrix, gpu.Download<double>(a));
  SOLVENT_ASSIGN_OR_RETURN(const double* host_b, gpu.Download<double>(b));
  SOLVENT_ASSIGN_OR_RETURN(const double* x,
                           gpu.Download<double>(solve.outputs[0]));
  for (int i = 0; i < kSystems; matrix += orders[i] * orders[i], ++i) {
    const absl::Status status =
        CheckSolutions(matrix, host_b + rows[i], x + rows[i], orders[i], 1);
    if (!status.ok())
      return kernels::Within(absl::StrCat("our member ", i), status);
  }
  return starts.seconds + solve.seconds;
}

// The peer gets the systems of one order side by side, at no cost.
absl::StatusOr<double> TimePeer(Gpu& gpu, int n, int count) {
  gpu.FreeAll();
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan a,
                           gpu.Random(Doubles(count * n * n)));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan b, gpu.Random(Doubles(count * n)));
  VendorSolver<double> vendor(gpu, Peer::kCublasBatched, n, count);
  SOLVENT_ASSIGN_OR_RETURN(const double seconds, vendor.Time(a, b));

  SOLVENT_ASSIGN_OR_RETURN(const double* host_a, gpu.Download<double>(a));
  SOLVENT_ASSIGN_OR_RETURN(const double* host_b, gpu.Download<double>(b));
  SOLVENT_ASSIGN_OR_RETURN(const double* x, gpu.Download<double>(vendor.x()));
  SOLVENT_RETURN_IF_ERROR(
      kernels::Within("the peer", CheckSolutions(host_a, host_b, x, n, count)));
  return seconds;
}

absl::StatusOr<Measurement> Measure(Gpu& gpu) {
  std::mt19937 generator(1);
  std::uniform_int_distribution<int> draw(2, kMaxOrder);
  std::vector<int> orders(kSystems);
  std::array<int, kMaxOrder + 1> counts = {};
  for (int& n : orders) ++counts[n = draw(generator)];

  Measurement measurement{.device = gpu.model()};
  SOLVENT_ASSIGN_OR_RETURN(measurement.ours_seconds, TimeOurs(gpu, orders));
  for (int n = draw.min(); n <= kMaxOrder; ++n) {
    SOLVENT_ASSIGN_OR_RETURN(const double seconds, TimePeer(gpu, n, counts[n]));
    measurement.peer_seconds += seconds;
  }
  return measurement;
}

}  // namespace

KernelCase FindRaggedCase(const std::string& name) {
  return name == "ragged_f64" ? Measure : nullptr;
}

}  // namespace solvent::bench
