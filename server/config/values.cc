#include "server/config/values.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include "kernels/core/array_spec.h"

namespace solvent::server {
namespace {

using kernels::DeviceKind;

absl::Status Expected(const char* what) {
  return absl::InvalidArgumentError(absl::StrCat("expected ", what));
}

constexpr std::pair<const char*, double> kSizeUnits[] = {
    {"", 1},
    {"B", 1},
    {"kB", 1e3},
    {"MB", 1e6},
    {"GB", 1e9},
    {"TB", 1e12},
    {"KiB", 0x1p10},
    {"MiB", 0x1p20},
    {"GiB", 0x1p30},
    {"TiB", 0x1p40},
    // As Kubernetes writes them.
    {"Ki", 0x1p10},
    {"Mi", 0x1p20},
    {"Gi", 0x1p30},
    {"Ti", 0x1p40},
};

}  // namespace

std::string Address::Text() const { return absl::StrCat(host, ":", port); }

bool Address::IsLoopback() const {
  in_addr ipv4 = {};
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) {
    return ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "[::1]";
}

std::string DeviceName::Text() const {
  return absl::StrCat(kind == DeviceKind::kCuda ? "cuda:" : "cpu:", ordinal);
}

absl::StatusOr<Address> ParseAddress(const std::string& text) {
  const size_t colon = text.rfind(':');
  Address address{.host = text.substr(0, colon)};
  const bool bare_ipv6 =
      absl::StrContains(address.host, ':') && !address.host.starts_with('[');
  if (colon == std::string::npos || address.host.empty() || bare_ipv6 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) ||
      address.port < 0 || address.port > 65535) {
    return Expected("HOST:PORT, such as 127.0.0.1:50051 or [::1]:50051");
  }
  return address;
}

absl::StatusOr<DeviceChoice> ParseDeviceChoice(const std::string& text) {
  DeviceChoice choice{.cpu_if_no_gpu = text == "auto"};
  if (text == "auto" || text == "cuda") return choice;
  for (const absl::string_view item : absl::StrSplit(text, ',')) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(absl::StripAsciiWhitespace(item),
                       absl::MaxSplits(':', 1));
    DeviceName name{parts.first == "cuda" ? DeviceKind::kCuda
                                          : DeviceKind::kCpu};
    if ((parts.first != "cuda" && parts.first != "cpu") ||
        !absl::SimpleAtoi(parts.second, &name.ordinal) || name.ordinal < 0) {
      return Expected("auto, cuda, or a list such as cuda:0,cuda:1 or cpu:0");
    }
    choice.listed.push_back(name);
  }
  return choice;
}

absl::StatusOr<int64_t> ParseSize(const std::string& text) {
  const size_t digits =
      std::min(text.find_first_not_of("0123456789. "), text.size());
  double number = 0;
  for (const auto& [unit, bytes] : kSizeUnits) {
    if (absl::EqualsIgnoreCase(text.substr(digits), unit) &&
        absl::SimpleAtod(text.substr(0, digits), &number) &&
        number * bytes >= 1 && number * bytes <= kernels::kMaxArrayBytes) {
      return std::llround(number * bytes);
    }
  }
  return Expected("a positive size, such as 512MiB or 8GiB");
}

absl::StatusOr<int64_t> ParseCount(const std::string& text) {
  int64_t count = 0;
  if (absl::SimpleAtoi(text, &count) && count > 0) return count;
  return Expected("a positive whole number");
}

absl::StatusOr<std::chrono::nanoseconds> ParseDuration(
    const std::string& text) {
  absl::Duration duration;
  if (absl::ParseDuration(text, &duration) &&
      duration >= absl::ZeroDuration() && duration <= absl::Hours(24 * 365)) {
    return absl::ToChronoNanoseconds(duration);
  }
  return Expected("a duration of at most a year, such as 30s or 10m");
}

absl::StatusOr<double> ParseFraction(const std::string& text) {
  double fraction = 0;
  if (absl::SimpleAtod(text, &fraction) && fraction > 0 && fraction <= 1) {
    return fraction;
  }
  return Expected("a number above 0 and at most 1, such as 0.75");
}

absl::StatusOr<bool> ParseSwitch(const std::string& text) {
  bool on = false;
  if (absl::SimpleAtob(text, &on)) return on;
  return Expected("true or false");
}

}  // namespace solvent::server
