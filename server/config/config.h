// The server's settings, from its flags and their environment variables.

#ifndef SOLVENT_SERVER_CONFIG_CONFIG_H_
#define SOLVENT_SERVER_CONFIG_CONFIG_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "server/config/values.h"

namespace solvent::server {

struct Config {
  Address listen;
  Address metrics_listen;
  DeviceChoice devices;
  std::optional<int64_t> device_memory;
  double resident_share = 0;
  std::chrono::nanoseconds array_ttl{};
  int64_t queue_memory = 0;
  int64_t queue_jobs = 0;
  int64_t max_message_size = 0;
  std::chrono::nanoseconds stall_timeout{};
  std::chrono::nanoseconds drain_timeout{};
};

// After printing help, the version or a usage error: the status to exit with.
struct Exit {
  int status = 0;
};

std::variant<Config, Exit> ParseCommandLine(int argc, char** argv);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_CONFIG_CONFIG_H_
