#ifndef SOLVENT_TESTS_UNIT_FAKE_HARDWARE_H_
#define SOLVENT_TESTS_UNIT_FAKE_HARDWARE_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "server/device/cores.h"
#include "server/device/device.h"

namespace solvent::server {

enum class Call { kAllocate, kBorrow, kCopyIn, kCopyOut, kEnqueue, kIdle };

// What a fake device has been through.
struct Usage {
  std::map<Call, int> calls;
  // Of every use, from the opening to the closing.
  std::set<std::thread::id> threads;
  std::set<std::vector<int>> affinities;

  int pending_work = 0;
  int64_t live_bytes = 0;
  int64_t peak_bytes = 0;
  std::vector<int64_t> live_bytes_at_slices;
};

// The test's side of a device that runs FakeOperations. Like a GPU it is
// asynchronous: copies, slices and frees wait in their stream, and happen only
// when the stream is polled and the job's Gate allows. It must outlive the
// device. Thread-safe.
class FakeHardware {
 public:
  struct Options {
    std::string name = "fake:0";
    std::vector<int> cores = AllowedCores();
    kernels::DeviceKind kind = kernels::DeviceKind::kCpu;
    int64_t memory_bytes = 1 << 20;
    int streams = 1;
    int64_t in_place_bytes = 0;
    // Gets "open NAME" and "close NAME", with no lock.
    std::vector<std::string>* journal = nullptr;
  };

  explicit FakeHardware(Options options) : options_(std::move(options)) {}

  DeviceSpec Spec();
  Usage usage() const;

  // Makes one such call fail with DEVICE_FAULT, after `successes` more of them.
  // Polls of a stream that is held at a gate do not count.
  void InjectFault(Call call, int successes);
  // Returns whether the fault was still to come.
  bool WithdrawFault();

 private:
  class FakeStream;
  class FakeDevice;

  struct Fault {
    Call call;
    int successes;
  };

  // Notes the calling thread, and applies `change` to the usage.
  template <typename Change>
  void Record(Change change);
  // Counts the call, and returns its fault if it has one.
  absl::Status Attempt(Call call);
  void Journal(const char* event);

  const Options options_;
  mutable std::mutex mutex_;
  Usage usage_;
  std::optional<Fault> fault_;
};

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_UNIT_FAKE_HARDWARE_H_
