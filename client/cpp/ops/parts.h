// What the operations' steps share with each other and with the shortcut RPCs.

#ifndef SOLVENT_CLIENT_CPP_OPS_PARTS_H_
#define SOLVENT_CLIENT_CPP_OPS_PARTS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "client/cpp/job/job.h"

namespace solvent::internal {

// With its options and its forecast yet to be set.
inline std::shared_ptr<Operation> NewOperation(
    std::vector<Operation::Input> inputs,
    std::vector<Operation::Output> outputs) {
  return std::make_shared<Operation>(
      Operation{.inputs = std::move(inputs), .outputs = std::move(outputs)});
}

// The segments or systems between these offsets; nothing if they are not
// offsets.
inline std::optional<int64_t> CountBetween(const ArraySpec& offsets) {
  if (offsets.dtype != Dtype::kInt64 || offsets.shape.size() != 1 ||
      offsets.shape[0] < 1) {
    return std::nullopt;
  }
  return offsets.shape[0] - 1;
}

void EncodeOptions(const SolveOptions& options, v1::SolveOptions& message);
std::optional<Forecast> ForecastSolve(const ArraySpec& a, const ArraySpec& b,
                                      const SolveOptions& options);

void EncodeOptions(ReduceOp op, const ReduceOptions& options,
                   v1::ReduceOptions& message);
std::optional<Forecast> ForecastReduce(ReduceOp op, const ArraySpec& x,
                                       const ReduceOptions& options);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_OPS_PARTS_H_
