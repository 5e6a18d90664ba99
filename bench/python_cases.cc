#include "bench/python_cases.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <vector>

#include "bench/child_process.h"
#include "kernels/core/errors.h"

namespace solvent::bench {
namespace {

// Copies the program's results to `output` as they come. It explains its own
// failures on standard error.
absl::Status RunPython(const std::string& module,
                       const std::vector<std::string>& arguments,
                       const Trial& trial, std::ostream& output) {
  const char* python = std::getenv("SOLVENT_BENCH_PYTHON");
  std::vector<std::string> command = {python != nullptr ? python : "python3",
                                      "-m", "solvent_bench." + module,
                                      "--solventd", SiblingProgram("solventd")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (trial.small) command.emplace_back("--small");

  SOLVENT_ASSIGN_OR_RETURN(const auto child,
                           ChildProcess::Start(command, STDOUT_FILENO));
  while (const std::optional<std::string> line = child->ReadLine()) {
    output << *line << std::flush;
  }
  return child->Succeeds() ? absl::OkStatus()
                           : absl::UnavailableError("not measured");
}

}  // namespace

absl::StatusOr<Measurement> MeasurePythonCase(const std::string& name,
                                              const Trial& trial) {
  std::stringstream line;
  SOLVENT_RETURN_IF_ERROR(
      RunPython("cases", {name, "--peer", trial.numpy_peer ? "numpy" : "cupy"},
                trial, line));
  Measurement result;
  line >> result.ours_seconds >> result.peer_seconds >> std::ws;
  if (!std::getline(line, result.device)) {
    return absl::InternalError("cannot read the result: " + line.str());
  }
  if (trial.small) result.trial = "small";
  if (trial.numpy_peer) result.trial += trial.small ? ",numpy" : "numpy";
  return result;
}

absl::Status PrintVersusNumpy(const Trial& trial) {
  return RunPython("versus_numpy", {}, trial, std::cout);
}

}  // namespace solvent::bench
