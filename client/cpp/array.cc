#include "solvent/array.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace solvent {

std::string_view DtypeName(Dtype dtype) {
  switch (dtype) {
    case Dtype::kFloat32:
      return "float32";
    case Dtype::kFloat64:
      return "float64";
    case Dtype::kUint8:
      return "uint8";
    case Dtype::kInt64:
      return "int64";
    case Dtype::kInt32:
      return "int32";
    case Dtype::kComplex64:
      return "complex64";
    case Dtype::kComplex128:
      return "complex128";
  }
  return "unknown";
}

size_t DtypeSize(Dtype dtype) {
  switch (dtype) {
    case Dtype::kUint8:
      return 1;
    case Dtype::kFloat32:
    case Dtype::kInt32:
      return 4;
    case Dtype::kFloat64:
    case Dtype::kInt64:
    case Dtype::kComplex64:
      return 8;
    case Dtype::kComplex128:
      return 16;
  }
  return 0;
}

std::optional<int64_t> ByteSize(Dtype dtype, const Shape& shape) {
  // An empty axis does not excuse the others, so that no product of some of a
  // valid shape's lengths overflows.
  int64_t bytes = DtypeSize(dtype);
  for (const int64_t length : shape) {
    if (length < 0 ||
        __builtin_mul_overflow(bytes, std::max<int64_t>(length, 1), &bytes)) {
      return std::nullopt;
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

void internal::AbortOnWrongDtype(Dtype actual, Dtype requested) {
  std::cerr << "solvent: a " << DtypeName(actual) << " array was read as "
            << DtypeName(requested) << '\n';
  std::abort();
}

}  // namespace solvent
