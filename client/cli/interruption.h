// Puts off the end that Ctrl-C brings until the server has been told.

#ifndef SOLVENT_CLIENT_CLI_INTERRUPTION_H_
#define SOLVENT_CLIENT_CLI_INTERRUPTION_H_

namespace solvent::cli {

// While one lives, the first SIGINT or SIGTERM is only noted. Its destructor
// then ends the process by that signal, which is how a shell knows to stop the
// script around it. The same signal again ends the process at once.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();

  bool requested() const;
};

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_INTERRUPTION_H_
