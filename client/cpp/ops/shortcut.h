// Solve and Reduce have RPCs of their own, which spare a small call the names
// and maps of a Job at both ends. Other operations need no shortcut.

#ifndef SOLVENT_CLIENT_CPP_OPS_SHORTCUT_H_
#define SOLVENT_CLIENT_CPP_OPS_SHORTCUT_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include <google/protobuf/arena.h>

#include "client/cpp/job/job.h"
#include "client/cpp/job/run.h"
#include "client/cpp/job/wire.h"
#include "client/cpp/session.h"
#include "client/cpp/shapes.h"
#include "client/cpp/tuning.h"

namespace solvent::internal {

// Whether the operands are sound and in memory, and the call is unary and names
// no replica.
inline bool FitsShortcut(const Session& session,
                         std::initializer_list<const Operand*> operands,
                         const std::optional<Forecast>& forecast,
                         const CallOptions& options) {
  if (options.device.find('/') != std::string::npos) return false;
  int64_t sent_bytes = 0;
  for (const Operand* operand : operands) {
    if (!operand->in_memory() || !CheckOperand("", *operand).ok()) return false;
    sent_bytes += std::ssize(operand->in_memory()->bytes);
  }
  int64_t result_bytes = 0;
  if (forecast) {
    for (const ArraySpec& spec : forecast->outputs)
      result_bytes += BytesOf(spec);
  }
  return IsUnary(session, sent_bytes, result_bytes, options);
}

template <typename Shortcut>
auto DecodeShortcut(typename Shortcut::Response& response, Fleet& fleet,
                    Replica& replica) {
  auto result = Shortcut::Decode(response);
  if (result.ok()) fleet.Stamp(replica, result->report);
  return result;
}

// A Shortcut borrows one call's arguments. It names its Request, its Response
// and the stub's methods kCall and kStart, and has Encode and Decode.
template <typename Shortcut>
auto RunShortcut(Session& session, const Shortcut& shortcut,
                 const CallOptions& options) {
  // The messages' many small parts lie on the stack.
  alignas(std::max_align_t) char block[2048];
  google::protobuf::Arena arena(block, sizeof(block));
  auto& request = *Shortcut::Request::default_instance().New(&arena);
  auto& response = *Shortcut::Response::default_instance().New(&arena);

  const Call call = session.Begin(options);
  shortcut.Encode(request);
  EncodeJobOptions(call, *request.mutable_job());
  Course course(session.fleet(), RpcKind::kJob, call);
  const absl::Status status =
      CallJob(course, session.reply_poller(), Shortcut::kCall, Shortcut::kStart,
              request, response);
  return status.ok() ? DecodeShortcut<Shortcut>(response, session.fleet(),
                                                *course.replica())
                     : status;
}

template <typename Shortcut>
auto StartShortcut(Session& session, const Shortcut& shortcut,
                   const CallOptions& options) {
  Call call = session.Begin(options);
  typename Shortcut::Request request;
  shortcut.Encode(request);
  EncodeJobOptions(call, *request.mutable_job());
  call.keeps_company = request.ByteSizeLong() <= kCompanionBytes;
  return StartUnary(
      session.fleet(), session.queues(), Shortcut::kStart, std::move(call),
      std::move(request),
      [&fleet = session.fleet()](typename Shortcut::Response& response,
                                 Replica& replica) {
        return DecodeShortcut<Shortcut>(response, fleet, replica);
      });
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_OPS_SHORTCUT_H_
