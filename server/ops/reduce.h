#ifndef SOLVENT_SERVER_OPS_REDUCE_H_
#define SOLVENT_SERVER_OPS_REDUCE_H_

#include <absl/status/statusor.h>

#include "kernels/reduce/reduction.h"
#include "solvent/v1/reductions.pb.h"

namespace solvent::server {

// The reduction that a message's `op` and `ord` name together.
absl::StatusOr<kernels::Reduction> ReductionOf(v1::ReduceOp op,
                                               v1::NormOrder ord);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_OPS_REDUCE_H_
