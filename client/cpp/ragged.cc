#include "solvent/ragged.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "client/cpp/blank_array.h"
#include "client/cpp/errors.h"

namespace solvent {
namespace {

std::string Describe(Dtype dtype, const Shape& shape) {
  return absl::StrCat(std::string(DtypeName(dtype)), " [",
                      absl::StrJoin(shape, ", "), "]");
}

absl::Status Refuse(absl::string_view name, const ArrayView& array,
                    absl::string_view expected) {
  return absl::InvalidArgumentError(
      absl::StrCat(name, " is ", Describe(array.dtype(), array.shape()), " in ",
                   array.bytes().size(), " bytes; expected ", expected));
}

bool IsWhole(const ArrayView& array) {
  return ByteSize(array.dtype(), array.shape()) == std::ssize(array.bytes());
}

absl::Status CheckSystem(const std::vector<SystemView>& systems, size_t index) {
  const auto& [a, b] = systems[index];
  const Dtype dtype = systems.front().a.dtype();
  if (!IsWhole(a) || a.dtype() != dtype || a.shape().size() != 2 ||
      a.shape()[0] != a.shape()[1]) {
    return Refuse(
        absl::StrCat("a of system ", index), a,
        absl::StrCat("a square matrix of ", std::string(DtypeName(dtype))));
  }
  Shape shape = {a.shape()[0]};
  if (const Shape& first = systems.front().b.shape(); first.size() == 2)
    shape.push_back(first[1]);
  if (!IsWhole(b) || b.dtype() != dtype || b.shape() != shape) {
    return Refuse(absl::StrCat("b of system ", index), b,
                  Describe(dtype, shape));
  }
  return absl::OkStatus();
}

absl::StatusOr<Array> Concatenate(const std::vector<SystemView>& systems,
                                  ArrayView SystemView::* part, Shape shape) {
  const Dtype dtype = systems.empty() ? Dtype::kFloat64 : systems[0].a.dtype();
  CLIENT_ASSIGN_OR_RETURN(internal::BlankArray blank,
                          internal::AllocateArray({dtype, std::move(shape)}));
  auto next = blank.bytes.begin();
  for (const SystemView& system : systems) {
    next = std::ranges::copy((system.*part).bytes(), next).out;
  }
  return std::move(blank.array);
}

}  // namespace

absl::StatusOr<RaggedSystems> PackSystems(
    const std::vector<SystemView>& systems) {
  std::vector<int64_t> offsets = {0};
  int64_t elements = 0;
  for (size_t i = 0; i < systems.size(); ++i) {
    CLIENT_RETURN_IF_ERROR(CheckSystem(systems, i));
    const int64_t order = systems[i].a.shape()[0];
    offsets.push_back(offsets.back() + order);
    elements += order * order;
  }
  Shape b_shape = systems.empty() ? Shape(1) : systems[0].b.shape();
  b_shape[0] = offsets.back();

  RaggedSystems packed;
  CLIENT_ASSIGN_OR_RETURN(packed.a,
                          Concatenate(systems, &SystemView::a, {elements}));
  CLIENT_ASSIGN_OR_RETURN(
      packed.b, Concatenate(systems, &SystemView::b, std::move(b_shape)));
  packed.offsets = Array(std::move(offsets), {std::ssize(systems) + 1});
  return packed;
}

absl::StatusOr<std::vector<Array>> SplitRows(const Array& x,
                                             const ArrayView& offsets) {
  if (!IsWhole(x) || x.shape().empty())
    return Refuse("x", x, "an array with rows");
  if (offsets.dtype() != Dtype::kInt64 || offsets.shape().size() != 1 ||
      offsets.bytes().empty()) {
    return Refuse("offsets", offsets, "int64 [parts + 1]");
  }
  const std::span<const int64_t> bounds = offsets.values<int64_t>();
  const int64_t rows = x.shape()[0];
  for (size_t i = 0; i < bounds.size(); ++i) {
    const int64_t least = i == 0 ? 0 : bounds[i - 1];
    if (bounds[i] < least || bounds[i] > rows) {
      return absl::InvalidArgumentError(
          absl::StrCat("offsets[", i, "] is ", bounds[i], "; expected from ",
                       least, " to ", rows));
    }
  }

  const auto owner = std::make_shared<const Array>(x);
  const int64_t row_bytes = rows == 0 ? 0 : std::ssize(x.bytes()) / rows;
  std::vector<Array> parts;
  for (size_t i = 1; i < bounds.size(); ++i) {
    Shape shape = x.shape();
    shape[0] = bounds[i] - bounds[i - 1];
    const auto bytes =
        x.bytes().subspan(bounds[i - 1] * row_bytes, shape[0] * row_bytes);
    parts.emplace_back(ArrayView(x.dtype(), bytes, std::move(shape)), owner);
  }
  return parts;
}

}  // namespace solvent
