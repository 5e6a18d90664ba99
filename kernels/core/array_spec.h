// The dtype and shape of a dense row-major array, without its data.

#ifndef SOLVENT_KERNELS_CORE_ARRAY_SPEC_H_
#define SOLVENT_KERNELS_CORE_ARRAY_SPEC_H_

#include <cstdint>
#include <string>

#include <absl/container/inlined_vector.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

namespace solvent::kernels {

enum class Dtype { kFloat32, kFloat64, kUint8, kInt64 };

int64_t SizeOf(Dtype dtype);
const char* NameOf(Dtype dtype);

// Calls `visit` with a float or a double, as `dtype` says. It must be one.
template <typename Visit>
auto WithFloatType(Dtype dtype, Visit visit) {
  return dtype == Dtype::kFloat32 ? visit(float{}) : visit(double{});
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

// An error naming `field` unless the array is float32 or float64.
absl::Status CheckFloating(const char* field, const ArraySpec& array);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_ARRAY_SPEC_H_
