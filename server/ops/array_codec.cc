#include "server/ops/array_codec.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <type_traits>
#include <utility>

#include "kernels/core/errors.h"
#include "kernels/core/status.h"
#include "solvent/v1/solvers.pb.h"

namespace solvent::server {
namespace {

using kernels::ArraySpec;
using kernels::Dtype;
using kernels::Error;
using kernels::HostSpan;
using kernels::Reason;

static_assert(std::endian::native == std::endian::little,
              "the wire's bytes are used as they are");

// The kernels write the wire's numbers.
constexpr bool Same(kernels::SystemStatus ours, v1::SystemStatus wire) {
  return static_cast<int>(ours) == wire;
}
using enum kernels::SystemStatus;
static_assert(Same(kOk, v1::SYSTEM_STATUS_OK) &&
              Same(kNearSingular, v1::SYSTEM_STATUS_NEAR_SINGULAR) &&
              Same(kSingular, v1::SYSTEM_STATUS_SINGULAR) &&
              Same(kNotPositiveDefinite,
                   v1::SYSTEM_STATUS_NOT_POSITIVE_DEFINITE) &&
              Same(kRankDeficient, v1::SYSTEM_STATUS_RANK_DEFICIENT) &&
              Same(kNonFinite, v1::SYSTEM_STATUS_NON_FINITE));

constexpr std::pair<v1::Dtype, Dtype> kDtypes[] = {
    {v1::DTYPE_FLOAT32, Dtype::kFloat32},
    {v1::DTYPE_FLOAT64, Dtype::kFloat64},
    {v1::DTYPE_COMPLEX64, Dtype::kComplex64},
    {v1::DTYPE_COMPLEX128, Dtype::kComplex128},
    {v1::DTYPE_UINT8, Dtype::kUint8},
    {v1::DTYPE_INT32, Dtype::kInt32},
    {v1::DTYPE_INT64, Dtype::kInt64},
};

absl::StatusOr<Dtype> DtypeOf(v1::Dtype given) {
  for (const auto& [wire, dtype] : kDtypes) {
    if (given == wire) return dtype;
  }
  if (given != v1::DTYPE_UNSPECIFIED) {
    return Error(Reason::kBadDtype, "dtype is ", static_cast<int>(given),
                 ", which this server does not know; expected one such as "
                 "DTYPE_FLOAT64");
  }
  return Error(Reason::kBadDtype,
               "the array is missing, or its dtype is; expected one such as "
               "DTYPE_FLOAT64");
}

absl::StatusOr<Dtype> DtypeOf(const v1::Array& array) {
  const bool implied =
      array.dtype() == v1::DTYPE_UNSPECIFIED && !array.values().empty();
  return implied ? Dtype::kFloat64 : DtypeOf(array.dtype());
}

int NumbersPerElement(Dtype dtype) { return IsComplex(dtype) ? 2 : 1; }

// Calls `visit` with the type of which each number in `values` is one.
template <typename Visit>
auto WithNumberType(Dtype dtype, Visit visit) {
  return WithType(dtype,
                  [&]<typename T>(T) { return visit(kernels::RealOf<T>{}); });
}

// Whether `number` stands for one T, and for no other.
template <typename T>
bool Represents(double number) {
  if constexpr (std::is_integral_v<T>) {
    return std::trunc(number) == number && std::fabs(number) < 0x1p53 &&
           std::in_range<T>(static_cast<int64_t>(number));
  }
  return true;
}

absl::Status CheckValues(const v1::Array& array, const ArraySpec& spec) {
  if (!array.data().empty()) {
    return Error(Reason::kBadLength,
                 "both data and values are set; expected only one of them");
  }
  const int64_t numbers = spec.elements() * NumbersPerElement(spec.dtype());
  if (array.values_size() != numbers) {
    return Error(Reason::kBadLength, "values has ", array.values_size(),
                 " numbers; expected ", numbers, " for shape ",
                 kernels::ShapeText(spec.shape()), " of ",
                 NameOf(spec.dtype()));
  }
  const auto bad = WithNumberType(spec.dtype(), [&]<typename T>(T) {
    return std::ranges::find_if_not(array.values(), Represents<T>);
  });
  if (bad == array.values().end()) return absl::OkStatus();
  return Error(Reason::kBadDtype, "values[", bad - array.values().begin(),
               "] is ", *bad, "; expected a whole number that ",
               NameOf(spec.dtype()), " holds, less than 2^53 in magnitude");
}

absl::Status CheckData(const v1::Array& array, const ArraySpec& spec) {
  if (std::ssize(array.data()) == spec.bytes()) return absl::OkStatus();
  return Error(Reason::kBadLength, "data has ", array.data().size(),
               " bytes; expected ", spec.bytes(), " for shape ",
               kernels::ShapeText(spec.shape()), " of ", NameOf(spec.dtype()));
}

// False, with nothing done, if that would round an integer.
template <typename T>
bool EncodeValues(HostSpan source, v1::Array& array) {
  const std::span numbers(reinterpret_cast<const T*>(source.data),
                          source.size / sizeof(T));
  if (!std::ranges::all_of(numbers, Represents<T>)) return false;
  array.mutable_values()->Add(numbers.begin(), numbers.end());
  return true;
}

}  // namespace

absl::StatusOr<ArraySpec> SpecOf(v1::Dtype dtype, kernels::ShapeView shape) {
  SOLVENT_ASSIGN_OR_RETURN(const Dtype known, DtypeOf(dtype));
  return ArraySpec::Create(known, shape);
}

absl::StatusOr<ArraySpec> SpecOf(const v1::Array& array) {
  SOLVENT_ASSIGN_OR_RETURN(const Dtype dtype, DtypeOf(array));
  kernels::Shape shape(array.shape().begin(), array.shape().end());
  const int64_t listed =
      kernels::CeilDiv(array.values_size(), NumbersPerElement(dtype));
  if (shape.empty() && listed > 1) shape = {listed};
  SOLVENT_ASSIGN_OR_RETURN(ArraySpec spec, ArraySpec::Create(dtype, shape));
  SOLVENT_RETURN_IF_ERROR(array.values().empty() ? CheckData(array, spec)
                                                 : CheckValues(array, spec));
  return spec;
}

void DecodeArray(const v1::Array& array, HostSpan target) {
  if (array.values().empty()) {
    array.data().copy(reinterpret_cast<char*>(target.data), target.size);
    return;
  }
  WithNumberType(DtypeOf(array).value(), [&]<typename T>(T) {
    std::ranges::copy(array.values(), reinterpret_cast<T*>(target.data));
  });
}

int64_t SpecBytes(const ArraySpec& spec) {
  constexpr int64_t kVarintBytes = 10;
  constexpr int64_t kFieldHeaders = 32;
  return kFieldHeaders + kVarintBytes * spec.rank();
}

int64_t EncodedBytes(const ArraySpec& spec, Encoding encoding) {
  return SpecBytes(spec) +
         (encoding == Encoding::kBytes
              ? spec.bytes()
              : spec.elements() * NumbersPerElement(spec.dtype()) *
                    SizeOf(Dtype::kFloat64));
}

v1::Dtype WireDtype(Dtype dtype) {
  return std::ranges::find(kDtypes, dtype, &std::pair<v1::Dtype, Dtype>::second)
      ->first;
}

void EncodeArray(const ArraySpec& spec, HostSpan source, Encoding encoding,
                 v1::Array& array) {
  EncodeSpec(spec, array);
  const auto as_values = [&]<typename T>(T) {
    return EncodeValues<T>(source, array);
  };
  if (encoding == Encoding::kValues &&
      WithNumberType(spec.dtype(), as_values)) {
    return;
  }
  array.mutable_data()->assign(reinterpret_cast<const char*>(source.data),
                               source.size);
}

}  // namespace solvent::server
