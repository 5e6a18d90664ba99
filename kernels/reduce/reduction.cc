#include "kernels/reduce/reduction.h"

#include <cmath>

#include "kernels/core/errors.h"
#include "kernels/reduce/reducers.h"

namespace solvent::kernels {
namespace {

bool TakesDdof(Reduction reduction) {
  return reduction == Reduction::kVar || reduction == Reduction::kStd;
}

absl::Status CheckDtype(const char* field, const Formula& formula) {
  const bool takes_complex =
      !Selects(formula.reduction) && !TakesDdof(formula.reduction);
  if (formula.dtype != Dtype::kUint8 &&
      (takes_complex || !IsComplex(formula.dtype))) {
    return absl::OkStatus();
  }
  return Error(Reason::kBadDtype, field, " has dtype ", NameOf(formula.dtype),
               "; expected float32, float64, ",
               takes_complex ? "complex64, complex128, " : "",
               "int32 or int64");
}

absl::Status CheckDdof(const Formula& formula) {
  if (!std::isfinite(formula.ddof)) {
    return Error(Reason::kBadOption, "ddof is ", formula.ddof,
                 "; expected a finite number");
  }
  if (formula.ddof != 0 && !TakesDdof(formula.reduction)) {
    return Error(Reason::kBadOption, "ddof is ", formula.ddof,
                 "; expected 0, since only var and std take it");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Dtype> ResultDtype(const char* field, const Formula& formula) {
  SOLVENT_RETURN_IF_ERROR(CheckDtype(field, formula));
  SOLVENT_RETURN_IF_ERROR(CheckDdof(formula));
  const Dtype dtype = formula.dtype;
  switch (formula.reduction) {
    case Reduction::kMin:
    case Reduction::kMax:
      return dtype;
    case Reduction::kArgmin:
    case Reduction::kArgmax:
      return Dtype::kInt64;
    case Reduction::kSum:
      return IsInteger(dtype) ? Dtype::kInt64 : dtype;
    case Reduction::kMean:
      return IsInteger(dtype) ? Dtype::kFloat64 : dtype;
    default:
      return dtype == Dtype::kFloat32 || dtype == Dtype::kComplex64
                 ? Dtype::kFloat32
                 : Dtype::kFloat64;
  }
}

int64_t StateBytes(const Formula& formula) {
  return WithReducer(formula, []<typename Reducer>(const Reducer&) {
    return sizeof(typename Reducer::State);
  });
}

}  // namespace solvent::kernels
