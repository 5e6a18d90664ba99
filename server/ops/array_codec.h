// Arrays between their messages and staging memory.

#ifndef SOLVENT_SERVER_OPS_ARRAY_CODEC_H_
#define SOLVENT_SERVER_OPS_ARRAY_CODEC_H_

#include <cstdint>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/span.h"
#include "solvent/v1/array.pb.h"

namespace solvent::server {

// Which field of an Array holds the elements.
enum class Encoding { kBytes, kValues };

// An array whose elements are not in the message.
absl::StatusOr<kernels::ArraySpec> SpecOf(v1::Dtype dtype,
                                          kernels::ShapeView shape);

// Checks the dtype, the shape, and that the elements match them.
absl::StatusOr<kernels::ArraySpec> SpecOf(const v1::Array& array);

// `array` must have passed SpecOf, and `target` have the size that gave.
void DecodeArray(const v1::Array& array, kernels::HostSpan target);

// No less than the size of the message that EncodeSpec, or EncodeArray, makes.
int64_t SpecBytes(const kernels::ArraySpec& spec);
int64_t EncodedBytes(const kernels::ArraySpec& spec, Encoding encoding);

v1::Dtype WireDtype(kernels::Dtype dtype);

// Sets the dtype and the shape of an Array or a ResidentArray.
template <typename Message>
void EncodeSpec(const kernels::ArraySpec& spec, Message& message) {
  message.set_dtype(WireDtype(spec.dtype()));
  message.mutable_shape()->Add(spec.shape().begin(), spec.shape().end());
}

void EncodeArray(const kernels::ArraySpec& spec, kernels::HostSpan source,
                 Encoding encoding, v1::Array& array);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_OPS_ARRAY_CODEC_H_
