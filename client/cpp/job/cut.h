// How a batch is cut into independent pieces.

#ifndef SOLVENT_CLIENT_CPP_JOB_CUT_H_
#define SOLVENT_CLIENT_CPP_JOB_CUT_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "client/cpp/job/job.h"

namespace solvent::internal {

// A piece has one index on each batch axis before the cut axis, a range of that
// axis, and all of the later ones. So its part of every array is contiguous,
// however the inputs broadcast, and has the rank of the whole.
class Cut {
 public:
  struct Slice {
    ArraySpec spec;
    int64_t offset = 0;  // In bytes.
    int64_t size = 0;
  };

  // Pieces of about `piece_bytes`, or of one unit of work if that is larger.
  // Nothing if there would be only one, or if a resident input would be cut.
  static std::optional<Cut> Of(const Job& job, int64_t piece_bytes);

  int64_t pieces() const { return outer_ * ranges_; }

  // Where in the batch a piece starts, with an index for each axis.
  Shape FirstIndex(int64_t piece) const;

  Slice SliceOf(const Job::Input& input, int64_t piece) const;
  Slice SliceOf(const Job::Output& output, int64_t piece) const;

  // Whether several pieces read the same slice of `input`.
  bool Repeats(const Job::Input& input) const;

 private:
  class Batched;

  explicit Cut(Shape batch) : batch_(std::move(batch)) {}

  int64_t RangeBegin(int64_t range) const;
  Slice SliceOf(const Batched& array, int64_t piece) const;

  Shape batch_;
  int axis_ = 0;
  int64_t outer_ = 1;   // The indices before the axis.
  int64_t ranges_ = 1;  // Along it.
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_JOB_CUT_H_
