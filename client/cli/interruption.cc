#include "client/cli/interruption.h"

#include <atomic>
#include <csignal>

namespace solvent::cli {
namespace {

std::atomic<int> caught = 0;

// Leaves alone a signal that is ignored, as SIGINT is in a background job.
void SetHandler(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = handler;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

DeferredInterruption::DeferredInterruption() {
  SetHandler([](int signal) { caught = signal; });
}

DeferredInterruption::~DeferredInterruption() {
  SetHandler(SIG_DFL);
  if (requested()) std::raise(caught);
}

bool DeferredInterruption::requested() const { return caught != 0; }

}  // namespace solvent::cli
