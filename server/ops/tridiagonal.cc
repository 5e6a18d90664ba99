#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindSolveTridiagonal(const v1::Step&, const ValueIds&,
                                              JobPlan&) {
  return absl::UnimplementedError("this operation has no kernels yet");
}

}  // namespace solvent::server
