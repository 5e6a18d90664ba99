// How a GPU shares out a reduction. That fixes the order of arithmetic, so it
// depends on the layout of one result's elements alone: never on the batch, on
// addresses or on the card.

#ifndef SOLVENT_KERNELS_REDUCE_PARTITION_H_
#define SOLVENT_KERNELS_REDUCE_PARTITION_H_

#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/reduce/reduce.h"

namespace solvent::kernels {

// Memory holds `run` elements of each of `neighbours` results in turn.
struct Layout {
  int64_t length;  // The elements of each result.
  int64_t run;
  int64_t neighbours;
  int64_t element_bytes;
  int64_t period = length;  // So many in a row are evenly spaced.
  bool packed = false;  // Whether lanes take turns by 16 bytes, or by elements.
};

Layout LayoutOf(const ReducePlan& plan);

// Each result's `length` items are cut into `slices`, and a group of `lanes`
// threads of one block turns each slice into one partial result.
struct Partition {
  int64_t length;
  int64_t slices;
  int slice_length;
  int lanes;
  // A block's threads follow memory: `abreast` lanes of each of its `groups` in
  // turn, then their next lanes. These two leave the arithmetic as it is.
  int abreast;
  int groups;
};

Partition PartitionElements(const Layout& layout);
Partition PartitionPartials(int64_t partials);

// How many of a launch's `groups` each block takes: fewer than the partition's
// if that puts more of the card to work.
int GroupsInBlock(const Partition& partition, int64_t groups,
                  int multiprocessors);

// How many results are under way at once. This bounds the scratch, which
// broadcasting could otherwise make far larger than the arrays.
int64_t ResultsAtOnce(const Partition& elements);

// The scratch holds every level of partial results but the last, which is the
// output.
Cost CostOfLevels(const Layout& layout, int64_t results, int64_t state_bytes,
                  DeviceKind kind);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_PARTITION_H_
