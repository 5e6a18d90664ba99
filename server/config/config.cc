#include "server/config/config.h"

#include <functional>
#include <iostream>
#include <list>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

constexpr int kUsageError = 2;

// Declares flags as text and converts them after parsing, so that a value from
// the environment is judged exactly as one from the command line.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  template <typename Target, typename Parse>
  void Add(const std::string& name, const char* type, const char* fallback,
           const char* help, Target& target, Parse parse) {
    Flag& flag = flags_.emplace_back(
        Flag{name, fallback, [&target, parse](const std::string& text) {
               SOLVENT_ASSIGN_OR_RETURN(target, parse(text));
               return absl::OkStatus();
             }});
    CLI::Option* option = type == nullptr
                              ? app_.add_flag(name, flag.text, help)
                              : app_.add_option(name, flag.text, help)
                                    ->type_name(type)
                                    ->capture_default_str();
    option->envname(absl::AsciiStrToUpper(absl::StrCat(
        "SOLVENT", absl::StrReplaceAll(name.substr(1), {{"-", "_"}}))));
  }

  absl::Status Convert() const {
    for (const Flag& flag : flags_) {
      SOLVENT_RETURN_IF_ERROR(
          kernels::Within(absl::StrCat(flag.name, " is \"", flag.text, "\""),
                          flag.convert(flag.text)));
    }
    return absl::OkStatus();
  }

 private:
  struct Flag {
    std::string name;
    std::string text;
    std::function<absl::Status(const std::string&)> convert;
  };

  CLI::App& app_;
  std::list<Flag> flags_;  // CLI11 keeps pointers into it.
};

absl::StatusOr<std::optional<int64_t>> ParseDeviceMemory(
    const std::string& text) {
  if (text == "auto") return std::optional<int64_t>();
  SOLVENT_ASSIGN_OR_RETURN(const int64_t bytes, ParseSize(text));
  return std::optional(bytes);
}

absl::StatusOr<int64_t> ParseMessageSize(const std::string& text) {
  SOLVENT_ASSIGN_OR_RETURN(const int64_t bytes, ParseSize(text));
  if (bytes < int64_t{2} << 30) return bytes;
  return absl::InvalidArgumentError(
      "expected less than 2GiB, which is protobuf's limit");
}

// The server looks at these on a timer, which a tiny one would set spinning.
absl::StatusOr<std::chrono::nanoseconds> ParseTimeout(const std::string& text) {
  SOLVENT_ASSIGN_OR_RETURN(const auto duration, ParseDuration(text));
  if (duration >= std::chrono::milliseconds(10)) return duration;
  return absl::InvalidArgumentError("expected a duration of at least 10ms");
}

absl::Status CheckExposure(const Address& listen, bool insecure) {
  if (insecure || listen.IsLoopback()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "--listen ", listen.Text(),
      " is not a loopback address, and calls are neither encrypted nor "
      "authenticated; pass --insecure if the network is trusted"));
}

}  // namespace

std::variant<Config, Exit> ParseCommandLine(int argc, char** argv) {
  CLI::App app("Serves dense linear solves and reductions on GPUs, over gRPC.",
               "solventd");
  app.set_version_flag("--version", "solventd " SOLVENT_VERSION);

  Config config;
  bool insecure = false;
  Flags flags(app);
  flags.Add("--listen", "HOST:PORT", "127.0.0.1:50051",
            "Where to serve gRPC; port 0 picks a free one", config.listen,
            ParseAddress);
  flags.Add("--metrics-listen", "HOST:PORT", "127.0.0.1:9464",
            "Where to serve /metrics", config.metrics_listen, ParseAddress);
  flags.Add("--devices", "LIST", "auto",
            "auto (every GPU, else the CPU), cuda (every GPU, or fail), or a "
            "list such as cuda:0,cuda:1 or cpu:0,cpu:1",
            config.devices, ParseDeviceChoice);
  flags.Add("--device-memory", "SIZE", "auto",
            "Each worker's memory for jobs and resident arrays; auto is its "
            "share of what is free",
            config.device_memory, ParseDeviceMemory);
  flags.Add("--resident-share", "FRACTION", "0.75",
            "How much of each worker's memory resident arrays may take",
            config.resident_share, ParseFraction);
  flags.Add("--array-ttl", "DURATION", "10m",
            "How long a resident array lasts with no use and no renewal",
            config.array_ttl, ParseTimeout);
  flags.Add("--queue-memory", "SIZE", "2GiB",
            "Host memory for the inputs and results of all accepted jobs",
            config.queue_memory, ParseSize);
  flags.Add("--queue-jobs", "COUNT", "4096",
            "How many jobs may wait for a device", config.queue_jobs,
            ParseCount);
  flags.Add("--max-message-size", "SIZE", "256MiB",
            "The largest request or reply", config.max_message_size,
            ParseMessageSize);
  flags.Add("--stall-timeout", "DURATION", "30s",
            "How long a stream may keep the server waiting for each MiB",
            config.stall_timeout, ParseTimeout);
  flags.Add("--drain-timeout", "DURATION", "30s",
            "How long accepted jobs may take after SIGTERM or Ctrl-C",
            config.drain_timeout, ParseDuration);
  flags.Add("--insecure", nullptr, "false",
            "Allow --listen on an address other than loopback", insecure,
            ParseSwitch);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return Exit{app.exit(error) == 0 ? 0 : kUsageError};
  }
  absl::Status status = flags.Convert();
  if (status.ok()) status = CheckExposure(config.listen, insecure);
  if (status.ok()) return config;
  std::cerr << "solventd: " << status.message() << "\n";
  return Exit{kUsageError};
}

}  // namespace solvent::server
