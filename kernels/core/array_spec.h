// The dtype and shape of a dense row-major array, without its data.

#ifndef SOLVENT_KERNELS_CORE_ARRAY_SPEC_H_
#define SOLVENT_KERNELS_CORE_ARRAY_SPEC_H_

#include <cstdint>
#include <string>

#include <absl/container/inlined_vector.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include "kernels/core/scalar.h"

namespace solvent::kernels {

enum class Dtype {
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
  kUint8,
  kInt32,
  kInt64
};

constexpr bool IsFloating(Dtype dtype) {
  return dtype == Dtype::kFloat32 || dtype == Dtype::kFloat64;
}
constexpr bool IsComplex(Dtype dtype) {
  return dtype == Dtype::kComplex64 || dtype == Dtype::kComplex128;
}
constexpr bool IsInteger(Dtype dtype) {
  return !IsFloating(dtype) && !IsComplex(dtype);
}

int64_t SizeOf(Dtype dtype);
const char* NameOf(Dtype dtype);

// Calls `visit` with a float or a double, as `dtype` says. It must be one.
template <typename Visit>
auto WithFloatType(Dtype dtype, Visit visit) {
  return dtype == Dtype::kFloat32 ? visit(float{}) : visit(double{});
}

// The same, for a real or a complex floating-point dtype.
template <typename Visit>
auto WithInexactType(Dtype dtype, Visit visit) {
  if (IsFloating(dtype)) return WithFloatType(dtype, visit);
  return dtype == Dtype::kComplex64 ? visit(Complex<float>{})
                                    : visit(Complex<double>{});
}

// The same, for any dtype.
template <typename Visit>
auto WithType(Dtype dtype, Visit visit) {
  if (dtype == Dtype::kUint8) return visit(uint8_t{});
  if (dtype == Dtype::kInt32) return visit(int32_t{});
  if (dtype == Dtype::kInt64) return visit(int64_t{});
  return WithInexactType(dtype, visit);
}

using Shape = absl::InlinedVector<int64_t, 4>;
using ShapeView = absl::Span<const int64_t>;

inline constexpr int kMaxRank = 32;

// Far above any memory, and so far below 2^63 that the sums and small multiples
// of sizes that a plan forms cannot overflow.
inline constexpr int64_t kMaxArrayBytes = int64_t{1} << 50;

// Of one matrix in a batch: LAPACK, cuBLAS and cuSOLVER index it with an int.
inline constexpr int64_t kMaxMatrixElements = (int64_t{1} << 31) - 1;

// "[2, 3]".
std::string ShapeText(ShapeView shape);

// The product of some axes of a valid ArraySpec.
int64_t ElementCount(ShapeView shape);

// Always valid: its rank and, even without its empty axes, its size are within
// the limits above.
class ArraySpec {
 public:
  static absl::StatusOr<ArraySpec> Create(Dtype dtype, ShapeView shape);

  bool operator==(const ArraySpec&) const = default;

  Dtype dtype() const { return dtype_; }
  ShapeView shape() const { return shape_; }
  int rank() const { return static_cast<int>(shape_.size()); }
  int64_t elements() const { return ElementCount(shape_); }
  int64_t bytes() const { return elements() * SizeOf(dtype_); }

 private:
  ArraySpec(Dtype dtype, ShapeView shape)
      : dtype_(dtype), shape_(shape.begin(), shape.end()) {}

  Dtype dtype_;
  Shape shape_;
};

// Each is an error naming `field` unless the array's dtype is as its name says.
absl::Status CheckFloating(const char* field, const ArraySpec& array);
absl::Status CheckInexact(const char* field, const ArraySpec& array);
absl::Status CheckSameDtype(const char* field, const ArraySpec& array,
                            const char* model_field, const ArraySpec& model);

// An error unless `offsets` is an int64 vector of at least one entry.
absl::Status CheckOffsetsSpec(const ArraySpec& offsets);

// An error naming `field` if its matrices are past kMaxMatrixElements.
absl::Status CheckMatrixSize(const char* field, int64_t rows, int64_t columns);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_ARRAY_SPEC_H_
