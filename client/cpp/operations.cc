#include "solvent/operations.h"

namespace solvent {

std::string_view SystemStatusName(SystemStatus status) {
  switch (status) {
    case SystemStatus::kOk:
      return "OK";
    case SystemStatus::kNearSingular:
      return "NEAR_SINGULAR";
    case SystemStatus::kSingular:
      return "SINGULAR";
    case SystemStatus::kNotPositiveDefinite:
      return "NOT_POSITIVE_DEFINITE";
    case SystemStatus::kRankDeficient:
      return "RANK_DEFICIENT";
    case SystemStatus::kNonFinite:
      return "NON_FINITE";
  }
  return "UNKNOWN";
}

void Factorization::Release() {
  factors.Release();
  pivots.Release();
  resident_status.Release();
}

}  // namespace solvent
