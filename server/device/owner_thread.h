#ifndef SOLVENT_SERVER_DEVICE_OWNER_THREAD_H_
#define SOLVENT_SERVER_DEVICE_OWNER_THREAD_H_

#include <cstdio>
#include <cstdlib>
#include <thread>

namespace solvent::server {

// Remembers the thread that made it, and ends the process if another one calls
// Check. Release builds check too: the alternative is work in the wrong
// context.
class OwnerThread {
 public:
  void Check() const {
    if (std::this_thread::get_id() == owner_) return;
    std::fputs("a device was used from a thread that does not own it\n",
               stderr);
    std::abort();
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_OWNER_THREAD_H_
