#include "client/cpp/job/cut.h"

#include <algorithm>
#include <vector>

#include "client/cpp/shapes.h"

namespace solvent::internal {

// An array seen along the batch's axes, of which it may lack the first few.
class Cut::Batched {
 public:
  Batched(const Job::Input& input, const Shape& batch)
      : spec_(input.operand.spec()),
        batch_rank_(batch.size()),
        lacking_(batch_rank_ - input.batch_rank) {}
  Batched(const Job::Output& output, const Shape& batch)
      : spec_(output.spec), batch_rank_(batch.size()) {}

  const ArraySpec& spec() const { return spec_; }
  int OwnAxis(int axis) const { return axis - lacking_; }

  bool Varies(int axis) const {
    return axis >= lacking_ && spec_.shape[OwnAxis(axis)] > 1;
  }

  bool VariesWithin(int begin, int end) const {
    for (int axis = begin; axis < end; ++axis) {
      if (Varies(axis)) return true;
    }
    return false;
  }
  bool VariesFrom(int axis) const { return VariesWithin(axis, batch_rank_); }

  // The bytes at one index of `axis`.
  int64_t RowBytes(int axis) const {
    int64_t bytes = DtypeSize(spec_.dtype);
    for (int i = std::max(OwnAxis(axis) + 1, 0); i < std::ssize(spec_.shape);
         ++i) {
      bytes *= spec_.shape[i];
    }
    return bytes;
  }

 private:
  const ArraySpec& spec_;
  int batch_rank_;
  int lacking_ = 0;
};

std::optional<Cut> Cut::Of(const Job& job, int64_t piece_bytes) {
  if (job.batch.empty() || std::ranges::count(job.batch, 0) > 0 ||
      job.MovedBytes() >= kAbsurdBytes) {
    return std::nullopt;
  }
  std::vector<Batched> arrays;
  arrays.reserve(job.inputs.size() + job.outputs.size());
  for (const Job::Input& input : job.inputs)
    arrays.emplace_back(input, job.batch);
  for (const Job::Output& output : job.outputs) {
    arrays.emplace_back(output, job.batch);
  }
  const auto row_bytes = [&](int axis, bool (Batched::*counts)(int) const) {
    int64_t bytes = 0;
    for (const Batched& array : arrays) {
      if ((array.*counts)(axis)) bytes += array.RowBytes(axis);
    }
    return bytes;
  };

  // Goes inwards while one index is too large. That cannot shrink an array that
  // is the same all along the remaining axes, so such an array does not count.
  Cut cut(job.batch);
  while (cut.axis_ + 1 < std::ssize(job.batch) &&
         row_bytes(cut.axis_, &Batched::VariesFrom) > piece_bytes) {
    cut.outer_ *= job.batch[cut.axis_++];
  }
  const int64_t length = job.batch[cut.axis_];
  cut.ranges_ = std::clamp<int64_t>(
      DivideUp(length * row_bytes(cut.axis_, &Batched::Varies), piece_bytes), 1,
      length);

  for (const Job::Input& input : job.inputs) {
    if (input.operand.on_device() &&
        Batched(input, job.batch).VariesWithin(0, cut.axis_ + 1)) {
      return std::nullopt;
    }
  }
  return cut.pieces() > 1 ? std::optional(cut) : std::nullopt;
}

Cut::Slice Cut::SliceOf(const Job::Input& input, int64_t piece) const {
  return SliceOf(Batched(input, batch_), piece);
}

Cut::Slice Cut::SliceOf(const Job::Output& output, int64_t piece) const {
  return SliceOf(Batched(output, batch_), piece);
}

bool Cut::Repeats(const Job::Input& input) const {
  const Batched array(input, batch_);
  for (int axis = 0; axis < axis_; ++axis) {
    if (batch_[axis] > 1 && !array.Varies(axis)) return true;
  }
  return ranges_ > 1 && !array.Varies(axis_);
}

// The first `longer` ranges take one index more than the rest.
int64_t Cut::RangeBegin(int64_t range) const {
  const int64_t longer = batch_[axis_] % ranges_;
  return range * (batch_[axis_] / ranges_) + std::min(range, longer);
}

Shape Cut::FirstIndex(int64_t piece) const {
  Shape index(batch_.size());
  index[axis_] = RangeBegin(piece % ranges_);
  int64_t outer = piece / ranges_;
  for (int axis = axis_ - 1; axis >= 0; --axis) {
    index[axis] = outer % batch_[axis];
    outer /= batch_[axis];
  }
  return index;
}

Cut::Slice Cut::SliceOf(const Batched& array, int64_t piece) const {
  Slice slice = {.spec = array.spec()};
  const Shape first = FirstIndex(piece);
  for (int axis = 0; axis <= axis_; ++axis) {
    if (!array.Varies(axis)) continue;
    slice.offset += first[axis] * array.RowBytes(axis);
    slice.spec.shape[array.OwnAxis(axis)] =
        axis < axis_ ? 1 : RangeBegin(piece % ranges_ + 1) - first[axis];
  }
  slice.size = BytesOf(slice.spec);
  return slice;
}

}  // namespace solvent::internal
