#include "client/cli/files/limits.h"

#include <unistd.h>

#include <cstdint>
#include <optional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace solvent::cli {

absl::Status CheckArraySize(Dtype dtype, const Shape& shape) {
  static const int64_t limit =
      sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  const std::optional<int64_t> bytes = ByteSize(dtype, shape);
  if (bytes && *bytes <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a dense array of ", absl::StrJoin(shape, " x "),
                   " is past the limit of ", limit >> 20,
                   " MiB, half of this machine's memory"));
}

}  // namespace solvent::cli
