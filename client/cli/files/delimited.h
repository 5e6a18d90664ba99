// Tables of numbers as text: .csv, .tsv and .txt.

#ifndef SOLVENT_CLIENT_CLI_FILES_DELIMITED_H_
#define SOLVENT_CLIENT_CLI_FILES_DELIMITED_H_

#include <istream>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "solvent/array.h"

namespace solvent::cli {

// Reads a matrix, a row a line: complex128 if any cell is complex, and
// otherwise float64. The first row shows the separator: commas, tabs, or else
// runs of spaces. `usual` is the one that the file's name suggests; where that
// is a tab, a comma is no separator. What is read in one way but could be meant
// in another is added to `warnings`.
absl::StatusOr<Array> ReadDelimited(std::istream& in, char usual,
                                    std::vector<std::string>& warnings);

std::string FormatDelimited(const ArrayView& array, char separator);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_FILES_DELIMITED_H_
