#include "client/cpp/errors.h"

#include <string>

#include <absl/strings/cord.h>

#include "solvent/client.h"

namespace solvent {
namespace {

// Names both the server's trailer and the payload that carries it in a status.
constexpr char kReasonKey[] = "solvent-error-reason";

}  // namespace

absl::Status internal::CallError(const grpc::Status& status,
                                 const grpc::ClientContext& context) {
  // gRPC and Abseil number their codes alike.
  absl::Status error(static_cast<absl::StatusCode>(status.error_code()),
                     status.error_message());
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto reason = trailers.find(kReasonKey); reason != trailers.end()) {
    error.SetPayload(kReasonKey,
                     absl::Cord(absl::string_view(reason->second.data(),
                                                  reason->second.size())));
  }
  return error;
}

std::string ErrorReason(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonKey).value_or(absl::Cord()));
}

}  // namespace solvent
