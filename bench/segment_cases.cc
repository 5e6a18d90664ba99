#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "bench/kernel_cases.h"
#include "bench/sum_peer.h"
#include "kernels/core/errors.h"
#include "kernels/segments/segments.h"

namespace solvent::bench {
namespace {

using kernels::ArraySpec;
using kernels::DeviceSpan;
using kernels::Dtype;

constexpr int64_t kValues = (int64_t{2} << 30) / sizeof(float);

using DrawLength = int64_t (*)(std::mt19937_64&);

int64_t ShortLength(std::mt19937_64& random) {
  return std::uniform_int_distribution<int64_t>(0, 32)(random);
}

int64_t SkewedLength(std::mt19937_64& random) {
  return std::llround(
      std::exp2(std::uniform_real_distribution<double>(0, 26)(random)));
}

// The last segment is cut short to fit.
std::vector<int64_t> DrawOffsets(DrawLength draw) {
  std::mt19937_64 random(1);
  std::vector<int64_t> offsets = {0};
  while (offsets.back() < kValues) {
    offsets.push_back(std::min(offsets.back() + draw(random), kValues));
  }
  return offsets;
}

absl::Status CheckSums(const float* values, const std::vector<int64_t>& offsets,
                       const float* sums) {
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    long double sum = 0;
    for (int64_t j = offsets[i]; j < offsets[i + 1]; ++j) sum += values[j];
    // A rounding of the result, and the drift of the loop above.
    const long double tolerance =
        std::numeric_limits<float>::epsilon() * std::fabs(sum) +
        std::numeric_limits<long double>::epsilon() *
            (offsets[i + 1] - offsets[i]);
    if (!(std::fabs(sums[i] - sum) <= tolerance)) {
      return absl::InternalError(absl::StrCat("segment ", i, " is wrong"));
    }
  }
  return absl::OkStatus();
}

// The peer sums as many bytes as the values and the offsets have together.
absl::StatusOr<Measurement> Measure(Gpu& gpu, DrawLength draw) {
  const std::vector<int64_t> offsets = DrawOffsets(draw);
  const ArraySpec values_spec =
      ArraySpec::Create(Dtype::kFloat32, {kValues}).value();
  const ArraySpec offsets_spec =
      ArraySpec::Create(Dtype::kInt64, {std::ssize(offsets)}).value();
  const ArraySpec peer_spec =
      ArraySpec::Create(Dtype::kFloat32, {kValues + 2 * std::ssize(offsets)})
          .value();
  SOLVENT_ASSIGN_OR_RETURN(
      const kernels::SegmentsPlan plan,
      PlanSegments(values_spec, offsets_spec, kernels::Reduction::kSum));

  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan peer_input, gpu.Random(peer_spec));
  const DeviceSpan values{peer_input.data, values_spec.bytes()};
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan resident_offsets,
                           gpu.Upload(offsets));
  SOLVENT_ASSIGN_OR_RETURN(
      const Gpu::Timed ours,
      gpu.Time(*MakeOperation(plan), {values, resident_offsets}));
  SOLVENT_ASSIGN_OR_RETURN(const double peer_seconds,
                           TimeCubSum<float>(gpu, peer_input));

  SOLVENT_ASSIGN_OR_RETURN(const float* data, gpu.Download<float>(values));
  SOLVENT_ASSIGN_OR_RETURN(const float* sums,
                           gpu.Download<float>(ours.outputs[0]));
  SOLVENT_RETURN_IF_ERROR(CheckSums(data, offsets, sums));
  return Measurement{ours.seconds, peer_seconds, gpu.model()};
}

}  // namespace

KernelCase FindSegmentCase(const std::string& name) {
  if (name == "segments_short") {
    return [](Gpu& gpu) { return Measure(gpu, ShortLength); };
  }
  if (name == "segments_skewed") {
    return [](Gpu& gpu) { return Measure(gpu, SkewedLength); };
  }
  return nullptr;
}

}  // namespace solvent::bench
