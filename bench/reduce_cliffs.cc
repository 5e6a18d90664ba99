#include "bench/reduce_cliffs.h"

#include <algorithm>
#include <complex>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "bench/device_tools.h"
#include "bench/gpu.h"
#include "bench/python_cases.h"
#include "kernels/core/errors.h"
#include "kernels/reduce/reduce.h"

namespace solvent::bench {
namespace {

using kernels::DeviceSpan;
using kernels::Reduction;
using kernels::Shape;
using Sample = std::complex<double>;
using enum kernels::Dtype;
using enum Reduction;

constexpr int kSamples = 5;  // The results of each case that are checked.
constexpr int kWorst = 10;

// PyTorch has no variance or norm of integers.
constexpr kernels::Formula kColumns[] = {
    {kFloat32, kSum},     {kFloat32, kVar},    {kFloat32, kArgmin},
    {kFloat32, kNorm2},   {kFloat64, kSum},    {kFloat64, kVar},
    {kFloat64, kArgmin},  {kFloat64, kNorm2},  {kComplex64, kSum},
    {kComplex64, kNorm2}, {kComplex128, kSum}, {kComplex128, kNorm2},
    {kInt32, kSum},       {kInt32, kArgmin},   {kInt64, kSum},
    {kInt64, kArgmin}};
constexpr char kHeading[] =
    "                        float32              float64              "
    "complex64  complex128 int32      int64\n"
    "shape            axes    sum  var  min norm   sum  var  min norm   "
    "sum norm   sum norm   sum  min   sum  min\n";

std::vector<Shape> Shapes() {
  return {// A launch or two.
          {7},
          {1009},
          {30'011},
          {31, 33},
          {127, 257},
          {7, 11, 13},
          // Within the L2 cache.
          {1'000'003},
          {3, 100'003},
          {100'003, 3},
          {61, 4099},
          {4099, 61},
          {1009, 1013},
          {2, 50'021, 2},
          {3001, 17, 5},
          {101, 103, 107},
          {37, 41, 43, 47},
          // Beyond it.
          {33'554'467},
          {3, 10'000'019},
          {10'000'019, 3},
          {131, 250'007},
          {250'007, 131},
          {5003, 6007},
          {4096, 8192},
          {2, 8'000'009, 2},
          {400'009, 17, 5},
          {1000, 1000, 33}};
}

struct Case {
  // As the peer reads it.
  std::string Name() const {
    const Reduction reduction = formula.reduction;
    return absl::StrFormat("%s %s %s %s",
                           reduction == kSum     ? "sum"
                           : reduction == kVar   ? "var"
                           : reduction == kNorm2 ? "norm"
                           : reduction == kMin   ? "min"
                                                 : "argmin",
                           NameOf(formula.dtype), absl::StrJoin(shape, "x"),
                           absl::StrJoin(axes, ","));
  }

  Shape shape;
  Shape axes;
  kernels::Formula formula;
};

std::vector<Case> Cases() {
  std::vector<Case> cases;
  for (const Shape& shape : Shapes()) {
    // All of several axes would be a vector again.
    const int last = std::max((1 << shape.size()) - 2, 1);
    for (int set = 1; set <= last; ++set) {
      Shape axes;
      for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if ((set >> axis & 1) != 0) axes.push_back(axis);
      }
      for (kernels::Formula formula : kColumns) {
        // PyTorch's argmin takes one axis.
        if (formula.reduction == kArgmin && axes.size() > 1) {
          formula.reduction = kMin;
        }
        cases.push_back({shape, axes, formula});
      }
    }
  }
  return cases;
}

absl::Status Fill(Gpu& gpu, kernels::Dtype dtype, DeviceSpan x) {
  const auto fill = [&]<typename T>(T) {
    using Real = kernels::RealOf<T>;
    return FillRandom(gpu.context(), x.as<Real>(), x.size / sizeof(Real), 0);
  };
  if (dtype == kInt32) return fill(int32_t{});
  return dtype == kInt64 ? fill(int64_t{}) : WithInexactType(dtype, fill);
}

template <typename T>
absl::Status CheckSamples(Gpu& gpu, const kernels::ReducePlan& plan, T* results,
                          std::span<const Sample> expected) {
  for (int i = 0; i < kSamples; ++i) {
    const int64_t place = i * (plan.units - 1) / (kSamples - 1);
    SOLVENT_ASSIGN_OR_RETURN(const T* result,
                             gpu.Download<T>({results + place, sizeof(T)}));
    const auto [re, im] = kernels::Convert<kernels::Complex<double>>(*result);
    // A rounding of our result, and the drift of the peer's plain sums.
    const double tolerance =
        kernels::kEpsilon<T> * std::abs(expected[i]) +
        4 * kernels::kEpsilon<double> * static_cast<double>(plan.length);
    if (!(std::abs(Sample(re, im) - expected[i]) <= tolerance)) {
      return absl::InternalError(absl::StrCat("result ", place, " is wrong"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<double> TimeOurs(Gpu& gpu, const Case& scanned,
                                std::span<const Sample> expected) {
  gpu.FreeAll();
  const auto& [shape, axes, formula] = scanned;
  SOLVENT_ASSIGN_OR_RETURN(const kernels::ArraySpec spec,
                           kernels::ArraySpec::Create(formula.dtype, shape));
  SOLVENT_ASSIGN_OR_RETURN(
      const kernels::ReducePlan plan,
      PlanReduce(spec, {.reduction = formula.reduction, .axes = axes}));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan x, gpu.Allocate(spec.bytes()));
  SOLVENT_RETURN_IF_ERROR(Fill(gpu, formula.dtype, x));
  SOLVENT_ASSIGN_OR_RETURN(const Gpu::Timed ours,
                           gpu.Time(*MakeOperation(plan), {x},
                                    [&] { return HoldUp(gpu.context()); }));
  SOLVENT_RETURN_IF_ERROR(WithType(plan.outputs[0].dtype(), [&]<typename T>(T) {
    return CheckSamples(gpu, plan, ours.outputs[0].as<T>(), expected);
  }));
  return ours.seconds;
}

}  // namespace

absl::Status ScanReduceCliffs(std::ostream& json) {
  const std::vector<Case> cases = Cases();
  std::vector<std::string> arguments = {absl::StrCat(kSamples)};
  for (const Case& scanned : cases) arguments.push_back(scanned.Name());
  SOLVENT_ASSIGN_OR_RETURN(PeerRun peer,
                           RunTorchPeer("reduce_peer", arguments));
  const auto peer_seconds = peer.arrays["seconds"].values<double>();
  const auto samples = peer.arrays["samples"].values<Sample>();
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Gpu> gpu, Gpu::Open());
  // As many as the peer makes: the longer the queue of events, the more
  // time passes between two of them, by up to 0.7 us.
  gpu->set_repetitions({.warm_ups = 1, .timed = 5});

  absl::PrintF("PyTorch's time over ours, on %s\n%s", gpu->model(), kHeading);
  std::vector<std::pair<double, std::string>> ranking;
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string name = cases[i].Name();
    const absl::StatusOr<double> ours =
        TimeOurs(*gpu, cases[i], samples.subspan(i * kSamples, kSamples));
    SOLVENT_RETURN_IF_ERROR(kernels::Within(name, ours.status()));
    const double ratio = peer_seconds[i] / *ours;

    const size_t column = i % std::size(kColumns);
    if (column == 0) {
      absl::PrintF("%-16s %-5s", absl::StrJoin(cases[i].shape, "x"),
                   absl::StrJoin(cases[i].axes, ","));
    }
    absl::PrintF("%*.*f%s", cases[i].formula.reduction == kSum ? 6 : 5,
                 ratio < 9.995 ? 2 : 1, ratio,
                 column + 1 == std::size(kColumns) ? "\n" : "");
    json << absl::StrFormat(
        R"({"case": "%s", "ours_s": %g, "peer_s": %g, "ratio": %g, "device": "%s"})"
        "\n",
        name, *ours, peer_seconds[i], ratio, gpu->model());
    ranking.emplace_back(
        ratio, absl::StrFormat("%s: %.1f us against %.1f", name, *ours * 1e6,
                               peer_seconds[i] * 1e6));
  }

  std::ranges::sort(ranking);
  absl::PrintF("\nThe median of %d is %.2f, and the worst are:\n", cases.size(),
               ranking[ranking.size() / 2].first);
  for (const auto& [ratio, text] : std::span(ranking).first(kWorst)) {
    absl::PrintF("%5.2f  %s\n", ratio, text);
  }
  return absl::OkStatus();
}

}  // namespace solvent::bench
