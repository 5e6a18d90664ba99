#include "kernels/core/array_spec.h"

#include <cstdlib>
#include <functional>
#include <numeric>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "kernels/core/errors.h"

namespace solvent::kernels {
namespace {

struct DtypeInfo {
  const char* name;
  int64_t size;
};

DtypeInfo InfoOf(Dtype dtype) {
  switch (dtype) {
    case Dtype::kFloat32:
      return {"float32", 4};
    case Dtype::kFloat64:
      return {"float64", 8};
    case Dtype::kComplex64:
      return {"complex64", 8};
    case Dtype::kComplex128:
      return {"complex128", 16};
    case Dtype::kUint8:
      return {"uint8", 1};
    case Dtype::kInt32:
      return {"int32", 4};
    case Dtype::kInt64:
      return {"int64", 8};
  }
  std::abort();
}

}  // namespace

int64_t SizeOf(Dtype dtype) { return InfoOf(dtype).size; }

const char* NameOf(Dtype dtype) { return InfoOf(dtype).name; }

std::string ShapeText(ShapeView shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ", "), "]");
}

int64_t ElementCount(ShapeView shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1},
                         std::multiplies<>());
}

absl::StatusOr<ArraySpec> ArraySpec::Create(Dtype dtype, ShapeView shape) {
  if (shape.size() > kMaxRank) {
    return Error(Reason::kLimitExceeded, "shape has ", shape.size(),
                 " axes; the limit is ", kMaxRank);
  }
  int64_t bytes = SizeOf(dtype);
  for (const int64_t length : shape) {
    if (length < 0) {
      return Error(Reason::kBadShape, "shape is ", ShapeText(shape),
                   "; expected no negative length");
    }
    if (length == 0) continue;
    if (length > kMaxArrayBytes / bytes) {
      return Error(Reason::kSizeOverflow, "shape ", ShapeText(shape), " of ",
                   NameOf(dtype), " overflows; expected at most ",
                   kMaxArrayBytes, " bytes");
    }
    bytes *= length;
  }
  return ArraySpec(dtype, shape);
}

absl::Status CheckFloating(const char* field, const ArraySpec& array) {
  if (IsFloating(array.dtype())) return absl::OkStatus();
  return Error(Reason::kBadDtype, field, " has dtype ", NameOf(array.dtype()),
               "; expected float32 or float64");
}

absl::Status CheckInexact(const char* field, const ArraySpec& array) {
  if (!IsInteger(array.dtype())) return absl::OkStatus();
  return Error(Reason::kBadDtype, field, " has dtype ", NameOf(array.dtype()),
               "; expected float32, float64, complex64 or complex128");
}

absl::Status CheckSameDtype(const char* field, const ArraySpec& array,
                            const char* model_field, const ArraySpec& model) {
  if (array.dtype() == model.dtype()) return absl::OkStatus();
  return Error(Reason::kBadDtype, field, " has dtype ", NameOf(array.dtype()),
               "; expected ", NameOf(model.dtype()), ", as ", model_field,
               " has");
}

absl::Status CheckOffsetsSpec(const ArraySpec& offsets) {
  if (offsets.dtype() != Dtype::kInt64) {
    return Error(Reason::kBadDtype, "offsets has dtype ",
                 NameOf(offsets.dtype()), "; expected int64");
  }
  if (offsets.rank() == 1 && offsets.elements() > 0) return absl::OkStatus();
  return Error(Reason::kBadShape, "offsets has shape ",
               ShapeText(offsets.shape()),
               "; expected a vector with one entry more than there are parts");
}

absl::Status CheckMatrixSize(const char* field, int64_t rows, int64_t columns) {
  if (columns == 0 || rows <= kMaxMatrixElements / columns) {
    return absl::OkStatus();
  }
  return Error(Reason::kLimitExceeded, field, " has matrices of ", rows, " x ",
               columns, "; the limit is ", kMaxMatrixElements, " elements");
}

}  // namespace solvent::kernels
