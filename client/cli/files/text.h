// What the text formats share: lines, numbers, and errors that name a line.

#ifndef SOLVENT_CLIENT_CLI_FILES_TEXT_H_
#define SOLVENT_CLIENT_CLI_FILES_TEXT_H_

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "client/cli/files/elements.h"
#include "solvent/array.h"

namespace solvent::cli {

// Reads a stream a line at a time, without line ends or a UTF-8 byte-order
// mark.
class LineReader {
 public:
  // `in` must outlive the reader.
  explicit LineReader(std::istream& in) : in_(in) {}

  // Moves to the next line; false at the end.
  bool Next();

  // Valid until the next call of Next.
  absl::string_view line() const { return line_; }
  int64_t number() const { return number_; }

  // An error at the current line, or at the last once the stream has ended.
  template <typename... Pieces>
  absl::Status Error(const Pieces&... cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", number_, ": ", cause...));
  }

 private:
  std::istream& in_;
  std::string line_;
  int64_t number_ = 0;
};

// The words of `line`, between runs of spaces and tabs.
std::vector<absl::string_view> SplitWords(absl::string_view line);

// A file's text made fit for a message: quoted, escaped and cut short.
std::string Quote(absl::string_view text);

// Whether `text` is digits alone, with or without a sign.
bool IsInteger(absl::string_view text);

// Parses all of `text` as a decimal number, nan or inf, whatever the locale.
// Refuses one outside float64's range, and an integer that it would round.
absl::StatusOr<double> ParseNumber(absl::string_view text);

// Whether `text` ends as a complex number does: in j or i, or that and a
// bracket.
bool LooksComplex(absl::string_view text);

// Parses text that LooksComplex: 1.5-2j or 2j, with i for j, in brackets or
// not.
absl::StatusOr<Complex> ParseComplex(absl::string_view text);

enum class ComplexStyle {
  kSum,        // 1.5-2j
  kTwoFields,  // 1.5 -2
};

// Appends element `index` in the fewest digits that read back to its value. A
// float32 is widened first, so that it reads back exactly as a float64 too.
void AppendElement(const ArrayView& array, int64_t index, ComplexStyle style,
                   std::string& out);

// How an array is laid out as text: a vector is a column, and the matrices of
// a stack follow one another.
struct TableSize {
  int64_t rows;
  int64_t columns;
};
TableSize AsTable(const Shape& shape);

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_FILES_TEXT_H_
