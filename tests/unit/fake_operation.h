#ifndef SOLVENT_TESTS_UNIT_FAKE_OPERATION_H_
#define SOLVENT_TESTS_UNIT_FAKE_OPERATION_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/core/operation.h"
#include "tests/unit/gate.h"

namespace solvent::server {

// This many int64 elements fill one kAlignment, so sizes add up in the head.
inline constexpr int64_t kBlock = kernels::kAlignment / sizeof(int64_t);

// A cost that makes each unit a slice of its own.
inline constexpr kernels::Cost kSlowUnits{.seconds_per_unit = 1000};

inline kernels::ArraySpec Int64Vector(int64_t length) {
  return kernels::ArraySpec::Create(kernels::Dtype::kInt64, {length}).value();
}

// Element i of the output is one more than the sum of element i of each input.
// Short inputs repeat, and empty ones count as zero. A unit is an element.
class FakeOperation final : public kernels::Operation {
 public:
  struct Options {
    int64_t length = kBlock;
    kernels::Cost cpu{.seconds_per_unit = 1e-9};
    kernels::Cost cuda{.seconds_per_unit = 1e-9};
  };

  explicit FakeOperation(const Options& options, Gate* gate = nullptr)
      : options_(options), outputs_{Int64Vector(options.length)}, gate_(gate) {}

  Gate& gate() const { return *gate_; }

  const std::vector<kernels::ArraySpec>& outputs() const override {
    return outputs_;
  }
  int64_t units() const override { return options_.length; }
  kernels::Cost CostOn(kernels::DeviceKind kind) const override {
    return kind == kernels::DeviceKind::kCpu ? options_.cpu : options_.cuda;
  }

  absl::Status Enqueue(const kernels::CpuContext&, kernels::UnitRange range,
                       const kernels::Operands& operands) const override {
    if (range.size() <= 0) return absl::InternalError("an empty range");
    if (operands.scratch.size < options_.cpu.scratch_bytes) {
      return absl::InternalError("too little scratch");
    }
    std::fill_n(operands.scratch.as<std::byte>(), operands.scratch.size,
                std::byte{0x5c});
    for (int64_t i = range.begin; i < range.end; ++i) {
      int64_t sum = 1;
      for (const kernels::DeviceSpan& input : operands.inputs) {
        const int64_t length = input.size / int64_t{sizeof(int64_t)};
        if (length > 0) sum += input.as<int64_t>()[i % length];
      }
      operands.outputs[0].as<int64_t>()[i] = sum;
    }
    return absl::OkStatus();
  }

  absl::Status Enqueue(const kernels::CudaContext&, kernels::UnitRange,
                       const kernels::Operands&) const override {
    return absl::UnimplementedError("a fake device computes on the host");
  }

 private:
  Options options_;
  std::vector<kernels::ArraySpec> outputs_;
  Gate* gate_;
};

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_UNIT_FAKE_OPERATION_H_
