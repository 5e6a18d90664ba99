// What the client's tests share.

#ifndef SOLVENT_TESTS_CLIENT_SUPPORT_H_
#define SOLVENT_TESTS_CLIENT_SUPPORT_H_

#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include <absl/time/clock.h>
#include <gtest/gtest.h>

#include "solvent/array.h"

namespace solvent {

inline constexpr int64_t kMiB = 1 << 20;
inline constexpr absl::Duration kPatience = absl::Seconds(120);

// Whether `condition` comes to hold.
inline bool Eventually(const std::function<bool()>& condition) {
  const absl::Time give_up = absl::Now() + kPatience;
  while (!condition()) {
    if (absl::Now() > give_up) return false;
    absl::SleepFor(absl::Milliseconds(2));  // Leaves the cores to the server.
  }
  return true;
}

// Numbers in [-0.5, 0.5) that differ from those of every other call.
template <typename T = double>
Array RandomArray(Shape shape) {
  static uint64_t state = 1;
  std::vector<T> values(*ByteSize(Dtype::kUint8, shape));
  for (T *value = values.data(), *end = value + values.size(); value != end;) {
    state = state * 6364136223846793005 + 1442695040888963407;
    *value++ = static_cast<T>(state >> 11) * 0x1p-53 - 0.5;
  }
  return Array(std::move(values), std::move(shape));
}

// `scale` times the identity.
inline Array Diagonal(int64_t order, double scale) {
  std::vector<double> values(order * order);
  for (int64_t i = 0; i < order; ++i) values[i * order + i] = scale;
  return Array(std::move(values), {order, order});
}

inline Array Halved(const Array& x) {
  std::vector<double> values(x.values<double>().begin(),
                             x.values<double>().end());
  for (double& value : values) value /= 2;
  return Array(std::move(values), x.shape());
}

inline testing::AssertionResult SameBits(const ArrayView& a,
                                         const ArrayView& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) {
    return testing::AssertionFailure()
           << DtypeName(a.dtype()) << testing::PrintToString(a.shape())
           << " against " << DtypeName(b.dtype())
           << testing::PrintToString(b.shape());
  }
  if (!a.bytes().empty() &&
      std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) != 0) {
    return testing::AssertionFailure() << "the elements differ";
  }
  return testing::AssertionSuccess();
}

}  // namespace solvent

#endif  // SOLVENT_TESTS_CLIENT_SUPPORT_H_
