#include "client/cpp/job/run.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "client/cpp/blank_array.h"
#include "client/cpp/job/cut.h"
#include "client/cpp/job/pieces.h"
#include "client/cpp/job/shared_operands.h"
#include "client/cpp/job/staging.h"
#include "client/cpp/job/stream.h"
#include "client/cpp/spread/spread.h"

namespace solvent::internal {
namespace {

absl::StatusOr<JobResult> Travel(Session& session, const Job& job,
                                 const std::optional<Cut>& cut,
                                 int64_t piece_bytes, const Call& call) {
  const auto prepare = [&] {
    call.meter->Restart(job.MovedBytes());
    return session.AwaitReleases(call);
  };
  const auto plain = [&]() -> absl::StatusOr<JobResult> {
    CLIENT_RETURN_IF_ERROR(prepare());
    return cut ? RunPieces(session, job, *cut, call)
               : RunAsStream(session, job, call);
  };
  const auto staged = [&]() -> absl::StatusOr<JobResult> {
    CLIENT_RETURN_IF_ERROR(prepare());
    return cut ? RunPiecesSharing(session, job, *cut, piece_bytes, call)
               : RunStaged(session, job, call);
  };

  // A job with no forecast is best refused before its bytes are sent.
  const bool gains_by_staging =
      cut ? HasSharedOperand(job, *cut, piece_bytes)
          : job.is_forecast && session.connections() > 1 && HasLargeArray(job);
  return gains_by_staging && !session.MayMeetProxy(call)
             ? session.staging().Run(staged, plain, call)
             : plain();
}

absl::StatusOr<JobResult> Route(Session& session, const Job& job, Call call) {
  // Each piece of a batch might be within the limit that the whole is past.
  if (job.grid && job.grid->all_points > session.max_sweep_points()) {
    return RunAsStream(session, job, call);
  }
  if (IsWorthSpreading(session, job, call.device)) {
    std::optional<absl::StatusOr<JobResult>> result =
        Spread(session, job, call);
    // The ways below need room on one device, or for part of the batch.
    if (result && !LacksRoom(result->status())) {
      return *std::move(result);
    }
  }
  int deaths = 0;
  call.deaths = &deaths;
  const int64_t piece_bytes = PieceBytes(session, job, call);
  const std::optional<Cut> cut = Cut::Of(job, piece_bytes);
  if (const std::optional<int64_t> larger =
          cut ? AmortizedPieceBytes(session, job, *cut, piece_bytes)
              : std::nullopt) {
    // What is worth uploading once is still judged beside an ordinary piece.
    absl::StatusOr<JobResult> result =
        Travel(session, job, Cut::Of(job, *larger), piece_bytes, call);
    // Resident arrays may have left room for ordinary pieces alone.
    if (!LacksRoom(result.status())) return result;
  }
  return Travel(session, job, cut, piece_bytes, call);
}

absl::StatusOr<JobResult> RunUnary(Session& session, const Job& job,
                                   const Call& call) {
  const v1::RunRequest request = EncodeJob(job, call, Elements::kInline);
  v1::RunResponse response;
  Course course(session.fleet(), RpcKind::kJob, call);
  CLIENT_RETURN_IF_ERROR(CallJob(course, session.reply_poller(), &Stub::Run,
                                 &Stub::AsyncRun, request, response));
  return DecodeJob(job, response, session.fleet(), *course.replica());
}

// For a call that has been aimed. Only one with a meter streams by choice.
absl::StatusOr<JobResult> RunAimed(Session& session, const Job& job,
                                   Call& call) {
  if (!HasStrays(session.fleet(), job, call)) {
    return call.meter ? Route(session, job, call)
                      : RunUnary(session, job, call);
  }
  if (!call.meter) call.meter = std::make_shared<Meter>(nullptr);
  CLIENT_ASSIGN_OR_RETURN(const Job gathered, FetchStrays(session, job, call));
  return Route(session, gathered, call);
}

}  // namespace

// Kept arrays count as results so that a job which needs much room takes the
// way that first waits for dropped arrays to be released.
bool IsUnary(const Session& session, const Job& job,
             const CallOptions& options) {
  return IsUnary(session, job.SentBytes(),
                 job.ReplyBytes(Job::Reply::kAlways) +
                     job.ReplyBytes(Job::Reply::kUnlessZero) + job.KeptBytes(),
                 options) &&
         !IsWorthSpreading(session, job, options.device);
}

absl::StatusOr<JobResult> Run(Session& session, const Job& job,
                              const Call& call, const Replica* evictor) {
  CLIENT_RETURN_IF_ERROR(job.error);
  Call aimed = call;
  CLIENT_RETURN_IF_ERROR(Aim(session.fleet(), job, aimed, evictor));
  absl::StatusOr<JobResult> result = RunAimed(session, job, aimed);
  if (evictor == nullptr &&
      IsEvicted(session.fleet(), result.status(), aimed)) {
    return Run(session, job, call, aimed.replica.get());
  }
  if (result.ok() && call.meter) call.meter->Succeeded();
  return result;
}

absl::Status OwnInputs(Job& job) {
  for (Job::Input& input : job.inputs) {
    const InMemory* place = input.operand.in_memory();
    if (place == nullptr || place->owner != nullptr) continue;
    CLIENT_ASSIGN_OR_RETURN(const BlankArray copy,
                            AllocateArray(input.operand.spec()));
    std::ranges::copy(place->bytes, copy.bytes.begin());
    input.operand = copy.array;
  }
  return absl::OkStatus();
}

}  // namespace solvent::internal
