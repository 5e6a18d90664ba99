// The bound on the memory that a file can make the command take.

#ifndef SOLVENT_CLIENT_CLI_FILES_LIMITS_H_
#define SOLVENT_CLIENT_CLI_FILES_LIMITS_H_

#include <absl/status/status.h>

#include "solvent/array.h"

namespace solvent::cli {

// Refuses a shape that is invalid or takes more than half of this machine's
// memory. A few bytes of a sparse file can ask for any size.
absl::Status CheckArraySize(Dtype dtype, const Shape& shape);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_FILES_LIMITS_H_
