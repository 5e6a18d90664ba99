#include "bench/systems.h"

#include <random>

#include "bench/backward_error.h"

namespace solvent::bench {
namespace {

void SetArray(const ArrayView& view, v1::Array& array) {
  array.set_dtype(v1::DTYPE_FLOAT64);
  array.mutable_shape()->Add(view.shape().begin(), view.shape().end());
  array.mutable_data()->assign(
      reinterpret_cast<const char*>(view.bytes().data()), view.bytes().size());
}

}  // namespace

Systems::Systems(int64_t count, int order, uint64_t seed)
    : count_(count),
      order_(order),
      a_(count * order * order),
      b_(count * order) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution uniform(-1.0, 1.0);
  for (double& value : a_) value = uniform(random);
  for (double& value : b_) value = uniform(random);
}

ArrayView Systems::a() const {
  if (count_ == 1) return {a_, {order_, order_}};
  return {a_, {count_, order_, order_}};
}

ArrayView Systems::b() const {
  if (count_ == 1) return b_;
  return {b_, {count_, order_, 1}};
}

absl::Status Systems::Check(std::span<const double> x) const {
  if (x.size() != b_.size()) {
    return absl::InternalError(
        absl::StrCat("x has ", x.size(), " elements; expected ", b_.size()));
  }
  return CheckSolutions(a_.data(), b_.data(), x.data(), order_, count_);
}

v1::SolveRequest Systems::Request() const {
  v1::SolveRequest request;
  SetArray(a(), *request.mutable_a());
  SetArray(b(), *request.mutable_b());
  return request;
}

v1::SolveResponse Systems::PlaceholderReply() const {
  v1::SolveResponse reply;
  SetArray(b(), *reply.mutable_x());
  reply.mutable_status()->set_dtype(v1::DTYPE_UINT8);
  reply.mutable_status()->set_data(std::string(count_, '\0'));
  v1::JobReport& report = *reply.mutable_report();
  report.set_device("none:0");
  report.set_queue_seconds(1);
  report.set_transfer_seconds(1);
  report.set_compute_seconds(1);
  report.set_launch_jobs(1);
  return reply;
}

}  // namespace solvent::bench
