// Runs a command's one job, for a user who may be watching.

#ifndef SOLVENT_CLIENT_CLI_JOB_H_
#define SOLVENT_CLIENT_CLI_JOB_H_

#include <utility>

#include <absl/time/time.h>

#include "client/cli/interruption.h"
#include "client/cli/progress_bar.h"
#include "solvent/client.h"

namespace solvent::cli {

// Waits for the future of `start(client, call_options)`, showing its progress.
// After Ctrl-C it does not return: it cancels the job, lets the client release
// what it holds on the server, and ends the process.
template <typename Start>
auto RunJob(Client&& connected, Start start) {
  // They go in the reverse of this order.
  const DeferredInterruption interruption;
  const Client client = std::move(connected);
  ProgressBar bar;
  auto future = start(client, CallOptions{.on_progress = bar.Listener()});

  while (!future.WaitFor(absl::Milliseconds(50))) {
    if (interruption.requested()) future.Cancel();
    bar.Draw();
  }
  return future.Get();
}

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_JOB_H_
