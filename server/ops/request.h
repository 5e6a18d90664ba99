// A job between its messages and its plan.

#ifndef SOLVENT_SERVER_OPS_REQUEST_H_
#define SOLVENT_SERVER_OPS_REQUEST_H_

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/job/plan.h"
#include "server/ops/array_codec.h"
#include "solvent/v1/service.pb.h"

namespace solvent::server {

struct PlannedRequest {
  JobPlan plan;
  // The messages of plan.inputs(), borrowed from the request.
  std::vector<const v1::Array*> inputs;
  Encoding reply_encoding = Encoding::kBytes;
  int64_t reply_bytes = 0;  // An upper bound.
};

// Validates everything, reading no array's elements. The plan returns the
// request's outputs in their order.
absl::StatusOr<PlannedRequest> PlanRequest(const v1::RunRequest& request,
                                           int64_t max_reply_bytes);

// The metrics' `op` label: the operation's name, or "chain".
const char* OpLabel(const v1::RunRequest& request);

// Every label that OpLabel gives.
std::vector<std::string> OpLabels();

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_OPS_REQUEST_H_
