#include "client/cpp/messages.h"

#include <bit>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace solvent::internal {
namespace {

static_assert(std::endian::native == std::endian::little,
              "elements go on the wire as they lie in memory");

// Protobuf cannot serialise a message of 2 GiB, and gRPC aborts if asked to.
// The margin is for the fields around the elements.
constexpr size_t kMaxElementBytes =
    std::numeric_limits<int32_t>::max() - (1 << 20);

constexpr std::pair<Dtype, v1::Dtype> kDtypes[] = {
    {Dtype::kFloat32, v1::DTYPE_FLOAT32},
    {Dtype::kFloat64, v1::DTYPE_FLOAT64},
    {Dtype::kUint8, v1::DTYPE_UINT8},
    {Dtype::kInt64, v1::DTYPE_INT64},
};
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
constexpr std::pair<DeviceKind, v1::DeviceKind> kDeviceKinds[] = {
    {DeviceKind::kCpu, v1::DEVICE_KIND_CPU},
    {DeviceKind::kCuda, v1::DEVICE_KIND_CUDA},
};

template <typename Ours, typename Wire, size_t N>
Wire ToWire(const std::pair<Ours, Wire> (&table)[N], Ours value) {
  for (const auto& [ours, wire] : table) {
    if (ours == value) return wire;
  }
  return Wire{};  // Unspecified.
}

template <typename Ours, typename Wire, size_t N>
std::optional<Ours> FromWire(const std::pair<Ours, Wire> (&table)[N],
                             Wire value) {
  for (const auto& [ours, wire] : table) {
    if (wire == value) return ours;
  }
  return std::nullopt;
}

absl::Status CheckFitsMessage(size_t bytes) {
  if (bytes <= kMaxElementBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("the inputs hold ", bytes,
                   " bytes, and a request carries at most ", kMaxElementBytes));
}

absl::Status EncodeArray(const char* name, const ArrayView& array,
                         v1::Array& message) {
  const std::span<const std::byte> bytes = array.bytes();
  if (ByteSize(array.dtype(), array.shape()) != std::ssize(bytes)) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, ": the shape [", absl::StrJoin(array.shape(), ", "),
                     "] does not match its ", bytes.size(), " bytes of ",
                     std::string(DtypeName(array.dtype()))));
  }
  message.set_dtype(ToWire(kDtypes, array.dtype()));
  message.mutable_shape()->Add(array.shape().begin(), array.shape().end());
  message.mutable_data()->assign(reinterpret_cast<const char*>(bytes.data()),
                                 bytes.size());
  return absl::OkStatus();
}

absl::Status MalformedReply(const char* field) {
  return absl::InternalError(absl::StrCat(
      "the server's reply is malformed: the dtype, shape and bytes of `", field,
      "` disagree"));
}

absl::StatusOr<Array> DecodeArray(const char* name, v1::Array& message) {
  const std::optional<Dtype> dtype = FromWire(kDtypes, message.dtype());
  Shape shape(message.shape().begin(), message.shape().end());
  if (!dtype || ByteSize(*dtype, shape) != std::ssize(message.data())) {
    return MalformedReply(name);
  }
  auto owner =
      std::make_shared<std::string>(std::move(*message.mutable_data()));
  // A short string lies inside its object, where it need not be aligned.
  if (owner->capacity() < sizeof(std::string)) {
    owner->reserve(sizeof(std::string));
  }
  ArrayView view(*dtype, std::as_bytes(std::span(*owner)), std::move(shape));
  return Array(std::move(view), std::move(owner));
}

JobReport DecodeReport(const v1::JobReport& report) {
  return {.device = report.device(),
          .queue_time = absl::Seconds(report.queue_seconds()),
          .transfer_time = absl::Seconds(report.transfer_seconds()),
          .compute_time = absl::Seconds(report.compute_seconds())};
}

DeviceInfo DecodeDevice(const v1::Device& device) {
  return {
      .name = device.name(),
      .kind =
          FromWire(kDeviceKinds, device.kind()).value_or(DeviceKind::kUnknown),
      .model = device.model(),
      .uuid = device.uuid(),
      .cores = {device.cores().begin(), device.cores().end()},
      .pool_limit_bytes = device.pool_limit_bytes(),
      .pool_used_bytes = device.pool_used_bytes(),
      .running_jobs = device.running_jobs(),
      .finished_jobs = device.finished_jobs(),
      .busy_time = absl::Seconds(device.busy_seconds())};
}

}  // namespace

absl::StatusOr<v1::SolveRequest> EncodeSolve(const ArrayView& a,
                                             const ArrayView& b,
                                             const SolveOptions& /*options*/) {
  v1::SolveRequest request;
  absl::Status status = CheckFitsMessage(a.bytes().size() + b.bytes().size());
  if (status.ok()) status = EncodeArray("a", a, *request.mutable_a());
  if (status.ok()) status = EncodeArray("b", b, *request.mutable_b());
  if (!status.ok()) return status;
  return request;
}

absl::StatusOr<v1::ReduceRequest> EncodeReduce(ReduceOp op, const ArrayView& x,
                                               const ReduceOptions& options) {
  v1::ReduceRequest request;
  absl::Status status = CheckFitsMessage(x.bytes().size());
  if (status.ok()) status = EncodeArray("x", x, *request.mutable_x());
  if (!status.ok()) return status;

  v1::ReduceOptions& message = *request.mutable_options();
  message.set_op(ToWire(kReduceOps, op));
  message.mutable_axes()->Add(options.axes.begin(), options.axes.end());
  message.set_keepdims(options.keepdims);
  message.set_ddof(options.ddof);
  if (options.ord) message.set_ord(ToWire(kNormOrders, *options.ord));
  return request;
}

absl::StatusOr<SolveResult> Decode(v1::SolveResponse&& response) {
  absl::StatusOr<Array> x = DecodeArray("x", *response.mutable_x());
  if (!x.ok()) return x.status();
  const absl::StatusOr<Array> status =
      DecodeArray("status", *response.mutable_status());
  if (!status.ok() || status->dtype() != Dtype::kUint8) {
    return MalformedReply("status");
  }

  SolveResult result = {.x = *std::move(x),
                        .batch_shape = status->shape(),
                        .report = DecodeReport(response.report())};
  result.status.reserve(status->bytes().size());
  for (const uint8_t code : status->values<uint8_t>()) {
    result.status.push_back(SystemStatus{code});
  }
  return result;
}

absl::StatusOr<ReduceResult> Decode(v1::ReduceResponse&& response) {
  absl::StatusOr<Array> value =
      DecodeArray("result", *response.mutable_result());
  if (!value.ok()) return value.status();
  return ReduceResult{.value = *std::move(value),
                      .report = DecodeReport(response.report())};
}

absl::StatusOr<ServerInfo> Decode(v1::DescribeResponse&& response) {
  const v1::Limits& limits = response.limits();
  ServerInfo info = {
      .version = response.version(),
      .replica_id = response.replica_id(),
      .limits = {.max_message_bytes = limits.max_message_bytes(),
                 .max_rank = limits.max_rank(),
                 .max_steps = limits.max_steps(),
                 .max_queue_jobs = limits.max_queue_jobs(),
                 .max_queue_bytes = limits.max_queue_bytes(),
                 .max_inputs = limits.max_inputs(),
                 .max_matrix_elements = limits.max_matrix_elements()},
      .queue_jobs = response.queue_jobs(),
      .queue_bytes = response.queue_bytes()};
  for (const v1::Device& device : response.devices()) {
    info.devices.push_back(DecodeDevice(device));
  }
  return info;
}

}  // namespace solvent::internal
