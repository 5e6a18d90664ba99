// Runs benchmark cases beside their peers. docs/performance.md has the method.

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/synchronization/mutex.h>

#include "bench/cases.h"
#include "bench/remote_cases.h"

namespace solvent::bench {
namespace {

// Returns whether every case ran and was right.
bool RunCases(const std::vector<std::string>& names, std::ostream& json) {
  CaseRunner runner;
  bool all_ran = true;
  absl::PrintF("%-24s %10s %10s %7s  %s\n", "case", "ours ms", "peer ms",
               "ratio", "device");
  for (const std::string& name : names) {
    const absl::StatusOr<Measurement> result = runner.Run(name);
    if (!result.ok()) {
      std::cerr << name << ": " << result.status().message() << "\n";
      all_ran = false;
      continue;
    }
    const auto& [ours, peer, device] = *result;
    absl::PrintF("%-24s %10.4f %10.4f %7.2f  %s\n", name, ours * 1e3,
                 peer * 1e3, peer / ours, device);
    std::fflush(stdout);
    json << absl::StrFormat(
        R"({"case": "%s", "ours_s": %g, "peer_s": %g, "ratio": %g, "device": "%s"})"
        "\n",
        name, ours, peer, peer / ours, device);
  }
  return all_ran;
}

}  // namespace
}  // namespace solvent::bench

int main(int argc, char** argv) {
  namespace bench = solvent::bench;
  CLI::App app(
      "Times Solvent beside its peers. A ratio is the peer's time over ours.");
  std::vector<std::string> names = bench::StandardCases();
  std::string json_path;
  app.footer("The default cases:\n  " + absl::StrJoin(names, "\n  "));
  app.add_option("case", names, "The cases to run");
  app.add_option("--json", json_path,
                 "Also write one object a line to this file");
  const CLI::Option* serve =
      app.add_flag(bench::kServeEmptyCallsFlag)->group("");
  const CLI::Option* poll = app.add_flag(bench::kPollFlag)->group("");
  CLI11_PARSE(app, argc, argv);

  // As solventd does, so that the peer has the same advantage.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  if (serve->count() > 0) {
    bench::ServeEmptyCalls(poll->count() > 0 ? bench::EmptyServer::kPolling
                                             : bench::EmptyServer::kSleeping);
    return 1;
  }

  std::ofstream json(json_path.empty() ? "/dev/null" : json_path);
  const bool all_ran = json && bench::RunCases(names, json);
  if (!json.flush()) std::cerr << "cannot write " << json_path << "\n";
  return all_ran && json ? 0 : 1;
}
