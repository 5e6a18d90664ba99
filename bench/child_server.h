#ifndef SOLVENT_BENCH_CHILD_SERVER_H_
#define SOLVENT_BENCH_CHILD_SERVER_H_

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace solvent::bench {

// What a server prints to standard error, before its address, once it is ready.
inline constexpr char kReadyPrefix[] = "serving gRPC on ";

// A server in a process of its own, which ends with this object.
class ChildServer {
 public:
  // Runs a program from this one's folder, and waits until it is ready.
  static absl::StatusOr<std::unique_ptr<ChildServer>> Start(
      const std::string& program, std::vector<std::string> arguments);
  ~ChildServer();

  const std::string& address() const { return address_; }

 private:
  ChildServer() = default;

  pid_t process_ = -1;
  std::FILE* log_ = nullptr;
  std::string address_;
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_CHILD_SERVER_H_
