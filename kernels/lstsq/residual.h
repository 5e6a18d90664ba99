// The residual of the augmented system (solve.h), in doubled precision.

#ifndef SOLVENT_KERNELS_LSTSQ_RESIDUAL_H_
#define SOLVENT_KERNELS_LSTSQ_RESIDUAL_H_

#include <cstdint>
#include <functional>

#include "kernels/core/wide.h"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/householder.h"

namespace solvent::kernels::lstsq {

// A sum of exact products.
template <typename W>
struct LongSum {
  static SOLVENT_PORTABLE LongSum Of(double value) { return {{value, 0}}; }

  SOLVENT_PORTABLE LongSum operator+(LongSum other) const {
    return {sum + other.sum};
  }
  SOLVENT_PORTABLE void Subtract(double x, double y) {
    // Unnormalised, the low part of a long sum would lose digits of its own.
    sum = Normalized(PlusProduct(sum, -x, y));
  }
  SOLVENT_PORTABLE double value() const { return Rounded(sum); }

  DoubleDouble sum;
};

template <>
struct LongSum<Complex<double>> {
  using Part = LongSum<double>;

  static SOLVENT_PORTABLE LongSum Of(Complex<double> value) {
    return {Part::Of(value.re), Part::Of(value.im)};
  }

  SOLVENT_PORTABLE LongSum operator+(LongSum other) const {
    return {re + other.re, im + other.im};
  }
  SOLVENT_PORTABLE void Subtract(Complex<double> x, Complex<double> y) {
    re.Subtract(x.re, y.re);
    re.Subtract(-x.im, y.im);
    im.Subtract(x.re, y.im);
    im.Subtract(x.im, y.re);
  }
  SOLVENT_PORTABLE Complex<double> value() const {
    return {re.value(), im.value()};
  }

  Part re;
  Part im;
};

// residual = target - [I F; F^H 0] solution.
template <typename Team, typename W>
SOLVENT_PORTABLE void FindResidual(Team& team, const Factors<W>& f,
                                   const W* target, const W* solution,
                                   W* residual) {
  using Sum = LongSum<W>;
  for (int64_t i = team.rank(); i < f.rows; i += team.size()) {
    Sum sum = Sum::Of(target[i]) + Sum::Of(-solution[i]);
    for (int j = 0; j < f.columns; ++j) {
      sum.Subtract(f.original[j * f.rows + i], solution[f.rows + j]);
    }
    residual[i] = sum.value();
  }
  ShareOut(team, f.columns, f.rows, [&](auto& crew, int j) {
    Sum sum{};
    for (int64_t i = crew.rank(); i < f.rows; i += crew.size()) {
      sum.Subtract(Conj(f.original[j * f.rows + i]), solution[i]);
    }
    sum = crew.Reduce(sum, std::plus<>()) + Sum::Of(target[f.rows + j]);
    if (crew.rank() == 0) residual[f.rows + j] = sum.value();
  });
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_RESIDUAL_H_
