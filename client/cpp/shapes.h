// Arithmetic on shapes and sizes.

#ifndef SOLVENT_CLIENT_CPP_SHAPES_H_
#define SOLVENT_CLIENT_CPP_SHAPES_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "solvent/array.h"
#include "solvent/operand.h"

namespace solvent::internal {

// Far past any memory, yet small enough that sums of sizes cannot overflow.
inline constexpr int64_t kAbsurdBytes = int64_t{1} << 50;

// kAbsurdBytes for a shape that is larger than that, or invalid.
inline int64_t BytesOf(const ArraySpec& spec) {
  return std::min(ByteSize(spec.dtype, spec.shape).value_or(kAbsurdBytes),
                  kAbsurdBytes);
}

constexpr int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The size of each part when `total` is dealt evenly to `connections`, in as
// few rounds as `most` allows. `most` outranks `least`.
constexpr int64_t PartSize(int64_t total, int connections, int64_t least,
                           int64_t most) {
  const int64_t rounds =
      std::max<int64_t>(DivideUp(total, most * connections), 1);
  return std::min(std::max(DivideUp(total, rounds * connections), least), most);
}

// As in NumPy; nothing if they do not broadcast.
inline std::optional<Shape> BroadcastShapes(std::span<const int64_t> a,
                                            std::span<const int64_t> b) {
  if (a.size() < b.size()) std::swap(a, b);
  Shape both(a.begin(), a.end());
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& length = both[a.size() - b.size() + i];
    if (length == 1) length = b[i];
    if (b[i] != 1 && b[i] != length) return std::nullopt;
  }
  return both;
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_SHAPES_H_
