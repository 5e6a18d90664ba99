#include "server/ops/array_codec.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

using kernels::ArraySpec;
using kernels::Dtype;
using kernels::Error;
using kernels::HostSpan;
using kernels::Reason;

static_assert(std::endian::native == std::endian::little,
              "the wire's bytes are used as they are");

constexpr std::pair<v1::Dtype, Dtype> kDtypes[] = {
    {v1::DTYPE_FLOAT32, Dtype::kFloat32},
    {v1::DTYPE_FLOAT64, Dtype::kFloat64},
    {v1::DTYPE_UINT8, Dtype::kUint8},
    {v1::DTYPE_INT64, Dtype::kInt64},
};

absl::StatusOr<Dtype> DtypeOf(v1::Dtype given) {
  for (const auto& [wire, dtype] : kDtypes) {
    if (given == wire) return dtype;
  }
  if (given != v1::DTYPE_UNSPECIFIED) {
    return Error(Reason::kBadDtype, "dtype is ", static_cast<int>(given),
                 ", which this server does not know; expected DTYPE_FLOAT32 or "
                 "DTYPE_FLOAT64");
  }
  return Error(Reason::kBadDtype,
               "the array is missing, or its dtype is; expected DTYPE_FLOAT32 "
               "or DTYPE_FLOAT64");
}

absl::Status CheckValues(const v1::Array& array, const ArraySpec& spec) {
  if (!array.data().empty()) {
    return Error(Reason::kBadLength,
                 "both data and values are set; expected only one of them");
  }
  SOLVENT_RETURN_IF_ERROR(kernels::CheckFloating("a list of values", spec));
  if (array.values_size() == spec.elements()) return absl::OkStatus();
  return Error(Reason::kBadLength, "values has ", array.values_size(),
               " numbers; expected ", spec.elements(), " for shape ",
               kernels::ShapeText(spec.shape()));
}

absl::Status CheckData(const v1::Array& array, const ArraySpec& spec) {
  if (std::ssize(array.data()) == spec.bytes()) return absl::OkStatus();
  return Error(Reason::kBadLength, "data has ", array.data().size(),
               " bytes; expected ", spec.bytes(), " for shape ",
               kernels::ShapeText(spec.shape()), " of ", NameOf(spec.dtype()));
}

template <typename T>
void EncodeValues(HostSpan source, v1::Array& array) {
  const T* elements = reinterpret_cast<const T*>(source.data);
  array.mutable_values()->Add(elements, elements + source.size / sizeof(T));
}

}  // namespace

absl::StatusOr<ArraySpec> SpecOf(v1::Dtype dtype, kernels::ShapeView shape) {
  SOLVENT_ASSIGN_OR_RETURN(const Dtype known, DtypeOf(dtype));
  return ArraySpec::Create(known, shape);
}

absl::StatusOr<ArraySpec> SpecOf(const v1::Array& array) {
  const bool implied =
      array.dtype() == v1::DTYPE_UNSPECIFIED && !array.values().empty();
  kernels::Shape shape(array.shape().begin(), array.shape().end());
  if (shape.empty() && array.values_size() > 1) shape = {array.values_size()};
  SOLVENT_ASSIGN_OR_RETURN(
      ArraySpec spec,
      SpecOf(implied ? v1::DTYPE_FLOAT64 : array.dtype(), shape));
  SOLVENT_RETURN_IF_ERROR(array.values().empty() ? CheckData(array, spec)
                                                 : CheckValues(array, spec));
  return spec;
}

void DecodeArray(const v1::Array& array, HostSpan target) {
  if (array.values().empty()) {
    array.data().copy(reinterpret_cast<char*>(target.data), target.size);
  } else if (array.dtype() == v1::DTYPE_FLOAT32) {
    std::ranges::copy(array.values(), reinterpret_cast<float*>(target.data));
  } else {
    std::ranges::copy(array.values(), reinterpret_cast<double*>(target.data));
  }
}

int64_t SpecBytes(const ArraySpec& spec) {
  constexpr int64_t kVarintBytes = 10;
  constexpr int64_t kFieldHeaders = 32;
  return kFieldHeaders + kVarintBytes * spec.rank();
}

int64_t EncodedBytes(const ArraySpec& spec, Encoding encoding) {
  return SpecBytes(spec) + (encoding == Encoding::kBytes
                                ? spec.bytes()
                                : spec.elements() * SizeOf(Dtype::kFloat64));
}

v1::Dtype WireDtype(Dtype dtype) {
  return std::ranges::find(kDtypes, dtype, &std::pair<v1::Dtype, Dtype>::second)
      ->first;
}

void EncodeArray(const ArraySpec& spec, HostSpan source, Encoding encoding,
                 v1::Array& array) {
  EncodeSpec(spec, array);
  if (encoding == Encoding::kBytes) {
    array.mutable_data()->assign(reinterpret_cast<const char*>(source.data),
                                 source.size);
    return;
  }
  switch (spec.dtype()) {
    case Dtype::kFloat32:
      return EncodeValues<float>(source, array);
    case Dtype::kFloat64:
      return EncodeValues<double>(source, array);
    case Dtype::kUint8:
      return EncodeValues<uint8_t>(source, array);
    case Dtype::kInt64:
      return EncodeValues<int64_t>(source, array);
  }
}

}  // namespace solvent::server
