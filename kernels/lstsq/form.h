// The one form in which every least-squares problem is worked on.
//
// F is `a`, or its conjugate transpose if `a` is wide, with each column scaled
// by a power of two. It is never wider than tall, and F = Q R.
//
// The working type W is double or Complex<double>, for single precision too: at
// a million rows, float32's own rounding would hide a dependent column.

#ifndef SOLVENT_KERNELS_LSTSQ_FORM_H_
#define SOLVENT_KERNELS_LSTSQ_FORM_H_

#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/status.h"

namespace solvent::kernels::lstsq {

// Its sizes count elements of the working type.
struct Form {
  SOLVENT_PORTABLE int64_t elements() const { return rows * columns; }
  // Of one column of b, and of x.
  SOLVENT_PORTABLE int64_t b_length() const { return wide ? columns : rows; }
  SOLVENT_PORTABLE int64_t x_length() const { return wide ? rows : columns; }

  // Of the part of one matrix's Factors that factoring works in, and of all.
  SOLVENT_PORTABLE int64_t working_size() const {
    return elements() + 3 * columns;
  }
  SOLVENT_PORTABLE int64_t factors_size() const {
    return working_size() + (refine ? elements() : 0) + columns / 2 + 1;
  }
  // Of the vectors with which one right-hand side is solved.
  SOLVENT_PORTABLE int64_t vectors_size() const {
    return (refine ? 3 : 1) * (rows + columns);
  }

  int64_t rows = 0;  // Of F.
  int64_t columns = 0;
  bool wide = false;
  bool complex = false;
  bool single = false;  // Whether a, b and x are in single precision.
  bool refine = false;
};

// Calls `visit` with a value of the working type.
template <typename Visit>
auto WithWorkingType(const Form& form, Visit visit) {
  return form.complex ? visit(Complex<double>{}) : visit(double{});
}

// A view of one matrix's factorisation, with the room that making it takes.
template <typename W>
struct Factors {
  // The working part, from `qr` to `norms`, may lie apart, in faster memory.
  SOLVENT_PORTABLE Factors(const Form& form, W* home, W* working)
      : rows(form.rows),
        columns(static_cast<int>(form.columns)),
        qr(working),
        tau(qr + form.elements()),
        probe(tau + columns),
        norms(reinterpret_cast<double*>(probe + columns)),
        original(home + form.working_size()),
        shifts(reinterpret_cast<int*>(original +
                                      (form.refine ? form.elements() : 0))),
        findings(reinterpret_cast<Findings*>(shifts + columns)) {}
  SOLVENT_PORTABLE Factors(const Form& form, W* home)
      : Factors(form, home, home) {}

  SOLVENT_PORTABLE W* column(int j) const { return qr + j * rows; }
  SOLVENT_PORTABLE double diagonal(int j) const {
    return RealPart(column(j)[j]);
  }

  int64_t rows;
  int columns;
  W* qr;  // Column-major. With `tau`, as LAPACK's geqrf leaves it.
  W* tau;
  W* probe;       // For judging the rank.
  double* norms;  // Of F's columns.
  W* original;    // F itself, only with refinement.
  int* shifts;    // The powers of two that scaled its columns.
  Findings* findings;
};

// `count` vectors, `stride` elements apart.
template <typename W>
struct Panel {
  W* first;
  int count;
  int stride;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_FORM_H_
