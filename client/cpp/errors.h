// How a failed gRPC call becomes an absl::Status.

#ifndef SOLVENT_CLIENT_CPP_ERRORS_H_
#define SOLVENT_CLIENT_CPP_ERRORS_H_

#include <absl/status/status.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

namespace solvent::internal {

// The error of a call that has ended, with the server's reason attached for
// ErrorReason to find.
absl::Status CallError(const grpc::Status& status,
                       const grpc::ClientContext& context);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_ERRORS_H_
