// A quick test of whether a row can do without scaling.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_SCREEN_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_SCREEN_CUH_

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/core/scalar.h"
#include "kernels/core/scaling.h"

namespace solvent::kernels {

// It passes only rows that RowScale finds ordinary, but fails some of those
// too, such as any with a zero.
//
// The small solvers wait on the integer pipe. So this reads each Magnitude as a
// float, whose order is the same and whose sign costs nothing to drop.
template <typename T>
class RowScreen {
 public:
  __device__ void Include(T value) {
    const float size = SizeOf(value);
    peak_ = fmaxf(peak_, size);
    // Times infinity, a NaN, a zero or a flushed subnormal gives NaN.
    asm("fma.rn.ftz.f32 %0, %1, 0f7F800000, %0;" : "+f"(alarm_) : "f"(size));
  }

  __device__ bool Passes() const {
    return !isnan(alarm_) && RowScale<T>{.peak = peak()}.IsOrdinary();
  }
  // Of a row that passes.
  __device__ Magnitude peak() const { return std::bit_cast<Magnitude>(peak_); }

 private:
  static __device__ float SizeOf(float value) { return fabsf(value); }
  static __device__ float SizeOf(double value) {
    return fabsf(std::bit_cast<float>(__double2hiint(value)));
  }
  template <typename R>
  static __device__ float SizeOf(Complex<R> value) {
    return std::bit_cast<float>(MagnitudeOf(value));
  }

  float peak_ = 0;
  float alarm_ = 0;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_SCREEN_CUH_
