#include "client/cli/files/matrix_market.h"

#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "client/cli/files/limits.h"
#include "client/cli/files/text.h"

namespace solvent::cli {
namespace {

using Words = std::vector<absl::string_view>;

enum class Field { kReal, kInteger, kPattern };
enum class Symmetry { kGeneral, kSymmetric, kSkew };

// The first line of a file.
struct Banner {
  bool is_vector = false;
  bool is_coordinate = false;
  Field field = Field::kReal;
  Symmetry symmetry = Symmetry::kGeneral;
};

absl::Status Unexpected(absl::string_view word, absl::string_view expected) {
  return absl::InvalidArgumentError(absl::StrCat("the banner has ", Quote(word),
                                                 " where it needs ", expected));
}

absl::StatusOr<Banner> ParseBanner(absl::string_view line) {
  const std::string lower = absl::AsciiStrToLower(line);
  const Words words = SplitWords(lower);
  if (words.size() != 5 ||
      (words[0] != "%%matrixmarket" && words[0] != "%matrixmarket")) {
    return absl::InvalidArgumentError(absl::StrCat(
        "expected a banner such as '%%MatrixMarket matrix array real general', "
        "but found ",
        Quote(line)));
  }
  const absl::string_view object = words[1], format = words[2],
                          field = words[3], symmetry = words[4];
  Banner banner = {.is_vector = object == "vector",
                   .is_coordinate = format == "coordinate"};
  if (!banner.is_vector && object != "matrix") {
    return Unexpected(object, "matrix or vector");
  }
  if (!banner.is_coordinate && format != "array") {
    return Unexpected(format, "array or coordinate");
  }

  if (field == "complex") {
    return absl::InvalidArgumentError("complex values are not supported");
  } else if (field == "integer") {
    banner.field = Field::kInteger;
  } else if (field == "pattern" && banner.is_coordinate) {
    banner.field = Field::kPattern;
  } else if (field != "real" && field != "double") {
    return Unexpected(field, "real, integer or, with coordinate, pattern");
  }

  if (symmetry == "symmetric" || symmetry == "hermitian") {
    banner.symmetry = Symmetry::kSymmetric;
  } else if (symmetry == "skew-symmetric") {
    banner.symmetry = Symmetry::kSkew;
  } else if (symmetry != "general") {
    return Unexpected(symmetry, "general, symmetric or skew-symmetric");
  }
  return banner;
}

// Reads every entry before it allocates the dense matrix, so that a file which
// is cut short costs memory by its length and not by its claim.
class MatrixReader {
 public:
  MatrixReader(LineReader& lines, Banner banner)
      : lines_(lines), banner_(banner) {}

  absl::StatusOr<Array> Read() && {
    if (absl::Status status = ReadSize(); !status.ok()) return status;
    for (Words words = NextWords(); !words.empty(); words = NextWords()) {
      if (std::ssize(values_) == entries_) {
        return lines_.Error("more entries than the ", entries_, " declared");
      }
      if (absl::Status status = ReadEntry(words); !status.ok()) return status;
    }
    if (std::ssize(values_) < entries_) {
      return lines_.Error("the file ends after ", values_.size(), " of its ",
                          entries_, " entries");
    }
    std::vector<double> dense = banner_.is_coordinate ? Scatter() : Transpose();
    if (banner_.symmetry != Symmetry::kGeneral) Mirror(dense);
    return Array(std::move(dense), {rows_, columns_});
  }

 private:
  // The next line that is neither blank nor a comment; none at the end.
  Words NextWords() {
    while (lines_.Next()) {
      Words words = SplitWords(lines_.line());
      if (!words.empty() && words[0][0] != '%') return words;
    }
    return {};
  }

  size_t rank() const { return banner_.is_vector ? 1 : 2; }

  // The first row of `column` that the array format stores.
  int64_t FirstStoredRow(int64_t column) const {
    if (banner_.symmetry == Symmetry::kGeneral) return 0;
    return banner_.symmetry == Symmetry::kSkew ? column + 1 : column;
  }

  absl::Status ReadSize() {
    const Words words = NextWords();
    std::vector<int64_t> sizes(rank() + banner_.is_coordinate);
    bool valid = words.size() == sizes.size();
    for (size_t i = 0; valid && i < sizes.size(); ++i) {
      valid = absl::SimpleAtoi(words[i], &sizes[i]) && sizes[i] >= 0;
    }
    if (!valid) {
      return lines_.Error("expected the size as '",
                          banner_.is_vector ? "LENGTH" : "ROWS COLUMNS",
                          banner_.is_coordinate ? " ENTRIES" : "",
                          "', but found ", Quote(lines_.line()));
    }
    rows_ = sizes[0];
    columns_ = banner_.is_vector ? 1 : sizes[1];
    if (absl::Status size = CheckArraySize(Dtype::kFloat64, {rows_, columns_});
        !size.ok()) {
      return lines_.Error(size.message());
    }
    if (banner_.symmetry != Symmetry::kGeneral && rows_ != columns_) {
      return lines_.Error("a matrix with a symmetry must be square, not ",
                          rows_, " x ", columns_);
    }

    if (banner_.is_coordinate) {
      entries_ = sizes.back();
    } else if (banner_.symmetry == Symmetry::kGeneral) {
      entries_ = rows_ * columns_;
    } else {
      const int64_t side = rows_ - FirstStoredRow(0);
      entries_ = side * (side + 1) / 2;
    }
    return absl::OkStatus();
  }

