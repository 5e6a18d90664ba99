// A source gives the line of each result, by LineOf(unit). reducers.h says what
// a line is.

#ifndef SOLVENT_KERNELS_REDUCE_SOURCES_H_
#define SOLVENT_KERNELS_REDUCE_SOURCES_H_

#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/reduce/axis_map.h"

namespace solvent::kernels {

// For an array whose last axes are the reduced ones, and make whole packs.
template <typename T>
struct RowSource {
  SOLVENT_PORTABLE const T* LineOf(int64_t unit) const {
    return x + unit * length;
  }

  const T* x;
  int64_t length;
};

template <typename T>
struct StridedLine {
  SOLVENT_PORTABLE T operator[](int64_t i) const { return data[i * stride]; }

  const T* data;
  int stride;
};

// For an array of shape (any, length, neighbours) whose middle axis is reduced.
// A GPU finds its elements sooner than an AxesSource's.
template <typename T>
class StridedSource {
 public:
  // Leaves an int room for a step of a block's lanes.
  static constexpr int64_t kMaxNeighbours = 1 << 21;

  StridedSource(const T* x, int64_t length, int neighbours)
      : x_(x),
        stride_(neighbours),
        step_(neighbours > 1 ? 1 : length),
        leap_(neighbours > 1 ? Leap(neighbours, (length - 1) * neighbours)
                             : Leap()) {}

  SOLVENT_PORTABLE StridedLine<T> LineOf(int64_t unit) const {
    return {x_ + unit * step_ + leap_.Total(unit), stride_};
  }

 private:
  const T* x_;
  int stride_;
  int64_t step_;  // From one line to the next.
  Leap leap_;
};

template <typename T>
struct AxesLine {
  SOLVENT_PORTABLE T operator[](int64_t i) const {
    return data[map->Offset(i)];
  }

  const T* data;
  const AxisMap* map;
};

// For any axes.
template <typename T>
struct AxesSource {
  SOLVENT_PORTABLE AxesLine<T> LineOf(int64_t unit) const {
    return {x + kept.Offset(unit), &reduced};
  }

  const T* x;
  AxisMap kept;
  AxisMap reduced;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SOURCES_H_
