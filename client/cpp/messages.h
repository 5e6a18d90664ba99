// Translates between the public types and the wire's messages. A reply that
// contradicts itself is INTERNAL.

#ifndef SOLVENT_CLIENT_CPP_MESSAGES_H_
#define SOLVENT_CLIENT_CPP_MESSAGES_H_

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include "client/cpp/errors.h"
#include "solvent/array.h"
#include "solvent/operand.h"
#include "solvent/operations.h"
#include "solvent/server_info.h"
#include "solvent/v1/service.pb.h"

namespace solvent::internal {

// These look an enumerator up in a table of ours beside the wire's.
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

v1::Dtype EncodeDtype(Dtype dtype);
std::optional<Dtype> DecodeDtype(v1::Dtype dtype);

// `bytes` is empty if the elements follow in later messages.
void EncodeArray(const ArraySpec& spec, std::span<const std::byte> bytes,
                 v1::Array& message);

// Of a v1::Array or a v1::ResidentArray.
template <typename Message>
absl::StatusOr<ArraySpec> DecodeSpec(absl::string_view name,
                                     const Message& message) {
  const std::optional<Dtype> dtype = DecodeDtype(message.dtype());
  Shape shape(message.shape().begin(), message.shape().end());
  if (dtype && ByteSize(*dtype, shape)) {
    return ArraySpec{*dtype, std::move(shape)};
  }
  return MalformedReply(
      absl::StrCat("`", name, "` has no valid dtype and shape"));
}

// Takes over the message's buffer instead of copying it.
absl::StatusOr<Array> DecodeArray(absl::string_view name, v1::Array& message);

absl::StatusOr<std::vector<SystemStatus>> DecodeStatuses(const Array& codes);
JobReport DecodeReport(const v1::JobReport& report);
ServerInfo DecodeServerInfo(const v1::DescribeResponse& response);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_MESSAGES_H_
