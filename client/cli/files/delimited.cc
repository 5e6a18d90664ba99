#include "client/cli/files/delimited.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "client/cli/files/limits.h"
#include "client/cli/files/text.h"

namespace solvent::cli {
namespace {

using Cells = std::vector<absl::string_view>;

// The space sets a comment apart from a spreadsheet's #N/A.
bool IsComment(absl::string_view line) {
  return line == "#" || absl::StartsWith(line, "# ");
}

char FindSeparator(absl::string_view line, char usual) {
  if (usual != '\t' && absl::StrContains(line, ',')) return ',';
  return absl::StrContains(line, '\t') ? '\t' : ' ';
}

Cells SplitCells(absl::string_view line, char separator) {
  if (separator == ' ') return SplitWords(line);
  Cells cells = absl::StrSplit(line, separator);
  for (absl::string_view& cell : cells) cell = absl::StripAsciiWhitespace(cell);
  return cells;
}

// Whether `cells` are 0, 1, 2 and so on: how pandas heads unnamed columns.
bool CountsFromZero(const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != absl::StrCat(i)) return false;
  }
  return true;
}

// Whether `cell` is such as 05 or 000. Nothing writes a number so, but the tail
// of 1,05 or 1 000 looks like this when cut at its mark.
bool HasLeadingZero(absl::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && absl::ascii_isdigit(cell[1]);
}

class TableReader {
 public:
  TableReader(std::istream& in, char usual, std::vector<std::string>& warnings)
      : lines_(in), usual_(usual), warnings_(warnings) {}

  absl::StatusOr<Array> Read() && {
    while (lines_.Next()) {
      const absl::string_view text = absl::StripAsciiWhitespace(lines_.line());
      const bool has_empty_cells =
          separator_ == '\t' && absl::StrContains(lines_.line(), '\t');
      if (text.empty() && !has_empty_cells) {
        if (rows_ > 0 && blank_line_ == 0) blank_line_ = lines_.number();
      } else if (!IsComment(text)) {
        if (absl::Status status = ReadRow(); !status.ok()) return status;
      }
    }
    if (rows_ == 0) {
      return absl::InvalidArgumentError("the file holds no numbers");
    }
    return is_complex() ? Array(std::move(complex_values_), {rows_, columns_})
                        : Array(std::move(values_), {rows_, columns_});
  }

 private:
  bool is_complex() const { return !complex_values_.empty(); }

  absl::Status ReadCell(absl::string_view cell) {
    if (LooksComplex(cell)) {
      const absl::StatusOr<Complex> value = ParseComplex(cell);
      if (!value.ok()) return lines_.Error(value.status().message());
      if (!is_complex()) {
        complex_values_.assign(values_.begin(), values_.end());
        values_ = std::vector<double>();
      }
      complex_values_.push_back(*value);
      return absl::OkStatus();
    }
    const absl::StatusOr<double> value = ParseNumber(cell);
    if (!value.ok()) return lines_.Error(value.status().message());
    if (is_complex()) {
      complex_values_.emplace_back(*value);
    } else {
      values_.push_back(*value);
    }
    return absl::OkStatus();
  }

  absl::Status ReadRow() {
    if (rows_ == 0) separator_ = FindSeparator(lines_.line(), usual_);
    const Cells cells = SplitCells(lines_.line(), separator_);
    if (rows_ == 0) columns_ = std::ssize(cells);
    ++rows_;

    if (absl::Status size =
            CheckArraySize(is_complex() ? Dtype::kComplex128 : Dtype::kFloat64,
                           {rows_, columns_});
        !size.ok()) {
      return lines_.Error(size.message());
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].empty()) return lines_.Error("column ", i + 1, " is empty");
      if (absl::Status status = ReadCell(cells[i]); !status.ok()) return status;
    }
    if (std::ssize(cells) != columns_) {
      return lines_.Error("the number of columns is ", cells.size(),
                          ", but in the first row it is ", columns_);
    }
    return CheckAmbiguities(cells);
  }

  absl::Status CheckAmbiguities(const Cells& cells) {
    if (columns_ == 1 && blank_line_ != 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", blank_line_,
                       ": a blank line in a single column may be a "
                       "missing value; remove it, or write nan"));
    }
    for (size_t i = 1; i < cells.size() && separator_ != '\t'; ++i) {
      if (IsInteger(cells[i - 1]) && HasLeadingZero(cells[i])) {
        return lines_.Error(
            Quote(absl::StrCat(cells[i - 1], std::string(1, separator_),
                               cells[i])),
            " may be one number or two; write a decimal point, and no "
            "thousands "
            "separator or leading zero");
      }
    }
    if (rows_ == 1) first_row_counts_ = CountsFromZero(cells);
    if (rows_ == 2 && first_row_counts_ &&
        !std::ranges::all_of(cells, IsInteger)) {
      warnings_.push_back(
          "the first row was read as data, but counts from 0 as a "
          "header from pandas does; if it is one, save with header=False");
    }
    return absl::OkStatus();
  }

  LineReader lines_;
  const char usual_;
  std::vector<std::string>& warnings_;
  char separator_ = ' ';
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t blank_line_ = 0;  // The first that follows a row; 0 if none has.
  bool first_row_counts_ = false;
  std::vector<double> values_;
  std::vector<Complex> complex_values_;  // Instead, once any cell is complex.
};

}  // namespace

absl::StatusOr<Array> ReadDelimited(std::istream& in, char usual,
                                    std::vector<std::string>& warnings) {
  return TableReader(in, usual, warnings).Read();
}

std::string FormatDelimited(const ArrayView& array, char separator) {
  const auto [rows, columns] = AsTable(array.shape());
  std::string text;
  for (int64_t i = 0; i < rows * columns; ++i) {
    AppendElement(array, i, ComplexStyle::kSum, text);
    text += (i + 1) % columns == 0 ? '\n' : separator;
  }
  return text;
}

}  // namespace solvent::cli
