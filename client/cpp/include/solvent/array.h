// Dense row-major arrays in host memory: one that borrows and one that owns.

#ifndef SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_ARRAY_H_
#define SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_ARRAY_H_

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace solvent {

// The type of an array's elements. Releases may add more.
enum class Dtype {
  kFloat32,
  kFloat64,
  kUint8,
  kInt64,
  kInt32,
  kComplex64,
  kComplex128
};

// NumPy's name for `dtype`, such as "float64".
std::string_view DtypeName(Dtype dtype);

// The bytes in one element.
size_t DtypeSize(Dtype dtype);

constexpr bool IsComplex(Dtype dtype) {
  return dtype == Dtype::kComplex64 || dtype == Dtype::kComplex128;
}
constexpr bool IsInteger(Dtype dtype) {
  return dtype == Dtype::kUint8 || dtype == Dtype::kInt32 ||
         dtype == Dtype::kInt64;
}

// The length of each axis, outermost first. No axes means a scalar.
using Shape = std::vector<int64_t>;

// The bytes in an array of this dtype and shape; nothing if a length is
// negative or the product overflows.
std::optional<int64_t> ByteSize(Dtype dtype, const Shape& shape);

namespace internal {

template <typename T>
inline constexpr std::optional<Dtype> kDtypeOf;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<float> = Dtype::kFloat32;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<double> = Dtype::kFloat64;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<uint8_t> = Dtype::kUint8;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<int64_t> = Dtype::kInt64;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<int32_t> = Dtype::kInt32;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<std::complex<float>> =
    Dtype::kComplex64;
template <>
inline constexpr std::optional<Dtype> kDtypeOf<std::complex<double>> =
    Dtype::kComplex128;

[[noreturn]] void AbortOnWrongDtype(Dtype actual, Dtype requested);

}  // namespace internal

// A C++ type that has a Dtype.
template <typename T>
concept Element = internal::kDtypeOf<T>.has_value();

// Elements that lie side by side: a vector, a span or a built-in array.
template <typename R>
concept ElementRange =
    std::ranges::contiguous_range<R> && Element<std::ranges::range_value_t<R>>;

// A shape over elements that someone else owns, and that must outlive the view.
// A call given a view whose shape and size disagree fails as INVALID_ARGUMENT.
class ArrayView {
 public:
  // A vector of `values`.
  template <ElementRange R>
  ArrayView(const R& values)  // NOLINT(google-explicit-constructor)
      : ArrayView(values, {std::ranges::ssize(values)}) {}

  template <ElementRange R>
  ArrayView(const R& values, Shape shape)
      : ArrayView(*internal::kDtypeOf<std::ranges::range_value_t<R>>,
                  std::as_bytes(std::span(values)), std::move(shape)) {}

  // For a dtype known only at run time. `bytes` must be aligned for it.
  ArrayView(Dtype dtype, std::span<const std::byte> bytes, Shape shape)
      : dtype_(dtype), bytes_(bytes), shape_(std::move(shape)) {}

  Dtype dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  // The elements in row-major order. Aborts unless T is the dtype's type.
  template <Element T>
  std::span<const T> values() const {
    if (dtype_ != internal::kDtypeOf<T>) {
      internal::AbortOnWrongDtype(dtype_, *internal::kDtypeOf<T>);
    }
    return {reinterpret_cast<const T*>(bytes_.data()),
            bytes_.size() / sizeof(T)};
  }

 private:
  Dtype dtype_;
  std::span<const std::byte> bytes_;
  Shape shape_;
};

// An array that keeps its elements alive. They never change, so copies share
// them and any thread may read them.
class Array {
 public:
  // An empty float64 vector.
  Array() : view_(std::span<const double>()) {}

  // Takes over `values`.
  template <Element T>
  explicit Array(std::vector<T> values, Shape shape) : Array() {
    auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    view_ = ArrayView(*owner, std::move(shape));
    owner_ = std::move(owner);
  }

  // Shares elements that stay valid and unchanged for as long as `owner` lives.
  explicit Array(ArrayView view, std::shared_ptr<const void> owner)
      : view_(std::move(view)), owner_(std::move(owner)) {}

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator const ArrayView&() const { return view_; }

  Dtype dtype() const { return view_.dtype(); }
  const Shape& shape() const { return view_.shape(); }
  std::span<const std::byte> bytes() const { return view_.bytes(); }

  // The elements in row-major order. Aborts unless T is the dtype's type.
  template <Element T>
  std::span<const T> values() const {
    return view_.values<T>();
  }

 private:
  friend class Operand;

  ArrayView view_;
  std::shared_ptr<const void> owner_;
};

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_ARRAY_H_
