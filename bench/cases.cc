#include "bench/cases.h"

#include <algorithm>
#include <optional>
#include <regex>
#include <variant>

#include "bench/peer_servers.h"
#include "bench/python_cases.h"
#include "bench/remote_cases.h"
#include "kernels/core/errors.h"

#if SOLVENT_HAS_CUDA
#include "bench/kernel_cases.h"
#include "kernels/solve/tuning.h"
#endif

namespace solvent::bench {
namespace {

#if SOLVENT_HAS_CUDA

using kernels::Dtype;
using kernels::Reduction;
using KernelCase = std::variant<SolveCase, ReduceCase>;

// solve_DTYPE_nORDER: 2^27 matrix elements, but at most 2^22 systems; from
// order 1,024 on, one system. With _xSYSTEMS, the peer is the library that we
// do not choose at that size, which checks the choice.
std::optional<KernelCase> FindSolveCase(const std::string& name) {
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

std::optional<KernelCase> FindKernelCase(const std::string& name) {
  if (name == "sum_f32") return ReduceCase{Dtype::kFloat32, Reduction::kSum};
  if (name == "sum_f64") return ReduceCase{Dtype::kFloat64, Reduction::kSum};
  if (name == "var_f32") return ReduceCase{Dtype::kFloat32, Reduction::kVar};
  if (name == "argmin_f32")
    return ReduceCase{Dtype::kFloat32, Reduction::kArgmin};
  if (name == "rows16_f32")
    return ReduceCase{Dtype::kFloat32, Reduction::kSum, 16};
  return FindSolveCase(name);
}

#endif

absl::Status NoSuchCase() {
  return absl::NotFoundError("no such case; --help lists them");
}

absl::StatusOr<Measurement> RunRemoteCase(const std::string& name,
                                          const Trial& trial) {
  if (name == "remote_latency") return MeasureRemoteLatency(kSleepingPeer);
  if (name == "remote_latency_polling") {
    return MeasureRemoteLatency(kPollingPeer);
  }
  if (name == "remote_rate") return MeasureRemoteRate(trial);
  if (name == "remote_bulk") {
    return MeasureRemoteBulk(kProtobufStreamPeer, trial);
  }
  if (name == "remote_bulk_raw")
    return MeasureRemoteBulk(kRawStreamPeer, trial);
  if (name == "remote_bulk_python" || name == "remote_large_python") {
    return MeasurePythonCase(name, trial);
  }
  return NoSuchCase();
}

}  // namespace

std::vector<std::string> StandardCases() {
  return {"solve_f64_n4",
          "solve_f64_n8",
          "solve_f64_n16",
          "solve_f64_n32",
          "solve_f64_n6",
          "solve_f64_n20",
          "solve_f32_n8",
          "solve_f32_n32",
          "solve_f64_n4096",
          "sum_f32",
          "sum_f64",
          "var_f32",
          "argmin_f32",
          "rows16_f32",
          "remote_latency",
          "remote_rate",
          "remote_bulk",
          "remote_bulk_python",
          "remote_large_python"};
}

absl::StatusOr<Measurement> CaseRunner::Run(const std::string& name) {
  if (name.starts_with("remote_")) {
    gpu_.reset();  // The server needs the card.
    return RunRemoteCase(name, trial_);
  }
#if SOLVENT_HAS_CUDA
  const std::optional<KernelCase> found = FindKernelCase(name);
  if (!found) return NoSuchCase();
  if (gpu_ == nullptr) {
    SOLVENT_ASSIGN_OR_RETURN(gpu_, Gpu::Open());
  }
  gpu_->FreeAll();
  return std::visit([&](const auto& work) { return Measure(*gpu_, work); },
                    *found);
#else
  return absl::NotFoundError("a build without CUDA has only the remote cases");
#endif
}

}  // namespace solvent::bench
