#include "bench/solve_cliffs.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>

#include <absl/strings/str_format.h>

#include "bench/gpu.h"
#include "bench/solve_shape.h"
#include "kernels/core/errors.h"

namespace solvent::bench {
namespace {

using kernels::Dtype;

constexpr int kOrders = 130;
constexpr int kWorstShown = 20;
constexpr double kCliff = 0.9;
constexpr int64_t kHostBytes = 64 << 20;

std::vector<SolveShape> ShapesOf(int n) {
  std::vector<SolveShape> shapes;
  for (const Dtype dtype : {Dtype::kFloat32, Dtype::kFloat64, Dtype::kComplex64,
                            Dtype::kComplex128}) {
    for (const int columns : {1, 4, 16, std::max(n, 64)}) {
      const int filling = std::min((1 << 23) / n / (n + columns), 1 << 17);
      for (const int systems : {1, 64, filling})
        shapes.push_back({dtype, n, columns, systems});
    }
  }
  return shapes;
}

bool IsCliff(const StageTimes& times) { return times.ratio() < kCliff; }

// A glance is enough for most shapes. One that seems to lose is timed again.
absl::StatusOr<std::vector<StageTimes>> Measure(Gpu& gpu,
                                                const SolveShape& shape) {
  gpu.set_repetitions({.warm_ups = 1, .timed = 3});
  SOLVENT_ASSIGN_OR_RETURN(auto stages, TimeStages(gpu, shape));
  if (std::ranges::none_of(stages, IsCliff)) return stages;
  gpu.set_repetitions({.warm_ups = 1, .timed = 9});
  return TimeStages(gpu, shape);
}

std::string NameOf(const SolveShape& shape) {
  return absl::StrFormat("%d %s of order %d, k = %d", shape.systems,
                         NameOf(shape.dtype), shape.order, shape.columns);
}

void WriteJson(const StageTimes& times, const std::string& device,
               std::ostream& json) {
  const SolveShape& shape = times.shape;
  json << absl::StrFormat(
      R"({"step": "%s", "dtype": "%s", "n": %d, "k": %d, "systems": %d, )"
      R"("ours_s": %g, "peer_s": %g, "ratio": %g, "device": "%s"})"
      "\n",
      times.step, NameOf(shape.dtype), shape.order, shape.columns,
      shape.systems, times.ours_seconds, times.peer_seconds, times.ratio(),
      device);
}

void PrintWorst(std::vector<StageTimes> results, const std::string& device) {
  std::ranges::sort(results, {}, &StageTimes::ratio);
  absl::PrintF("%d of %d ratios are under %g on the %s. The worst:\n",
               std::ranges::count_if(results, IsCliff), results.size(), kCliff,
               device);
  absl::PrintF("%-15s %-40s %9s %9s %6s\n", "step", "systems", "ours ms",
               "peer ms", "ratio");
  results.resize(std::min<size_t>(results.size(), kWorstShown));
  for (const StageTimes& times : results) {
    absl::PrintF("%-15s %-40s %9.4f %9.4f %6.2f\n", times.step,
                 NameOf(times.shape), times.ours_seconds * 1e3,
                 times.peer_seconds * 1e3, times.ratio());
  }
}

}  // namespace

absl::Status ScanSolveCliffs(std::vector<int> orders, std::ostream& json) {
  if (orders.empty()) {
    orders.resize(kOrders);
    std::iota(orders.begin(), orders.end(), 1);
  }
  SOLVENT_ASSIGN_OR_RETURN(const auto gpu, Gpu::Open(kHostBytes));
  std::vector<StageTimes> results;
  for (const int order : orders) {
    for (const SolveShape& shape : ShapesOf(order)) {
      const auto stages = Measure(*gpu, shape);
      SOLVENT_RETURN_IF_ERROR(
          kernels::Within(NameOf(shape).c_str(), stages.status()));
      for (const StageTimes& times : *stages) {
        WriteJson(times, gpu->model(), json);
        results.push_back(times);
      }
    }
    json.flush();
  }
  PrintWorst(std::move(results), gpu->model());
  return absl::OkStatus();
}

}  // namespace solvent::bench
