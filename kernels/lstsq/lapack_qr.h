// LAPACK's QR routines, on Factors.

#ifndef SOLVENT_KERNELS_LSTSQ_LAPACK_QR_H_
#define SOLVENT_KERNELS_LSTSQ_LAPACK_QR_H_

#include <type_traits>

#include <absl/status/status.h>
#include <lapack.h>

#include "kernels/core/errors.h"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/tuning.h"

namespace solvent::kernels::lstsq {

// As Triangulate, ApplyQ, DivideByR and DivideByAdjointR.
template <typename W>
class LapackQr {
 public:
  // `workspace` has LapackWorkspaceSize of F's columns, or of a panel's.
  LapackQr(const Factors<W>& factors, W* workspace)
      : m_(static_cast<int>(factors.rows)),
        n_(factors.columns),
        qr_(Raw(factors.qr)),
        tau_(Raw(factors.tau)),
        workspace_(Raw(workspace)) {}

  absl::Status Triangulate() const {
    const int size = static_cast<int>(LapackWorkspaceSize(n_));
    int info = 0;
    if constexpr (kIsComplex<W>) {
      LAPACK_zgeqrf(&m_, &n_, qr_, &m_, tau_, workspace_, &size, &info);
    } else {
      LAPACK_dgeqrf(&m_, &n_, qr_, &m_, tau_, workspace_, &size, &info);
    }
    return Checked(info);
  }

  absl::Status ApplyQ(bool adjoint, Panel<W> panel) const {
    const int size = static_cast<int>(LapackWorkspaceSize(panel.count));
    int info = 0;
    if constexpr (kIsComplex<W>) {
      LAPACK_zunmqr("L", adjoint ? "C" : "N", &m_, &panel.count, &n_, qr_, &m_,
                    tau_, Raw(panel.first), &panel.stride, workspace_, &size,
                    &info);
    } else {
      LAPACK_dormqr("L", adjoint ? "T" : "N", &m_, &panel.count, &n_, qr_, &m_,
                    tau_, panel.first, &panel.stride, workspace_, &size, &info);
    }
    return Checked(info);
  }

  absl::Status DivideByR(bool adjoint, Panel<W> panel) const {
    int info = 0;
    if constexpr (kIsComplex<W>) {
      LAPACK_ztrtrs("U", adjoint ? "C" : "N", "N", &n_, &panel.count, qr_, &m_,
                    Raw(panel.first), &panel.stride, &info);
    } else {
      LAPACK_dtrtrs("U", adjoint ? "T" : "N", "N", &n_, &panel.count, qr_, &m_,
                    panel.first, &panel.stride, &info);
    }
    return Checked(info);
  }

 private:
  using Element =
      std::conditional_t<kIsComplex<W>, lapack_complex_double, double>;

  static Element* Raw(W* data) { return reinterpret_cast<Element*>(data); }

  static absl::Status Checked(int info) {
    if (info == 0) return absl::OkStatus();
    return Error(Reason::kDeviceFault, "LAPACK failed with info ", info);
  }

  int m_;
  int n_;
  Element* qr_;
  Element* tau_;
  Element* workspace_;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_LAPACK_QR_H_
