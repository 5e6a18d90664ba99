// Solve, in each of its forms.

#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "client/cpp/errors.h"
#include "client/cpp/job/run.h"
#include "client/cpp/messages.h"
#include "client/cpp/ops/shortcut.h"
#include "client/cpp/shapes.h"
#include "solvent/client.h"

namespace solvent {
namespace internal {
namespace {

std::optional<Forecast> ForecastSolve(const ArraySpec& a, const ArraySpec& b) {
  const int a_batch_rank = std::ssize(a.shape) - 2;
  const int b_batch_rank = b.shape.size() == 1 ? 0 : std::ssize(b.shape) - 2;
  if (a.dtype != b.dtype || a_batch_rank < 0 || b_batch_rank < 0 ||
      a.shape[a_batch_rank] != a.shape.back() ||
      b.shape[b_batch_rank] != a.shape.back()) {
    return std::nullopt;
  }
  std::optional<Shape> batch =
      BroadcastShapes(std::span(a.shape).first(a_batch_rank),
                      std::span(b.shape).first(b_batch_rank));
  if (!batch) return std::nullopt;

  Forecast forecast = {.batch = *std::move(batch),
                       .batch_ranks = {a_batch_rank, b_batch_rank}};
  forecast.outputs = {{a.dtype, forecast.batch},
                      {Dtype::kUint8, forecast.batch}};
  Shape& x = forecast.outputs[0].shape;
  x.insert(x.end(), b.shape.begin() + b_batch_rank, b.shape.end());
  return forecast;
}

Operation SolveOperation(const Operand& a, const Operand& b,
                         const SolveOptions& /*options*/) {
  Operation operation = {
      .inputs = {{"a", a}, {"b", b}},
      .outputs = {{"x"}, {.name = "status", .is_status = true}},
      .forecast = ForecastSolve(a.spec(), b.spec())};
  operation.step.mutable_solve();
  return operation;
}

template <ResultArray Out>
absl::StatusOr<SolveResultOf<Out>> MakeResult(Out x, const Array& codes,
                                              JobReport&& report) {
  CLIENT_ASSIGN_OR_RETURN(std::vector<SystemStatus> status,
                          DecodeStatuses(codes));
  return SolveResultOf<Out>{.x = std::move(x),
                            .batch_shape = codes.shape(),
                            .status = std::move(status),
                            .report = std::move(report)};
}

template <ResultArray Out>
absl::StatusOr<SolveResultOf<Out>> Unpack(JobResult result) {
  return MakeResult(result.Take<Out>("x"), result.Take<Array>("status"),
                    std::move(result.report));
}

// The Solve RPC.
struct SolveShortcut {
  using Request = v1::SolveRequest;
  using Response = v1::SolveResponse;
  static constexpr auto kCall = &Stub::Solve;
  static constexpr auto kStart = &Stub::AsyncSolve;

  void Encode(Request& request) const {
    EncodeArray(a.spec(), a.in_memory()->bytes, *request.mutable_a());
    EncodeArray(b.spec(), b.in_memory()->bytes, *request.mutable_b());
  }

  static absl::StatusOr<SolveResult> Decode(Response& response) {
    CLIENT_ASSIGN_OR_RETURN(Array x, DecodeArray("x", *response.mutable_x()));
    CLIENT_ASSIGN_OR_RETURN(const Array codes,
                            DecodeArray("status", *response.mutable_status()));
    return MakeResult(std::move(x), codes, DecodeReport(response.report()));
  }

  const Operand& a;
  const Operand& b;
};

}  // namespace
}  // namespace internal

using internal::Job;
using internal::SolveShortcut;

template <ResultArray Out>
absl::StatusOr<SolveResultOf<Out>> Client::Solve(
    const Operand& a, const Operand& b, const SolveOptions& options,
    const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    if (internal::FitsShortcut(*session_, {&a, &b},
                               internal::ForecastSolve(a.spec(), b.spec()),
                               call)) {
      return RunShortcut(*session_, SolveShortcut{a, b}, call);
    }
  }
  return RunJob(*session_,
                Job::Of<Out>(internal::SolveOperation(a, b, options)), call,
                &internal::Unpack<Out>);
}

template <ResultArray Out>
Future<SolveResultOf<Out>> Client::SolveAsync(const Operand& a,
                                              const Operand& b,
                                              const SolveOptions& options,
                                              const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    if (internal::FitsShortcut(*session_, {&a, &b},
                               internal::ForecastSolve(a.spec(), b.spec()),
                               call)) {
      return StartShortcut(*session_, SolveShortcut{a, b}, call);
    }
  }
  return StartJob(*session_,
                  Job::Of<Out>(internal::SolveOperation(a, b, options)), call,
                  &internal::Unpack<Out>);
}

SolveValues Chain::Solve(const Operand& a, const Operand& b,
                         const SolveOptions& options) {
  const std::vector<Value> values =
      job_->AddStep(internal::SolveOperation(a, b, options));
  return {.x = values[0], .status = values[1]};
}

template absl::StatusOr<SolveResultOf<Array>> Client::Solve(
    const Operand&, const Operand&, const SolveOptions&,
    const CallOptions&) const;
template absl::StatusOr<SolveResultOf<RemoteArray>> Client::Solve(
    const Operand&, const Operand&, const SolveOptions&,
    const CallOptions&) const;
template Future<SolveResultOf<Array>> Client::SolveAsync(
    const Operand&, const Operand&, const SolveOptions&,
    const CallOptions&) const;
template Future<SolveResultOf<RemoteArray>> Client::SolveAsync(
    const Operand&, const Operand&, const SolveOptions&,
    const CallOptions&) const;

}  // namespace solvent
