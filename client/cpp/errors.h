// The library's errors, and how they are passed up.

#ifndef SOLVENT_CLIENT_CPP_ERRORS_H_
#define SOLVENT_CLIENT_CPP_ERRORS_H_

#include <utility>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace grpc {
class ClientContext;
class Status;
}  // namespace grpc

#define CLIENT_RETURN_IF_ERROR(expression)                               \
  do {                                                                   \
    if (absl::Status error_ = (expression); !error_.ok()) return error_; \
  } while (false)

#define CLIENT_ASSIGN_OR_RETURN(target, expression) \
  CLIENT_ASSIGN_OR_RETURN_AS(CLIENT_JOIN(result_, __LINE__), target, expression)
#define CLIENT_JOIN(a, b) CLIENT_JOIN_EXPANDED(a, b)
#define CLIENT_JOIN_EXPANDED(a, b) a##b
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define CLIENT_ASSIGN_OR_RETURN_AS(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return result.status();                    \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

namespace solvent::internal {

// The outcome of an RPC that has ended, with the server's reason for an error
// attached for ErrorReason to find.
absl::Status RpcStatus(const grpc::Status& status,
                       const grpc::ClientContext& context);

absl::Status MalformedReply(absl::string_view cause);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_ERRORS_H_
