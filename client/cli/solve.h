// `solvent solve A B`.

#ifndef SOLVENT_CLIENT_CLI_SOLVE_H_
#define SOLVENT_CLIENT_CLI_SOLVE_H_

#include <string>

#include "client/cli/command.h"

namespace solvent::cli {

struct SolveFlags {
  std::string a_path;
  std::string b_path;
  std::string output_path;
};

ExitStatus RunSolve(const ServerFlags& server, const SolveFlags& flags);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_SOLVE_H_
