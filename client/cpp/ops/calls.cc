// Runs one operation alone, and makes its result.

#include <type_traits>
#include <utility>
#include <vector>

#include "client/cpp/errors.h"
#include "client/cpp/job/run.h"
#include "client/cpp/messages.h"
#include "client/cpp/ops/parts.h"
#include "client/cpp/ops/shortcut.h"
#include "solvent/client.h"

namespace solvent {
namespace internal {
namespace {

template <ResultArray Out>
absl::StatusOr<SolveResultOf<Out>> MakeSolveResult(Out x, const Array& codes,
                                                   JobReport&& report) {
  CLIENT_ASSIGN_OR_RETURN(std::vector<SystemStatus> status,
                          DecodeStatuses(codes));
  return SolveResultOf<Out>{.x = std::move(x),
                            .batch_shape = codes.shape(),
                            .status = std::move(status),
                            .report = std::move(report)};
}

template <ResultArray Out>
absl::Status AddFigures(const Array& backward_error, const Array& rcond,
                        SolveResultOf<Out>& result) {
  for (const auto& [from, to] :
       {std::pair(&backward_error, &result.backward_error),
        std::pair(&rcond, &result.rcond)}) {
    if (from->dtype() != Dtype::kFloat64 ||
        from->shape() != result.batch_shape) {
      return MalformedReply("a solve's figures are not one float64 a system");
    }
    const std::span<const double> figures = from->template values<double>();
    to->assign(figures.begin(), figures.end());
  }
  return absl::OkStatus();
}

// How each type of result is made from a job's arrays, and whether it wants
// them kept on the device.
template <typename Result>
struct Unpacker;

template <ResultArray Out>
struct Unpacker<SolveResultOf<Out>> {
  static constexpr bool kKeep = std::is_same_v<Out, RemoteArray>;

  absl::StatusOr<SolveResultOf<Out>> operator()(JobResult from) const {
    CLIENT_ASSIGN_OR_RETURN(
        SolveResultOf<Out> result,
        MakeSolveResult(from.Take<Out>("x"), from.Take<Array>("status"),
                        std::move(from.report)));
    if (from.returned.contains("rcond")) {
      CLIENT_RETURN_IF_ERROR(AddFigures(from.returned["backward_error"],
                                        from.returned["rcond"], result));
    }
    return result;
  }
};

template <>
struct Unpacker<Factorization> {
  static constexpr bool kKeep = true;

  absl::StatusOr<Factorization> operator()(JobResult from) const {
    const Array codes = from.Take<Array>("status");
    CLIENT_ASSIGN_OR_RETURN(std::vector<SystemStatus> status,
                            DecodeStatuses(codes));
    return Factorization{.factors = from.Take<RemoteArray>("factors"),
                         .pivots = from.Take<RemoteArray>("pivots"),
                         .resident_status = from.Take<RemoteArray>("status"),
                         .batch_shape = codes.shape(),
                         .status = std::move(status),
                         .report = std::move(from.report)};
  }
};

template <ResultArray Out>
struct Unpacker<ReduceResultOf<Out>> {
  static constexpr bool kKeep = std::is_same_v<Out, RemoteArray>;

  absl::StatusOr<ReduceResultOf<Out>> operator()(JobResult from) const {
    return ReduceResultOf<Out>{.value = from.Take<Out>("result"),
                               .report = std::move(from.report)};
  }
};

template <ResultArray Out>
struct Unpacker<TopkResultOf<Out>> {
  static constexpr bool kKeep = std::is_same_v<Out, RemoteArray>;

  absl::StatusOr<TopkResultOf<Out>> operator()(JobResult from) const {
    return TopkResultOf<Out>{.values = from.Take<Out>("values"),
                             .indices = from.Take<Out>("indices"),
                             .report = std::move(from.report)};
  }
};

// The Solve RPC.
struct SolveShortcut {
  using Request = v1::SolveRequest;
  using Response = v1::SolveResponse;
  static constexpr auto kCall = &Stub::Solve;
  static constexpr auto kStart = &Stub::AsyncSolve;

  bool Fits(const Session& session, const CallOptions& call) const {
    return FitsShortcut(session, {&a, &b},
                        ForecastSolve(a.spec(), b.spec(), options), call);
  }

  void Encode(Request& request) const {
    EncodeArray(a.spec(), a.in_memory()->bytes, *request.mutable_a());
    EncodeArray(b.spec(), b.in_memory()->bytes, *request.mutable_b());
    // Leaving the defaults out spares both ends a message.
    if (options != SolveOptions())
      EncodeOptions(options, *request.mutable_options());
  }

  static absl::StatusOr<SolveResult> Decode(Response& response) {
    CLIENT_ASSIGN_OR_RETURN(Array x, DecodeArray("x", *response.mutable_x()));
    CLIENT_ASSIGN_OR_RETURN(const Array codes,
                            DecodeArray("status", *response.mutable_status()));
    absl::StatusOr<SolveResult> result =
        MakeSolveResult(std::move(x), codes, DecodeReport(response.report()));
    if (result.ok() && response.has_rcond()) {
      if (absl::Status added = DecodeFigures(response, *result); !added.ok())
        result = std::move(added);
    }
    return result;
  }

