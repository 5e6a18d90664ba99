// Runs a job as one RunStream.

#ifndef SOLVENT_CLIENT_CPP_JOB_STREAM_H_
#define SOLVENT_CLIENT_CPP_JOB_STREAM_H_

#include <absl/status/statusor.h>

#include "client/cpp/job/job.h"
#include "client/cpp/rpc/call.h"

namespace solvent::internal {

class Session;

// On this thread, with retries. An output that has a destination is written
// there, and its entry in the result is an empty array.
absl::StatusOr<JobResult> RunAsStream(Session& session, const Job& job,
                                      const Call& call);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_JOB_STREAM_H_
