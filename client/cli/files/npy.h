// NumPy's binary files: .npy.

#ifndef SOLVENT_CLIENT_CLI_FILES_NPY_H_
#define SOLVENT_CLIENT_CLI_FILES_NPY_H_

#include <istream>
#include <string>

#include <absl/status/statusor.h>

#include "solvent/array.h"

namespace solvent::cli {

// Reads an array of either byte order and either layout. Integers and booleans
// become int32 if their type fits it, and otherwise int64; the rest keep their
// dtype. `in` must be seekable, so that its length is checked first.
absl::StatusOr<Array> ReadNpy(std::istream& in);

// All of the file that comes before the bytes of the elements.
std::string NpyPreamble(const ArrayView& array);

std::string FormatNpy(const ArrayView& array);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_FILES_NPY_H_