  static absl::Status DecodeFigures(Response& response, SolveResult& result) {
    CLIENT_ASSIGN_OR_RETURN(
        const Array backward_error,
        DecodeArray("backward_error", *response.mutable_backward_error()));
    CLIENT_ASSIGN_OR_RETURN(const Array rcond,
                            DecodeArray("rcond", *response.mutable_rcond()));
    return AddFigures(backward_error, rcond, result);
  }

  const Operand& a;
  const Operand& b;
  const SolveOptions& options;
};

// The Reduce RPC.
struct ReduceShortcut {
  using Request = v1::ReduceRequest;
  using Response = v1::ReduceResponse;
  static constexpr auto kCall = &Stub::Reduce;
  static constexpr auto kStart = &Stub::AsyncReduce;

  bool Fits(const Session& session, const CallOptions& call) const {
    return FitsShortcut(session, {&x}, ForecastReduce(op, x.spec(), options),
                        call);
  }

  void Encode(Request& request) const {
    EncodeArray(x.spec(), x.in_memory()->bytes, *request.mutable_x());
    EncodeOptions(op, options, *request.mutable_options());
  }

  static absl::StatusOr<ReduceResult> Decode(Response& response) {
    CLIENT_ASSIGN_OR_RETURN(Array value,
                            DecodeArray("result", *response.mutable_result()));
    return ReduceResult{.value = std::move(value),
                        .report = DecodeReport(response.report())};
  }

  ReduceOp op;
  const Operand& x;
  const ReduceOptions& options;
};

}  // namespace
}  // namespace internal

using internal::Job;
using internal::Step;

template <typename Result>
absl::StatusOr<Result> Client::Await(const Step& step,
                                     const CallOptions& call) const {
  using Unpacker = internal::Unpacker<Result>;
  return RunJob(*session_, Job::Of(*step, Unpacker::kKeep), call, Unpacker());
}

template <typename Result>
Future<Result> Client::Start(const Step& step, const CallOptions& call) const {
  using Unpacker = internal::Unpacker<Result>;
  return StartJob(*session_, Job::Of(*step, Unpacker::kKeep), call, Unpacker());
}

#define CLIENT_INSTANTIATE(Result)                                         \
  template absl::StatusOr<Result> Client::Await(const Step&,               \
                                                const CallOptions&) const; \
  template Future<Result> Client::Start(const Step&, const CallOptions&) const
CLIENT_INSTANTIATE(SolveResultOf<Array>);
CLIENT_INSTANTIATE(SolveResultOf<RemoteArray>);
CLIENT_INSTANTIATE(Factorization);
CLIENT_INSTANTIATE(ReduceResultOf<Array>);
CLIENT_INSTANTIATE(ReduceResultOf<RemoteArray>);
CLIENT_INSTANTIATE(TopkResultOf<Array>);
CLIENT_INSTANTIATE(TopkResultOf<RemoteArray>);
#undef CLIENT_INSTANTIATE

template <ResultArray Out>
absl::StatusOr<SolveResultOf<Out>> Client::Solve(
    const Operand& a, const Operand& b, const SolveOptions& options,
    const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    const internal::SolveShortcut shortcut = {a, b, options};
    if (shortcut.Fits(*session_, call))
      return RunShortcut(*session_, shortcut, call);
  }
  return Await<SolveResultOf<Out>>(internal::SolveStep(a, b, options), call);
}

template <ResultArray Out>
Future<SolveResultOf<Out>> Client::SolveAsync(const Operand& a,
                                              const Operand& b,
                                              const SolveOptions& options,
                                              const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    const internal::SolveShortcut shortcut = {a, b, options};
    if (shortcut.Fits(*session_, call))
      return StartShortcut(*session_, shortcut, call);
  }
  return Start<SolveResultOf<Out>>(internal::SolveStep(a, b, options), call);
}

template <ResultArray Out>
absl::StatusOr<ReduceResultOf<Out>> Client::Reduce(
    ReduceOp op, const Operand& x, const ReduceOptions& options,
    const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    const internal::ReduceShortcut shortcut = {op, x, options};
    if (shortcut.Fits(*session_, call))
      return RunShortcut(*session_, shortcut, call);
  }
  return Await<ReduceResultOf<Out>>(internal::ReduceStep(op, x, options), call);
}

template <ResultArray Out>
Future<ReduceResultOf<Out>> Client::ReduceAsync(ReduceOp op, const Operand& x,
                                                const ReduceOptions& options,
                                                const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    const internal::ReduceShortcut shortcut = {op, x, options};
    if (shortcut.Fits(*session_, call))
      return StartShortcut(*session_, shortcut, call);
  }
  return Start<ReduceResultOf<Out>>(internal::ReduceStep(op, x, options), call);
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

template absl::StatusOr<ReduceResultOf<Array>> Client::Reduce(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;
template absl::StatusOr<ReduceResultOf<RemoteArray>> Client::Reduce(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;
template Future<ReduceResultOf<Array>> Client::ReduceAsync(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;
template Future<ReduceResultOf<RemoteArray>> Client::ReduceAsync(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;

}  // namespace solvent
