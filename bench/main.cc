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
#include "bench/peer_servers.h"
#include "bench/python_cases.h"
#include "bench/reduce_cliffs.h"
#include "bench/solve_cliffs.h"

namespace solvent::bench {
namespace {

// Returns whether every case ran and was right.
bool RunCases(const std::vector<std::string>& names, const Trial& trial,
              std::ostream& json) {
  CaseRunner runner(trial);
  bool all_ran = true;
  absl::PrintF("%-24s %10s %10s %7s  %s\n", "case", "ours ms", "peer ms",
               "ratio", "device");
  std::fflush(stdout);
  for (const std::string& name : names) {
    const absl::StatusOr<Measurement> result = runner.Run(name);
    if (!result.ok()) {
      std::cerr << name << ": " << result.status().message() << "\n";
      all_ran = false;
      continue;
    }
    const auto& [ours, peer, device, changes] = *result;
    const std::string label =
        changes.empty() ? name : absl::StrFormat("%s[%s]", name, changes);
    absl::PrintF("%-24s %10.4f %10.4f %7.2f  %s\n", label, ours * 1e3,
                 peer * 1e3, peer / ours, device);
    std::fflush(stdout);
    json << absl::StrFormat(
        R"({"case": "%s", "ours_s": %g, "peer_s": %g, "ratio": %g, "device": "%s"})"
        "\n",
        label, ours, peer, peer / ours, device);
    json.flush();  // A run that is cut short keeps its rows.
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
  bool versus_numpy = false;
  bench::Trial trial;
  std::string peer_to_serve;
  app.footer(
      "The default cases:\n  " + absl::StrJoin(names, "\n  ") +
      "\nWith a faster peer:\n  remote_latency_polling\n  remote_bulk_raw");
  CLI::Option* cases = app.add_option("case", names, "The cases to run");
  CLI::Option* json_option = app.add_option(
      "--json", json_path, "Also write one object a line to this file");
  app.add_flag("--versus-numpy", versus_numpy,
               "Instead, tabulate when a remote call beats local NumPy")
      ->excludes(cases, json_option);
#if SOLVENT_HAS_CUDA
  bool reduce_cliffs = false;
  bool solve_cliffs = false;
  std::vector<int> orders;
  CLI::Option* reduce_option =
      app.add_flag("--reduce-cliffs", reduce_cliffs,
                   "Instead, time many shapes of reduction beside PyTorch")
          ->excludes(cases);
  CLI::Option* solve_option =
      app.add_flag("--solve-cliffs", solve_cliffs,
                   "Instead, time many shapes of solve beside the vendor's")
          ->excludes(cases, reduce_option);
  app.add_option("--orders", orders, "Of those shapes; 1 to 130 by default")
      ->delimiter(',')
      ->check(CLI::Range(1, 512))
      ->needs(solve_option);
#endif
  app.add_flag("--small", trial.small,
               "Shrink the remote cases, to try them; results are so labelled");
  app.add_flag("--numpy-peer", trial.numpy_peer,
               "Let NumPy stand in for CuPy; results are so labelled");
  app.add_option(bench::kServeFlag, peer_to_serve)->group("");
  CLI11_PARSE(app, argc, argv);

  // As solventd does, so that the peer has the same advantage.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  if (!peer_to_serve.empty()) {
    bench::ServePeer(peer_to_serve);
    return 1;
  }
  if (versus_numpy) return bench::PrintVersusNumpy(trial).ok() ? 0 : 1;

  std::ofstream json(json_path.empty() ? "/dev/null" : json_path);
#if SOLVENT_HAS_CUDA
  if (json && (reduce_cliffs || solve_cliffs)) {
    const absl::Status status = reduce_cliffs
                                    ? bench::ScanReduceCliffs(json)
                                    : bench::ScanSolveCliffs(orders, json);
    if (!status.ok()) std::cerr << status.message() << "\n";
    return status.ok() && json.flush() ? 0 : 1;
  }
#endif
  const bool all_ran = json && bench::RunCases(names, trial, json);
  if (!json.flush()) std::cerr << "cannot write " << json_path << "\n";
  return all_ran && json ? 0 : 1;
}
