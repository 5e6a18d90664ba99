// The bound on the memory that a file can make the command take.

#ifndef SOLVENT_CLIENT_CLI_FILES_LIMITS_H_
#define SOLVENT_CLIENT_CLI_FILES_LIMITS_H_

#include <cstdint>

#include <absl/status/status.h>

#include "solvent/array.h"

namespace solvent::cli {

// No larger array fits in a request.
inline constexpr int64_t kMaxArrayBytes = int64_t{2} << 30;

// Refuses a shape that is invalid or takes more than kMaxArrayBytes.
absl::Status CheckArraySize(Dtype dtype, const Shape& shape);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_FILES_LIMITS_H_
