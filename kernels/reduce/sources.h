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
