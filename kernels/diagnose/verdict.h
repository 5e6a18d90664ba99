// The backward error of a solved system, and the status that it calls for.

#ifndef SOLVENT_KERNELS_DIAGNOSE_VERDICT_H_
#define SOLVENT_KERNELS_DIAGNOSE_VERDICT_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "kernels/core/team.h"
#include "kernels/core/wide.h"
#include "kernels/dense/systems.h"
#include "kernels/diagnose/condition.h"
#include "kernels/diagnose/diagnose.h"

namespace solvent::kernels {

// A sum of products, each part in doubled precision: in working precision, a
// residual would be mostly its own rounding.
struct Residual {
  static SOLVENT_PORTABLE DoubleDouble Product(double x, double y) {
    const double product = x * y;
    return {product, std::fma(x, y, -product)};
  }

  SOLVENT_PORTABLE void Add(double x, double y) { re = re + Product(x, y); }
  SOLVENT_PORTABLE void Add(Complex<double> x, Complex<double> y) {
    re = re + Product(x.re, y.re) + Product(-x.im, y.im);
    im = im + Product(x.re, y.im) + Product(x.im, y.re);
  }

  SOLVENT_PORTABLE Residual operator+(const Residual& other) const {
    return {re + other.re, im + other.im, row_norm + other.row_norm};
  }

  DoubleDouble re;
  DoubleDouble im;
  double row_norm = 0;  // Of a.
};

// A range of the verdict operation's systems, numbered from zero.
template <typename T>
class Verdicts {
 public:
  Verdicts(const VerdictPlan& plan, UnitRange range, const Operands& operands)
      : systems_(plan, range, operands.inputs[0], operands.inputs[3],
                 operands.inputs.subspan(4)),
        method_(plan.method),
        rows_(operands.inputs[1].as<const PivotRow>()),
        matrix_rconds_(operands.inputs[2].as<const double>()),
        statuses_(operands.outputs[0].as<uint8_t>() + range.begin),
        errors_(operands.outputs[1].as<double>() + range.begin),
        rconds_(operands.outputs[2].as<double>() + range.begin) {}

  SOLVENT_PORTABLE const Systems<T>& systems() const { return systems_; }

  // Of one right-hand side. Every member gets it.
  template <typename Team>
  SOLVENT_PORTABLE double BackwardError(Team& team, int64_t index,
                                        int column) const {
    const System<T> system = systems_[index];
    if (Failed(FindingsOf(*system.status))) return 0;
    const int n = system.order;
    const Strided<const T> b{system.b + column, system.columns};
    const Strided<const T> x{system.x + column, system.columns};
    const Shifts shifts =
        ShiftsOf(team, rows_ + systems_.matrix(index) * n, b, x);
    const auto scaled = [](T value, int shift) {
      return Shifted(Convert<DoubleOf<T>>(value), shift);
    };

    Norms norms;
    auto warp = team.OwnWarp();
    for (int i = team.warp(); i < n; i += team.warps()) {
      const auto b_i = scaled(b[i], shifts.a + shifts.x);
      Residual row;
      if (team.lane() == 0) row.Add(b_i, DoubleOf<T>{-1});
      for (int j = team.lane(); j < n; j += Team::kLanes) {
        const auto entry =
            Shifted(EntryOfMatrix(method_, system.a, n, i, j), shifts.a);
        row.Add(entry, scaled(x[j], shifts.x));
        row.row_norm += Abs(entry);
      }
      row = warp.Reduce(row, std::plus<>());
      norms =
          Merge(norms, {std::hypot(Rounded(row.re), Rounded(row.im)),
                        row.row_norm, Abs(scaled(x[i], shifts.x)), Abs(b_i)});
    }
    norms = team.Reduce(norms, [](Norms p, Norms q) { return Merge(p, q); });
    return norms.residual == 0 ? 0
                               : norms.residual / (norms.a * norms.x + norms.b);
  }

  // `error` is that of the system's worst right-hand side.
  SOLVENT_PORTABLE void Conclude(int64_t index, double error) const {
    const Findings findings = FindingsOf(*systems_[index].status);
    const double rcond = rconds_[index] =
        matrix_rconds_[systems_.matrix(index)];
    const bool sound =
        rcond > kLeastRcond<T> && error <= 4.0 * systems_.order() * kEpsilon<T>;
    errors_[index] = Failed(findings) ? NotANumber<double>() : error;
    statuses_[index] = StatusByte(Failed(findings) ? findings
                                  : sound          ? 0
                                                   : kSmallPivot);
  }

 private:
  struct Norms {
    double residual = 0;
    double a = 0;
    double x = 0;
    double b = 0;
  };
  static SOLVENT_PORTABLE Norms Merge(Norms p, Norms q) {
    return {std::max(p.residual, q.residual), std::max(p.a, q.a),
            std::max(p.x, q.x), std::max(p.b, q.b)};
  }

  // Powers of two that keep the products in range; b gets both.
  struct Shifts {
    int a;
    int x;
  };
  template <typename Team>
  SOLVENT_PORTABLE Shifts ShiftsOf(Team& team, const PivotRow* rows,
                                   Strided<const T> b,
                                   Strided<const T> x) const {
    struct Tops {
      int a = ColumnScale<T>::kNone;
      int x = ColumnScale<T>::kNone;
      int b = ColumnScale<T>::kNone;
    };
    const auto merge = [](Tops p, Tops q) {
      return Tops{std::max(p.a, q.a), std::max(p.x, q.x), std::max(p.b, q.b)};
    };
    const auto exponent = [](T value) {
      return Format<T>::Exponent(MagnitudeOf(value));
    };
    Tops tops;
    for (int i = team.rank(); i < systems_.order(); i += team.size()) {
      tops =
          merge(tops, {Format<T>::Exponent(rows[i].peak) - rows[i].column_shift,
                       exponent(x[i]), exponent(b[i])});
    }
    tops = team.Reduce(tops, merge);
    const int product = std::max(tops.a + tops.x, tops.b);
    constexpr int kSafe = Format<double>::kSafeRange;
    if (std::abs(tops.a) <= kSafe && std::abs(product) <= kSafe) return {};
    return {-tops.a, tops.a - product};
  }

  Systems<T> systems_;
  Method method_;
  const PivotRow* rows_;
  const double* matrix_rconds_;
  uint8_t* statuses_;
  double* errors_;
  double* rconds_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DIAGNOSE_VERDICT_H_
