#include <algorithm>
#include <optional>
#include <regex>
#include <vector>

#include "bench/backward_error.h"
#include "bench/kernel_cases.h"
#include "bench/vendor_solver.h"
#include "kernels/core/errors.h"
#include "kernels/dense/tuning.h"
#include "kernels/solve/solve.h"

namespace solvent::bench {
namespace {

using kernels::ArraySpec;
using kernels::DeviceSpan;
using kernels::Dtype;

struct SolveCase {
  Dtype dtype;
  int order;
  int systems;
  Peer peer;
};

// Symmetric, and dominant.
template <typename T>
absl::StatusOr<DeviceSpan> MakePositiveDefinite(Gpu& gpu, DeviceSpan random,
                                                int n) {
  SOLVENT_ASSIGN_OR_RETURN(const T* entries, gpu.Download<T>(random));
  const int64_t count = random.size / sizeof(T);
  std::vector<T> all(entries, entries + count);
  for (auto a = all.begin(); a != all.end(); a += n * n) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) a[j * n + i] = a[i * n + j];
      a[i * n + i] = kernels::Convert<T>(n);
    }
  }
  return gpu.Upload(all);
}

template <typename T>
absl::StatusOr<Measurement> MeasureAs(Gpu& gpu, const SolveCase& solve) {
  const int n = solve.order;
  SOLVENT_ASSIGN_OR_RETURN(
      const ArraySpec a_spec,
      ArraySpec::Create(solve.dtype, {solve.systems, n, n}));
  SOLVENT_ASSIGN_OR_RETURN(
      const ArraySpec b_spec,
      ArraySpec::Create(solve.dtype, {solve.systems, n, 1}));
  SOLVENT_ASSIGN_OR_RETURN(DeviceSpan a, gpu.Random(a_spec));
  kernels::Method method = kernels::Method::kLu;
  if (solve.peer == Peer::kCusolverCholesky) {
    method = kernels::Method::kCholesky;
    SOLVENT_ASSIGN_OR_RETURN(a, MakePositiveDefinite<T>(gpu, a, n));
  }
  SOLVENT_ASSIGN_OR_RETURN(const kernels::SolvePlan plan,
                           PlanSolve(a_spec, b_spec, method));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan b, gpu.Random(b_spec));

  SOLVENT_ASSIGN_OR_RETURN(const Gpu::Timed ours,
                           gpu.Time(*MakeOperation(plan), {a, b}));
  VendorSolver<T> vendor(gpu, solve.peer, n, solve.systems);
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

// solve_DTYPE_nORDER or cholesky_DTYPE_nORDER: 2^27 real numbers in the
// matrices, but at most 2^22 systems; for LU from order 1,024 on, one system.
// With _xSYSTEMS, LU's peer is the library that we do not choose at that size,
// which checks the choice.
std::optional<SolveCase> Parse(const std::string& name) {
  const std::regex form(R"((?:solve_(f32|f64|c64|c128)|cholesky_(f32|f64)))"
                        R"(_n([1-9]\d{0,3})(?:_x([1-9]\d{0,6}))?)");
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) return std::nullopt;
  const bool cholesky = parts[2].matched;
  const std::string type = parts[cholesky ? 2 : 1];
  const Dtype dtype = type == "f32"   ? Dtype::kFloat32
                      : type == "f64" ? Dtype::kFloat64
                      : type == "c64" ? Dtype::kComplex64
                                      : Dtype::kComplex128;
  const int parts_each = IsComplex(dtype) ? 2 : 1;
  const int order = std::stoi(parts[3]);
  const int systems =
      parts[4].matched
          ? std::stoi(parts[4])
          : std::clamp((1 << 27) / parts_each / (order * order), 1, 1 << 22);

  if (cholesky)
    return SolveCase{dtype, order, systems, Peer::kCusolverCholesky};
  if (parts[4].matched) {
    const int64_t group =
        kernels::LibraryGroupSize(SizeOf(dtype) * order * (order + 1), systems);
    const bool batched =
        kernels::PreferBatched(SizeOf(dtype) / parts_each, order, group);
    return SolveCase{dtype, order, systems,
                     batched ? Peer::kCusolver : Peer::kCublasBatched};
  }
  if (order >= 1024) return SolveCase{dtype, order, 1, Peer::kCusolver};
  return SolveCase{dtype, order, systems, Peer::kCublasBatched};
}

}  // namespace

KernelCase FindSolveCase(const std::string& name) {
  const std::optional<SolveCase> solve = Parse(name);
  if (!solve) return nullptr;
  return [solve = *solve](Gpu& gpu) {
    return WithInexactType(
        solve.dtype, [&]<typename T>(T) { return MeasureAs<T>(gpu, solve); });
  };
}

}  // namespace solvent::bench
