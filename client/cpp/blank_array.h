// The memory that a result is received into.

#ifndef SOLVENT_CLIENT_CPP_BLANK_ARRAY_H_
#define SOLVENT_CLIENT_CPP_BLANK_ARRAY_H_

#include <cstddef>
#include <span>

#include <absl/status/statusor.h>

#include "solvent/array.h"
#include "solvent/operand.h"

namespace solvent::internal {

// An array whose elements are yet to be written, and are not even zero.
struct BlankArray {
  Array array;  // For the caller, once every byte has been written.
  std::span<std::byte> bytes;
};

absl::StatusOr<BlankArray> AllocateArray(const ArraySpec& spec);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_BLANK_ARRAY_H_