  absl::Status ReadEntry(const Words& words) {
    const bool has_value = banner_.field != Field::kPattern;
    const size_t expected = (banner_.is_coordinate ? rank() : 0) + has_value;
    if (words.size() != expected) {
      return lines_.Error("the number of fields is ", words.size(),
                          ", but an entry of this file has ", expected);
    }
    const absl::StatusOr<double> value =
        has_value ? ParseNumber(words.back()) : 1.0;
    if (!value.ok()) return lines_.Error(value.status().message());
    if (banner_.field == Field::kInteger && !IsInteger(words.back())) {
      return lines_.Error(Quote(words.back()),
                          " is not an integer, as the banner says");
    }
    values_.push_back(*value);
    return banner_.is_coordinate ? ReadPosition(words) : absl::OkStatus();
  }

  // Records where the last value goes: with a symmetry, in the lower triangle.
  absl::Status ReadPosition(const Words& words) {
    const int64_t lengths[] = {rows_, columns_};
    int64_t indices[] = {1, 1};
    for (size_t axis = 0; axis < rank(); ++axis) {
      if (!absl::SimpleAtoi(words[axis], &indices[axis]) || indices[axis] < 1 ||
          indices[axis] > lengths[axis]) {
        return lines_.Error("the ", axis == 0 ? "row " : "column ",
                            Quote(words[axis]), " is not from 1 to ",
                            lengths[axis]);
      }
    }
    auto [row, column] = indices;
    if (banner_.symmetry == Symmetry::kSkew) {
      if (row == column && values_.back() != 0) {
        return lines_.Error(
            "a skew-symmetric matrix has zeros on its diagonal");
      }
      if (row < column) values_.back() = -values_.back();
    }
    if (banner_.symmetry != Symmetry::kGeneral) {
      has_lower_ |= row > column;
      has_upper_ |= row < column;
      if (has_lower_ && has_upper_) {
        return lines_.Error(
            "entries in both triangles would count twice; store one, or "
            "declare the matrix general");
      }
      if (row < column) std::swap(row, column);
    }
    offsets_.push_back((row - 1) * columns_ + column - 1);
    return absl::OkStatus();
  }

  std::vector<double> Scatter() const {
    std::vector<double> dense(rows_ * columns_);
    for (size_t i = 0; i < values_.size(); ++i) {
      dense[offsets_[i]] += values_[i];
    }
    return dense;
  }

  // The array format runs down the columns.
  std::vector<double> Transpose() const {
    std::vector<double> dense(rows_ * columns_);
    auto value = values_.begin();
    for (int64_t column = 0; value != values_.end(); ++column) {
      for (int64_t row = FirstStoredRow(column); row < rows_; ++row) {
        dense[row * columns_ + column] = *value++;
      }
    }
    return dense;
  }

  void Mirror(std::vector<double>& dense) const {
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t column = 0; column < row; ++column) {
        const double lower = dense[row * columns_ + column];
        // Subtracting keeps an absent entry at +0, where negating would not.
        dense[column * columns_ + row] =
            banner_.symmetry == Symmetry::kSkew ? 0 - lower : lower;
      }
    }
  }

  LineReader& lines_;
  const Banner banner_;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t entries_ = 0;  // As declared.
  std::vector<double> values_;
  std::vector<int64_t> offsets_;  // Of each value, in the coordinate format.
  bool has_lower_ = false;
  bool has_upper_ = false;
};

}  // namespace

absl::StatusOr<Array> ReadMatrixMarket(std::istream& in) {
  LineReader lines(in);
  do {
    if (!lines.Next()) return absl::InvalidArgumentError("the file is empty");
  } while (SplitWords(lines.line()).empty());
  const absl::StatusOr<Banner> banner = ParseBanner(lines.line());
  if (!banner.ok()) return lines.Error(banner.status().message());
  return MatrixReader(lines, *banner).Read();
}

std::string FormatMatrixMarket(const ArrayView& array) {
  const auto [rows, columns] = AsTable(array.shape());
  const bool is_real =
      array.dtype() == Dtype::kFloat32 || array.dtype() == Dtype::kFloat64;
  std::string text =
      absl::StrCat("%%MatrixMarket matrix array ", is_real ? "real" : "integer",
                   " general\n", rows, " ", columns, "\n");
  for (int64_t i = 0; i < rows * columns; ++i) {
    AppendElement(array, i % rows * columns + i / rows, text);
    text += '\n';
  }
  return text;
}

}  // namespace solvent::cli
