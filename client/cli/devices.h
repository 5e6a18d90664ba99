// `solvent devices`.

#ifndef SOLVENT_CLIENT_CLI_DEVICES_H_
#define SOLVENT_CLIENT_CLI_DEVICES_H_

#include "client/cli/command.h"

namespace solvent::cli {

ExitStatus RunDevices(const ServerFlags& server);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_DEVICES_H_
