// Replaces a file all at once.

#ifndef SOLVENT_CLIENT_CLI_FILES_ATOMIC_WRITE_H_
#define SOLVENT_CLIENT_CLI_FILES_ATOMIC_WRITE_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace solvent::cli {

// Makes `path` hold `contents`, then `more`. Whatever fails, a reader sees the
// old file or all of the new one. A symbolic link is followed, and permissions
// are kept.
absl::Status WriteAtomically(const std::string& path, std::string_view contents,
                             std::span<const std::byte> more = {});

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_FILES_ATOMIC_WRITE_H_
