// Reduces on the host: slices of a fixed length, merged in order in bundles.

#ifndef SOLVENT_KERNELS_REDUCE_CPU_H_
#define SOLVENT_KERNELS_REDUCE_CPU_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/core/refusal.h"

namespace solvent::kernels {

inline constexpr int64_t kCpuSliceLength = 512;

template <typename Element, typename Line>
struct CpuSlice {
  Element first() const { return length > 0 ? line[start] : Element{}; }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int i = 0; i < length; ++i) visit(line[start + i], i);
  }

  Line line;
  int64_t start;
  int length;
};

// Calls `visit` with the start of each slice. An empty line is one empty slice.
template <typename Visit>
void ForEachCpuSlice(int64_t length, Visit visit) {
  for (int64_t start = 0; start == 0 || start < length;
       start += kCpuSliceLength) {
    visit(start);
  }
}

// The state of a line's slices so far. They merge in bundles, and then the
// bundles do, since rounding errors build up along one long sum.
template <typename Reducer>
class CpuTotal {
  using State = typename Reducer::State;
  static constexpr int64_t kBundleLength = 4096 * kCpuSliceLength;

 public:
  // Takes the next slice of a line of `length`. The one at 0 begins a new line.
  template <typename Line>
  void Fold(const Reducer& reducer, Line line, int64_t start, int64_t length) {
    const State part = reducer.Fold(CpuSlice<typename Reducer::Element, Line>{
        line, start,
        static_cast<int>(std::min(kCpuSliceLength, length - start))});
    if (start % kBundleLength != 0) {
      bundle_ = State::Merge(bundle_, part);
      return;
    }
    if (start > 0) earlier_ = UpTo(start);
    bundle_ = part;
  }

  // `end` is that of the last slice taken.
  State UpTo(int64_t end) const {
    return end > kBundleLength ? State::Merge(earlier_, bundle_) : bundle_;
  }

 private:
  State earlier_;
  State bundle_;
};

// Reduces a range of a source's lines, each of `length`.
template <typename Reducer, typename Source>
absl::Status ReduceOnCpu(const Reducer& reducer, const Source& source,
                         int64_t length, UnitRange range, void* results) {
  // Neighbouring results may share cache lines, so they advance together.
  constexpr int64_t kTogether = 16;
  std::array<CpuTotal<Reducer>, kTogether> totals;
  Refusal refusal;
  for (int64_t unit = range.begin; unit < range.end; unit += kTogether) {
    const int64_t count = std::min(kTogether, range.end - unit);
    ForEachCpuSlice(length, [&](int64_t start) {
      for (int64_t i = 0; i < count; ++i) {
        totals[i].Fold(reducer, source.LineOf(unit + i), start, length);
      }
    });
    for (int64_t i = 0; i < count; ++i) {
      reducer.Store(totals[i].UpTo(length),
                    {results, unit + i, length, &refusal});
    }
  }
  return ToStatus(refusal);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_CPU_H_
