#include "server/device/cores.h"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace solvent::server {
namespace {

// Linux allows 8,192 cores; one cpu_set_t holds 1,024.
constexpr int kMaxCores = 8192;
using CoreMask = cpu_set_t[kMaxCores / CPU_SETSIZE];

}  // namespace

std::vector<int> AllowedCores() {
  CoreMask mask = {};
  std::vector<int> cores;
  if (sched_getaffinity(0, sizeof(mask), mask) != 0) return cores;
  for (int core = 0; core < kMaxCores; ++core) {
    if (CPU_ISSET_S(core, sizeof(mask), mask)) cores.push_back(core);
  }
  return cores;
}

absl::Status PinThisThread(const std::vector<int>& cores) {
  CoreMask mask = {};
  for (const int core : cores) CPU_SET_S(core, sizeof(mask), mask);
  if (sched_setaffinity(0, sizeof(mask), mask) == 0) return absl::OkStatus();
  const std::string cause = std::generic_category().message(errno);
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot pin a thread to cores ", CoreListText(cores), ": ", cause));
}

std::vector<int> PreferCores(const std::vector<int>& allowed,
                             absl::string_view list) {
  std::vector<int> preferred;
  for (const absl::string_view run : absl::StrSplit(list, ',')) {
    const std::pair<absl::string_view, absl::string_view> ends =
        absl::StrSplit(run, '-');
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(ends.first, &first)) continue;
    if (!absl::SimpleAtoi(ends.second, &last)) last = first;
    std::ranges::copy_if(allowed, std::back_inserter(preferred), [&](int core) {
      return first <= core && core <= last;
    });
  }
  return preferred.empty() ? allowed : preferred;
}

std::vector<int> ShareOfCores(const std::vector<int>& allowed, int index,
                              int parts) {
  const auto count = static_cast<int>(allowed.size());
  const int begin = count * index / parts;
  const int end = std::max(count * (index + 1) / parts, begin + 1);
  return {allowed.begin() + begin, allowed.begin() + std::min(end, count)};
}

std::string CoreListText(const std::vector<int>& cores) {
  std::string text;
  for (size_t first = 0, last = 0; first < cores.size(); first = ++last) {
    while (last + 1 < cores.size() && cores[last + 1] == cores[last] + 1)
      ++last;
    absl::StrAppend(&text, text.empty() ? "" : ",", cores[first]);
    if (last > first) absl::StrAppend(&text, "-", cores[last]);
  }
  return text;
}

}  // namespace solvent::server
