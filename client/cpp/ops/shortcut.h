// Solve and Reduce have RPCs of their own, which spare a small call the names
// and maps of a Job at both ends. Other operations need no shortcut.

#ifndef SOLVENT_CLIENT_CPP_OPS_SHORTCUT_H_
#define SOLVENT_CLIENT_CPP_OPS_SHORTCUT_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>

#include "client/cpp/job/job.h"
#include "client/cpp/job/run.h"
#include "client/cpp/job/wire.h"
#include "client/cpp/session.h"
#include "client/cpp/shapes.h"

namespace solvent::internal {

// Whether the operands are sound and in memory, and the call is unary.
inline bool FitsShortcut(std::initializer_list<const Operand*> operands,
                         const std::optional<Forecast>& forecast,
                         const CallOptions& options) {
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
  return IsUnary(sent_bytes, result_bytes, options);
}

// A Shortcut has the methods kCall and kStart, their Response, and its Decode.
template <typename Shortcut, typename Request>
auto RunShortcut(Session& session, Request request,
                 const CallOptions& options) {
  const Call call = session.Begin(options);
  EncodeJobOptions(call, *request.mutable_job());
  typename Shortcut::Response response;
  const absl::Status status =
      session.Unary(Shortcut::kCall, call, request, response);
  return status.ok() ? Shortcut::Decode(response) : status;
}

template <typename Shortcut, typename Request>
auto StartShortcut(Session& session, Request request,
                   const CallOptions& options) {
  Call call = session.Begin(options);
  EncodeJobOptions(call, *request.mutable_job());
  return StartUnary(session.connections(), Shortcut::kStart, std::move(call),
                    std::move(request), Shortcut::Decode);
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_OPS_SHORTCUT_H_
