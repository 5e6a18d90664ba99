// The cutting of a batch, against the plain meaning of broadcasting.

#include "client/cpp/job/cut.h"

#include <optional>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "client/cpp/shapes.h"

namespace solvent::internal {
namespace {

// Of an array of units, one byte each: which of them goes with `unit` of
// `batch`.
int64_t BroadcastIndex(const Shape& shape, const Shape& batch, int64_t unit) {
  int64_t index = 0;
  int64_t stride = 1;
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t length = shape[shape.size() - back];
    index += unit % batch[batch.size() - back] % length * stride;
    stride *= length;
    unit /= batch[batch.size() - back];
  }
  return index;
}

// A job on two arrays of such units. Cutting reads no elements.
Job BatchJob(const Shape& a, const Shape& b) {
  Job job;
  job.batch = *BroadcastShapes(a, b);
  for (const Shape& shape : {a, b}) {
    job.inputs.push_back({.operand = Operand(Dtype::kUint8, {}, shape),
                          .batch_rank = static_cast<int>(shape.size())});
  }
  job.outputs.push_back(
      {.spec = {Dtype::kUint8, job.batch}, .reply = Job::Reply::kAlways});
  return job;
}

TEST(CutTest, SmallPiecesCoverEachUnitOnceWithItsOwnInputs) {
  std::mt19937 random(1);
  int cuts = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Shape full(1 + random() % 4);
    for (int64_t& length : full) length = 1 + random() % 5;
    const auto broadcast = [&] {
      Shape shape(full.begin() + random() % (full.size() + 1), full.end());
      for (int64_t& length : shape) length = random() % 3 == 0 ? 1 : length;
      return shape;
    };
    const Job job = BatchJob(broadcast(), broadcast());
    const int64_t piece_bytes = 1 + random() % 40;
    const std::optional<Cut> cut = Cut::Of(job, piece_bytes);
    if (!cut) {
      ASSERT_LE(job.MovedBytes(), 2 * piece_bytes + 3);
      continue;
    }
    ++cuts;

    int64_t unit = 0;
    std::vector<int64_t> sent(job.inputs.size());
    for (int64_t piece = 0; piece < cut->pieces(); ++piece) {
      const Cut::Slice result = cut->SliceOf(job.outputs[0], piece);
      ASSERT_EQ(result.offset, unit);
      int64_t bytes = result.size;
      for (size_t i = 0; i < job.inputs.size(); ++i) {
        const Cut::Slice slice = cut->SliceOf(job.inputs[i], piece);
        bytes += slice.size;
        sent[i] += slice.size;
        for (int64_t own = 0; own < result.size; ++own) {
          ASSERT_EQ(slice.offset + BroadcastIndex(slice.spec.shape,
                                                  result.spec.shape, own),
                    BroadcastIndex(job.inputs[i].operand.spec().shape,
                                   job.batch, unit + own));
        }
      }
      ASSERT_LE(bytes, 2 * piece_bytes + 3);
      unit += result.size;
    }
    ASSERT_EQ(unit, BytesOf(job.outputs[0].spec));
    for (size_t i = 0; i < job.inputs.size(); ++i) {
      ASSERT_EQ(cut->Repeats(job.inputs[i]),
                sent[i] > BytesOf(job.inputs[i].operand.spec()));
    }
  }
  EXPECT_GT(cuts, 500);
}

}  // namespace
}  // namespace solvent::internal
