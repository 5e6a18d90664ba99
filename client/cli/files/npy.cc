#include "client/cli/files/npy.h"

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "client/cli/files/elements.h"
#include "client/cli/files/limits.h"
#include "client/cli/files/npy_header.h"
#include "client/cli/files/text.h"

namespace solvent::cli {
namespace {

int64_t RemainingBytes(std::istream& in) {
  const std::streampos here = in.tellg();
  const std::streampos end = in.seekg(0, std::ios::end).tellg();
  in.seekg(here);
  return end - here;
}

template <typename T>
std::vector<T> ToRowMajor(const std::vector<T>& column_major,
                          const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  std::vector<T> row_major(column_major.size());
  for (int64_t from = 0; from < std::ssize(column_major); ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      to += rest % shape[axis] * strides[axis];
      rest /= shape[axis];
    }
    row_major[to] = column_major[from];
  }
  return row_major;
}

// Reads the elements after the header, which the file stores as T, as Kept.
template <typename T, typename Kept = T>
absl::StatusOr<Array> ReadElements(std::istream& in, const NpyHeader& header) {
  constexpr Dtype kDtype = *internal::kDtypeOf<Kept>;
  if (absl::Status size = CheckArraySize(kDtype, header.shape); !size.ok()) {
    return size;
  }
  const int64_t count = *ByteSize(kDtype, header.shape) / DtypeSize(kDtype);
  const int64_t bytes = count * sizeof(T);
  if (const int64_t present = RemainingBytes(in); present != bytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the header calls for ", bytes,
                     " bytes of elements, but the file has ", present));
  }
  std::vector<T> values(count);
  if (!in.read(reinterpret_cast<char*>(values.data()), bytes)) {
    return absl::InvalidArgumentError("the file ends inside its elements");
  }

  if (header.descr.front() == '>') {
    // The two parts of a complex number keep their places.
    constexpr int64_t kWidth = sizeof(T) / (kIsComplex<T> ? 2 : 1);
    const std::span<std::byte> all = std::as_writable_bytes(std::span(values));
    for (int64_t at = 0; at < bytes; at += kWidth) {
      std::ranges::reverse(all.subspan(at, kWidth));
    }
  }
  if (header.fortran_order) values = ToRowMajor(values, header.shape);
  if constexpr (std::is_same_v<T, Kept>) {
    return Array(std::move(values), header.shape);
  } else {
    const auto beyond =
        std::ranges::find_if_not(values, std::in_range<Kept, T>);
    if (beyond != values.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("element ", beyond - values.begin(),
                       ": int64 cannot hold the integer ", +*beyond,
                       "; save the array as float64 to have it rounded"));
    }
    return Array(std::vector<Kept>(values.begin(), values.end()), header.shape);
  }
}

struct ElementType {
  absl::string_view code;  // A descr without its byte order.
  absl::StatusOr<Array> (*read)(std::istream&, const NpyHeader&);
};

constexpr ElementType kElementTypes[] = {
    {"f4", ReadElements<float>},
    {"f8", ReadElements<double>},
    {"c8", ReadElements<std::complex<float>>},
    {"c16", ReadElements<Complex>},
    {"b1", ReadElements<uint8_t, int32_t>},
    {"i1", ReadElements<int8_t, int32_t>},
    {"u1", ReadElements<uint8_t, int32_t>},
    {"i2", ReadElements<int16_t, int32_t>},
    {"u2", ReadElements<uint16_t, int32_t>},
    {"i4", ReadElements<int32_t>},
    {"u4", ReadElements<uint32_t, int64_t>},
    {"i8", ReadElements<int64_t>},
    {"u8", ReadElements<uint64_t, int64_t>},
};

const char* Descr(Dtype dtype) {
  switch (dtype) {
    case Dtype::kFloat32:
      return "<f4";
    case Dtype::kFloat64:
      return "<f8";
    case Dtype::kUint8:
      return "|u1";
    case Dtype::kInt64:
      return "<i8";
    case Dtype::kInt32:
      return "<i4";
    case Dtype::kComplex64:
      return "<c8";
    case Dtype::kComplex128:
      return "<c16";
  }
  return "";
}

}  // namespace

absl::StatusOr<Array> ReadNpy(std::istream& in) {
  const absl::StatusOr<NpyHeader> header = ReadNpyHeader(in);
  if (!header.ok()) return header.status();

  absl::string_view code = header->descr;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  for (const ElementType& type : kElementTypes) {
    if (type.code == code) return type.read(in, *header);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the dtype ", Quote(header->descr),
      " is not supported; save the array as float64 or complex128"));
}

std::string NpyPreamble(const ArrayView& array) {
  return FormatNpyHeader(
      {.descr = Descr(array.dtype()), .shape = array.shape()});
}

std::string FormatNpy(const ArrayView& array) {
  std::string file = NpyPreamble(array);
  file.append(reinterpret_cast<const char*>(array.bytes().data()),
              array.bytes().size());
  return file;
}

}  // namespace solvent::cli
