// Reduces on the host: slices of a fixed length, merged in order.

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

// Takes the slice at `start` of a line of `length` into the state of those
// before it.
template <typename Reducer, typename Line>
void FoldCpuSlice(const Reducer& reducer, Line line, int64_t start,
                  int64_t length, typename Reducer::State& state) {
  const auto part = reducer.Fold(CpuSlice<typename Reducer::Element, Line>{
      line, start,
      static_cast<int>(std::min(kCpuSliceLength, length - start))});
  state = start == 0 ? part : Reducer::State::Merge(state, part);
}

// Reduces a range of a source's lines, each of `length`.
template <typename Reducer, typename Source>
absl::Status ReduceOnCpu(const Reducer& reducer, const Source& source,
                         int64_t length, UnitRange range, void* results) {
  // Neighbouring results may share cache lines, so they advance together.
  constexpr int64_t kTogether = 16;
  std::array<typename Reducer::State, kTogether> states;
  Refusal refusal;
  for (int64_t unit = range.begin; unit < range.end; unit += kTogether) {
    const int64_t count = std::min(kTogether, range.end - unit);
    ForEachCpuSlice(length, [&](int64_t start) {
      for (int64_t i = 0; i < count; ++i) {
        FoldCpuSlice(reducer, source.LineOf(unit + i), start, length,
                     states[i]);
      }
    });
    for (int64_t i = 0; i < count; ++i) {
      reducer.Store(states[i], {results, unit + i, length, &refusal});
    }
  }
  return ToStatus(refusal);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_CPU_H_
