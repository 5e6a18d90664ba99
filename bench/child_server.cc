#include "bench/child_server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include <absl/memory/memory.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

namespace solvent::bench {

absl::StatusOr<std::unique_ptr<ChildServer>> ChildServer::Start(
    const std::string& program, std::vector<std::string> arguments) {
  std::string path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
  std::vector<char*> argv = {path.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  int log[2];
  if (pipe2(log, O_CLOEXEC) != 0)
    return absl::InternalError("cannot make a pipe");
  auto child = absl::WrapUnique(new ChildServer);
  child->process_ = fork();
  if (child->process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // It must not outlive a crash here.
    dup2(log[1], STDERR_FILENO);
    execv(argv[0], argv.data());
    _exit(1);
  }
  close(log[1]);
  child->log_ = fdopen(log[0], "r");

  std::string printed;
  for (char line[1024];
       std::fgets(line, sizeof(line), child->log_) != nullptr;) {
    printed += line;
    if (const size_t found = printed.find(kReadyPrefix);
        found != std::string::npos) {
      child->address_ = printed.substr(found + sizeof(kReadyPrefix) - 1);
      absl::StripAsciiWhitespace(&child->address_);
      return child;
    }
  }
  return absl::UnavailableError(
      absl::StrCat(path, " did not start. ", printed));
}

ChildServer::~ChildServer() {
  if (process_ > 0) {
    kill(process_, SIGTERM);
    waitpid(process_, nullptr, 0);
  }
  if (log_ != nullptr) std::fclose(log_);
}

}  // namespace solvent::bench
