// `solvent reduce OP FILE`.

#ifndef SOLVENT_CLIENT_CLI_REDUCE_H_
#define SOLVENT_CLIENT_CLI_REDUCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/command.h"

namespace solvent::cli {

struct ReduceFlags {
  ReduceOp op = ReduceOp::kSum;
  std::string input_path;
  std::vector<int64_t> axes;
  double ddof = 0;
  std::optional<NormOrder> ord;
  std::string output_path;
};

ExitStatus RunReduce(const ServerFlags& server, const ReduceFlags& flags);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_REDUCE_H_
