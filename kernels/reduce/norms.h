// The reducers of norms that square their elements, scaled as sums.h describes.
// reducers.h says what a reducer is.

#ifndef SOLVENT_KERNELS_REDUCE_NORMS_H_
#define SOLVENT_KERNELS_REDUCE_NORMS_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/scaling.h"
#include "kernels/core/wide.h"
#include "kernels/reduce/outlet.h"
#include "kernels/reduce/sums.h"

namespace solvent::kernels {

// Elements beyond 2^400 either way are scaled by this before they are squared.
inline constexpr int kSquareExponent = 600;

// Runs `pass(widen)`, which must read each real number through `widen`, at a
// scale where squares neither overflow nor underflow.
template <typename T, typename Pass>
SOLVENT_PORTABLE auto FoldSquares(Pass pass) {
  if constexpr (kNeedsScaling<T>) {
    SOLVENT_NO_UNROLL
    for (double scale = 1;;) {
      Magnitude peak = 0;
      auto state = pass([&](double value) {
        // The least subnormals show only in their low half.
        const auto low = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
        peak = std::max(peak, MagnitudeOf(value) | std::min(low, 1U));
        return value * scale;
      });
      state.exponent = peak > MagnitudeOf(0x1p400)    ? kSquareExponent
                       : peak < MagnitudeOf(0x1p-400) ? -kSquareExponent
                                                      : 0;
      if (state.exponent == 0 || peak == 0 || scale != 1) return state;
      static_assert(kSquareExponent == 600);
      scale = state.exponent > 0 ? 0x1p-600 : 0x1p600;
    }
  } else {
    return pass([](RealOf<T> value) { return static_cast<double>(value); });
  }
}

template <typename T>
struct EuclideanNormReducer {
  using Element = T;
  using State = PowerSum<RealOf<T>, 2, -kSquareExponent>;

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    return FoldSquares<T>([&](auto widen) {
      State state;
      slice.ForEach([&](T value, int) {
        state.total = PlusSquare(state.total, widen(RealPart(value)));
        if constexpr (kIsComplex<T>) {
          state.total = PlusSquare(state.total, widen(value.im));
        }
      });
      return state;
    });
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    outlet.Put<RealResult<T>>(
        Shifted(std::sqrt(Rounded(state.total)), state.exponent));
  }
};

// The 1-norm or the infinity norm of complex numbers. The cost is in each
// modulus, so one kernel finds both.
template <typename T>
struct ModulusReducer {
  using Element = T;
  using Sum = PowerSum<RealOf<T>, 1, -kSquareExponent>;

  struct State : Sum {
    SOLVENT_PORTABLE double PeakAt(int target) const {
      return kNeedsScaling<T> ? Shifted(peak, this->exponent - target) : peak;
    }
    static SOLVENT_PORTABLE State Merge(const State& a, const State& b) {
      const Sum sum = Sum::Merge(a, b);
      return {sum, Peak(a.PeakAt(sum.exponent), b.PeakAt(sum.exponent))};
    }

    double peak = 0;
  };

  static SOLVENT_PORTABLE double Peak(double a, double b) {
    return b > a || std::isnan(b) ? b : a;
  }

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    return FoldSquares<T>([&](auto widen) {
      State state;
      slice.ForEach([&](T value, int) {
        const double re = widen(value.re);
        const double im = widen(value.im);
        // As in hypot, an infinite part outranks a NaN.
        const double modulus = std::isinf(re) || std::isinf(im)
                                   ? std::numeric_limits<double>::infinity()
                                   : std::sqrt(PlusSquare(re * re, im));
        state.total = state.total + modulus;
        state.peak = Peak(state.peak, modulus);
      });
      return state;
    });
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    outlet.Put<RealOf<T>>(
        Shifted(greatest ? state.peak : Rounded(state.total), state.exponent));
  }

  bool greatest = false;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_NORMS_H_
