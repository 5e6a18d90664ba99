// Runs a job of any size, by whichever way suits it.

#ifndef SOLVENT_CLIENT_CPP_JOB_RUN_H_
#define SOLVENT_CLIENT_CPP_JOB_RUN_H_

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <absl/status/statusor.h>

#include "client/cpp/errors.h"
#include "client/cpp/job/job.h"
#include "client/cpp/job/wire.h"
#include "client/cpp/session.h"

namespace solvent::internal {

// Whether a call with arrays of these sizes is unary. Only a stream reports
// progress.
inline bool IsUnary(const Session& session, int64_t sent_bytes,
                    int64_t result_bytes, const CallOptions& options) {
  return std::max(sent_bytes, result_bytes) <= session.chunk_bytes() &&
         !options.on_progress;
}
bool IsUnary(const Session& session, const Job& job,
             const CallOptions& options);

absl::StatusOr<JobResult> RunUnary(Session& session, const Job& job,
                                   const Call& call);
absl::StatusOr<JobResult> RunStreaming(Session& session, const Job& job,
                                       const Call& call);

// `unpack` turns the JobResult into an absl::StatusOr of the public result.
template <typename Unpack>
std::invoke_result_t<Unpack, JobResult> RunJob(Session& session, const Job& job,
                                               const CallOptions& options,
                                               const Unpack& unpack) {
  CLIENT_ASSIGN_OR_RETURN(
      JobResult result,
      IsUnary(session, job, options)
          ? RunUnary(session, job, session.Begin(options))
          : RunStreaming(session, job, session.BeginStreaming(options)));
  return unpack(std::move(result));
}

// Either way the call holds the job, and so its arrays, until it ends.
template <typename Unpack>
auto StartJob(Session& session, Job job, const CallOptions& options,
              const Unpack& unpack) {
  using Outcome = std::invoke_result_t<Unpack, JobResult>;
  if (!IsUnary(session, job, options)) {
    return session.Spawn(
        options,
        [&session, job = std::move(job), unpack](const Call& call) -> Outcome {
          CLIENT_ASSIGN_OR_RETURN(JobResult result,
                                  RunStreaming(session, job, call));
          return unpack(std::move(result));
        });
  }
  if (!job.error.ok()) {
    Promise<typename Outcome::value_type> refused;
    refused.Set(job.error);
    return refused.GetFuture();
  }
  Call call = session.Begin(options);
  v1::RunRequest request = EncodeJob(job, call, Elements::kInline);
  return StartUnary(session.connections(), &Stub::AsyncRun, std::move(call),
                    std::move(request),
                    [&session, job = std::move(job),
                     unpack](v1::RunResponse& response) -> Outcome {
                      CLIENT_ASSIGN_OR_RETURN(
                          JobResult result,
                          DecodeJob(job, response, session.leases()));
                      return unpack(std::move(result));
                    });
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_JOB_RUN_H_
