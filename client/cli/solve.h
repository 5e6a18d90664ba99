// `solvent solve A B` and `solvent lstsq A B`.

#ifndef SOLVENT_CLIENT_CLI_SOLVE_H_
#define SOLVENT_CLIENT_CLI_SOLVE_H_

#include <string>

#include "client/cli/command.h"

namespace solvent::cli {

struct SystemFiles {
  std::string a_path;
  std::string b_path;
  std::string output_path;
};

ExitStatus RunSolve(const ServerFlags& server, const SystemFiles& files,
                    const SolveOptions& options);
ExitStatus RunLstsq(const ServerFlags& server, const SystemFiles& files,
                    const LstsqOptions& options);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_SOLVE_H_
