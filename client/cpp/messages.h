// Translates between the public types and the wire's messages.

#ifndef SOLVENT_CLIENT_CPP_MESSAGES_H_
#define SOLVENT_CLIENT_CPP_MESSAGES_H_

#include <absl/status/statusor.h>

#include "solvent/array.h"
#include "solvent/operations.h"
#include "solvent/server_info.h"
#include "solvent/v1/service.pb.h"

namespace solvent::internal {

// These refuse only what cannot be sent. What an operation accepts is the
// server's to say, so that every client gives the same answer.
absl::StatusOr<v1::SolveRequest> EncodeSolve(const ArrayView& a,
                                             const ArrayView& b,
                                             const SolveOptions& options);
absl::StatusOr<v1::ReduceRequest> EncodeReduce(ReduceOp op, const ArrayView& x,
                                               const ReduceOptions& options);

// These take over the response's buffers instead of copying them. A response
// that contradicts itself is INTERNAL.
absl::StatusOr<SolveResult> Decode(v1::SolveResponse&& response);
absl::StatusOr<ReduceResult> Decode(v1::ReduceResponse&& response);
absl::StatusOr<ServerInfo> Decode(v1::DescribeResponse&& response);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_MESSAGES_H_
