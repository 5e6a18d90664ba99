#include "client/cli/files/limits.h"

#include <optional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace solvent::cli {

absl::Status CheckArraySize(Dtype dtype, const Shape& shape) {
  const std::optional<int64_t> bytes = ByteSize(dtype, shape);
  if (bytes && *bytes <= kMaxArrayBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a dense array of ", absl::StrJoin(shape, " x "),
                   " is past the limit of ", kMaxArrayBytes >> 30, " GiB"));
}

}  // namespace solvent::cli
