#include "client/cpp/errors.h"

#include <string>

#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include "solvent/client.h"

namespace solvent {
namespace {

// Names both the server's trailer and the payload that carries it in a status.
constexpr char kReasonKey[] = "solvent-error-reason";

}  // namespace

absl::Status internal::RpcStatus(const grpc::Status& status,
                                 const grpc::ClientContext& context) {
  if (status.ok()) return absl::OkStatus();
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

absl::Status internal::MalformedReply(absl::string_view cause) {
  return absl::InternalError(
      absl::StrCat("the server's reply is malformed: ", cause));
}

std::string ErrorReason(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonKey).value_or(absl::Cord()));
}

}  // namespace solvent
