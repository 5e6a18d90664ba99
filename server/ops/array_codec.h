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

// Checks the dtype, the shape, and that the elements match them.
absl::StatusOr<kernels::ArraySpec> SpecOf(const v1::Array& array);

// `array` must have passed SpecOf, and `target` have the size that gave.
void DecodeArray(const v1::Array& array, kernels::HostSpan target);

// No less than the size of the message that EncodeArray makes.
int64_t EncodedBytes(const kernels::ArraySpec& spec, Encoding encoding);

void EncodeArray(const kernels::ArraySpec& spec, kernels::HostSpan source,
                 Encoding encoding, v1::Array& array);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_OPS_ARRAY_CODEC_H_
