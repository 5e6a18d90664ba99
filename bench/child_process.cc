#include "bench/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <utility>

#include <absl/memory/memory.h>

namespace solvent::bench {

std::string SiblingProgram(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(
    std::vector<std::string> command, int descriptor) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return absl::InternalError("cannot make a pipe");
  }
  auto child = absl::WrapUnique(new ChildProcess);
  child->process_ = fork();
  if (child->process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // It must not outlive a crash here.
    dup2(ends[1], descriptor);
    execvp(argv[0], argv.data());
    std::perror(argv[0]);
    _exit(1);
  }
  close(ends[1]);
  child->output_ = fdopen(ends[0], "r");
  if (child->process_ < 0 || child->output_ == nullptr) {
    return absl::InternalError("cannot start " + command.front());
  }
  return child;
}

ChildProcess::~ChildProcess() {
  if (process_ > 0) {
    kill(process_, SIGTERM);
    waitpid(process_, nullptr, 0);
  }
  if (output_ != nullptr) std::fclose(output_);
}

std::optional<std::string> ChildProcess::ReadLine() {
  std::string line;
  for (int c = 0; c != '\n' && (c = std::fgetc(output_)) != EOF;) {
    line += static_cast<char>(c);
  }
  return line.empty() ? std::nullopt : std::optional(line);
}

bool ChildProcess::Succeeds() {
  int status = -1;
  if (process_ > 0) waitpid(std::exchange(process_, -1), &status, 0);
  return status == 0;
}

}  // namespace solvent::bench
