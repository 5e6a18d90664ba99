// Reduce, in each of its forms.

#include <optional>
#include <type_traits>
#include <utility>

#include "client/cpp/errors.h"
#include "client/cpp/job/run.h"
#include "client/cpp/messages.h"
#include "client/cpp/ops/shortcut.h"
#include "solvent/client.h"

namespace solvent {
namespace internal {
namespace {

constexpr std::pair<ReduceOp, v1::ReduceOp> kReduceOps[] = {
    {ReduceOp::kSum, v1::REDUCE_OP_SUM},
    {ReduceOp::kMean, v1::REDUCE_OP_MEAN},
    {ReduceOp::kVar, v1::REDUCE_OP_VAR},
    {ReduceOp::kStd, v1::REDUCE_OP_STD},
    {ReduceOp::kMin, v1::REDUCE_OP_MIN},
    {ReduceOp::kMax, v1::REDUCE_OP_MAX},
    {ReduceOp::kArgmin, v1::REDUCE_OP_ARGMIN},
    {ReduceOp::kArgmax, v1::REDUCE_OP_ARGMAX},
    {ReduceOp::kNorm, v1::REDUCE_OP_NORM},
};
constexpr std::pair<NormOrder, v1::NormOrder> kNormOrders[] = {
    {NormOrder::kOne, v1::NORM_ORDER_ONE},
    {NormOrder::kTwo, v1::NORM_ORDER_TWO},
    {NormOrder::kInfinity, v1::NORM_ORDER_INFINITY},
};

void EncodeOptions(ReduceOp op, const ReduceOptions& options,
                   v1::ReduceOptions& message) {
  message.set_op(ToWire(kReduceOps, op));
  message.mutable_axes()->Add(options.axes.begin(), options.axes.end());
  message.set_keepdims(options.keepdims);
  message.set_ddof(options.ddof);
  if (options.ord) message.set_ord(ToWire(kNormOrders, *options.ord));
}

// The batch is the axes before the reduced one. Cutting any other would change
// the length or the stride, and with them the order of the arithmetic.
std::optional<Forecast> ForecastReduce(ReduceOp op, const ArraySpec& x,
                                       const ReduceOptions& options) {
  const int rank = std::ssize(x.shape);
  int begin = 0;  // The axes [begin, end) are reduced.
  int end = rank;
  if (!options.axes.empty()) {
    const int64_t axis = options.axes.front();
    if (options.axes.size() > 1 || axis < -rank || axis >= rank) {
      return std::nullopt;
    }
    begin = axis < 0 ? axis + rank : axis;
    end = begin + 1;
  }
  const Shape batch(x.shape.begin(), x.shape.begin() + begin);
  const bool is_index = op == ReduceOp::kArgmin || op == ReduceOp::kArgmax;
  ArraySpec result = {is_index ? Dtype::kInt64 : x.dtype, batch};
  if (options.keepdims) result.shape.resize(end, 1);
  result.shape.insert(result.shape.end(), x.shape.begin() + end, x.shape.end());
  return Forecast{
      .outputs = {std::move(result)}, .batch = batch, .batch_ranks = {begin}};
}

Operation ReduceOperation(ReduceOp op, const Operand& x,
                          const ReduceOptions& options) {
  Operation operation = {.inputs = {{"x", x}},
                         .outputs = {{"result"}},
                         .forecast = ForecastReduce(op, x.spec(), options)};
  EncodeOptions(op, options, *operation.step.mutable_reduce());
  return operation;
}

template <ResultArray Out>
absl::StatusOr<ReduceResultOf<Out>> Unpack(JobResult result) {
  return ReduceResultOf<Out>{.value = result.Take<Out>("result"),
                             .report = std::move(result.report)};
}

// The Reduce RPC.
struct ReduceShortcut {
  using Request = v1::ReduceRequest;
  using Response = v1::ReduceResponse;
  static constexpr auto kCall = &Stub::Reduce;
  static constexpr auto kStart = &Stub::AsyncReduce;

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
using internal::ReduceShortcut;

template <ResultArray Out>
absl::StatusOr<ReduceResultOf<Out>> Client::Reduce(
    ReduceOp op, const Operand& x, const ReduceOptions& options,
    const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    if (internal::FitsShortcut(*session_, {&x},
                               internal::ForecastReduce(op, x.spec(), options),
                               call)) {
      return RunShortcut(*session_, ReduceShortcut{op, x, options}, call);
    }
  }
  return RunJob(*session_,
                Job::Of<Out>(internal::ReduceOperation(op, x, options)), call,
                &internal::Unpack<Out>);
}

template <ResultArray Out>
Future<ReduceResultOf<Out>> Client::ReduceAsync(ReduceOp op, const Operand& x,
                                                const ReduceOptions& options,
                                                const CallOptions& call) const {
  if constexpr (std::is_same_v<Out, Array>) {
    if (internal::FitsShortcut(*session_, {&x},
                               internal::ForecastReduce(op, x.spec(), options),
                               call)) {
      return StartShortcut(*session_, ReduceShortcut{op, x, options}, call);
    }
  }
  return StartJob(*session_,
                  Job::Of<Out>(internal::ReduceOperation(op, x, options)), call,
                  &internal::Unpack<Out>);
}

Value Chain::Reduce(ReduceOp op, const Operand& x,
                    const ReduceOptions& options) {
  return job_->AddStep(internal::ReduceOperation(op, x, options)).front();
}

template absl::StatusOr<ReduceResultOf<Array>> Client::Reduce(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;
template absl::StatusOr<ReduceResultOf<RemoteArray>> Client::Reduce(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;
template Future<ReduceResultOf<Array>> Client::ReduceAsync(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;
template Future<ReduceResultOf<RemoteArray>> Client::ReduceAsync(
    ReduceOp, const Operand&, const ReduceOptions&, const CallOptions&) const;

}  // namespace solvent
