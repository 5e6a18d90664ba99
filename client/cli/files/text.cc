#include "client/cli/files/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace solvent::cli {
namespace {

// Whether the integer `text` is exactly `value`, the float64 nearest to it.
bool IsExact(absl::string_view text, double value) {
  if (std::abs(value) < 0x1p53) return true;
  char digits[std::numeric_limits<double>::max_exponent10 + 1];
  const char* end = std::to_chars(digits, std::end(digits), std::abs(value),
                                  std::chars_format::fixed, 0)
                        .ptr;
  return text.substr(text.find_first_not_of("+-0")) ==
         absl::string_view(digits, end - digits);
}

// Why `text` is no number, where the cause is a common one.
const char* Diagnose(absl::string_view text) {
  const auto has = [text](absl::string_view part) {
    return absl::StrContains(text, part);
  };
  if (absl::StrContains(text, '\0')) {
    return "; the file is binary or UTF-16, so save it as UTF-8 text";
  }
  if (has("\r")) return "; lines must end in LF or CRLF";
  if (has(";")) return "; separate columns with commas, tabs or spaces";
  if (has("\"")) return "; quoted cells are not read";
  if (has(",")) {
    return "; write a decimal point and no thousands separator, or if commas "
           "part the columns, use them in every row of a .csv file";
  }
  if (has("\u2212")) return "; write the minus sign as an ASCII hyphen";
  if (LooksComplex(text) && text.find_first_of("0123456789") != text.npos) {
    return "; write a complex number as 1.5-2j, with no spaces, or in Matrix "
           "Market as two fields";
  }
  if (text.empty() || absl::ascii_isalpha(text.front())) {
    return "; the file must hold numbers alone, with no header or labels";
  }
  return "";
}

absl::Status NotANumber(absl::string_view text) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(text), " is not a number", Diagnose(text)));
}

// `text` is all of `cell`, or one part of a complex number.
absl::StatusOr<double> ParsePart(absl::string_view text,
                                 absl::string_view cell) {
  // from_chars takes no plus sign.
  const absl::string_view number =
      absl::StartsWith(text, "+-") ? text : absl::StripPrefix(text, "+");
  const char* const last = number.data() + number.size();
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), last, value);
  if (error == std::errc::invalid_argument || end != last) {
    return NotANumber(cell);
  }
  if (error == std::errc::result_out_of_range) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(text), " is outside the range of float64"));
  }
  if (IsInteger(text) && !IsExact(text, value)) {
    return absl::InvalidArgumentError(
        absl::StrCat("float64 cannot hold the integer ", Quote(text),
                     " exactly; write it as a real number to have it rounded"));
  }
  return value;
}

template <typename T>
void AppendNumber(T value, std::string& out) {
  if (std::isnan(value)) {
    out += "nan";  // Its sign means nothing, and differs between devices.
    return;
  }
  char digits[32];
  out.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
}

}  // namespace

bool LineReader::Next() {
  if (!std::getline(in_, line_)) return false;
  constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (++number_ == 1 && absl::StartsWith(line_, kByteOrderMark)) {
    line_.erase(0, kByteOrderMark.size());
  }
  while (line_.ends_with('\r')) line_.pop_back();
  return true;
}

std::vector<absl::string_view> SplitWords(absl::string_view line) {
  return absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

std::string Quote(absl::string_view text) {
  constexpr size_t kLongest = 40;
  return absl::StrCat("'", absl::CHexEscape(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...'" : "'");
}

bool IsInteger(absl::string_view text) {
  if (!absl::ConsumePrefix(&text, "-")) absl::ConsumePrefix(&text, "+");
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

absl::StatusOr<double> ParseNumber(absl::string_view text) {
  return ParsePart(text, text);
}

bool LooksComplex(absl::string_view text) {
  absl::ConsumeSuffix(&text, ")");
  return absl::EndsWith(text, "j") || absl::EndsWith(text, "i");
}

absl::StatusOr<Complex> ParseComplex(absl::string_view text) {
  absl::string_view both = text;
  if (absl::ConsumePrefix(&both, "(") != absl::ConsumeSuffix(&both, ")")) {
    return NotANumber(text);
  }
  both.remove_suffix(1);
  // The imaginary part starts at the first sign that is no part of a number.
  size_t sign = both.find_first_of("+-", 1);
  while (sign != both.npos && absl::ascii_tolower(both[sign - 1]) == 'e') {
    sign = both.find_first_of("+-", sign + 1);
  }
  const absl::string_view real = sign == both.npos ? "0" : both.substr(0, sign);
  absl::string_view imaginary = sign == both.npos ? both : both.substr(sign);
  // NumPy's savetxt writes 1+-2j when given a format.
  if (absl::StartsWith(imaginary, "+-")) imaginary.remove_prefix(1);

  const absl::StatusOr<double> x = ParsePart(real, text);
  if (!x.ok()) return x.status();
  const absl::StatusOr<double> y = ParsePart(imaginary, text);
  if (!y.ok()) return y.status();
  return Complex(*x, *y);
}

void AppendElement(const ArrayView& array, int64_t index, ComplexStyle style,
                   std::string& out) {
  WithElements(array, [&]<typename T>(std::span<const T> values) {
    const T value = values[index];
    if constexpr (kIsComplex<T>) {
      AppendNumber<double>(value.real(), out);
      if (style == ComplexStyle::kTwoFields) {
        out += ' ';
      } else if (!std::signbit(value.imag()) || std::isnan(value.imag())) {
        out += '+';
      }
      AppendNumber<double>(value.imag(), out);
      if (style == ComplexStyle::kSum) out += 'j';
    } else if constexpr (std::is_floating_point_v<T>) {
      AppendNumber<double>(value, out);
    } else {
      AppendNumber(value, out);
    }
  });
}

TableSize AsTable(const Shape& shape) {
  if (shape.size() < 2) {
    return {.rows = shape.empty() ? 1 : shape[0], .columns = 1};
  }
  return {.rows = std::accumulate(shape.begin(), shape.end() - 1, int64_t{1},
                                  std::multiplies()),
          .columns = shape.back()};
}

}  // namespace solvent::cli
