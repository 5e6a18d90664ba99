#include "kernels/reduce/partition.h"

#include <algorithm>
#include <bit>

#include "kernels/core/portable.h"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {
namespace {

constexpr int64_t kThreads = kReduceThreads;
constexpr int64_t kSectorBytes = 32;  // The least that a GPU reads.

int64_t PowerOfTwoWithin(int64_t most) {
  return static_cast<int64_t>(
      std::bit_floor<uint64_t>(std::max<int64_t>(most, 1)));
}

int64_t BytesOf(const Layout& layout) {
  return layout.length * layout.neighbours * layout.element_bytes;
}

// A small problem needs many lanes to fill the card. A large one has enough,
// and each lane costs a merge.
int64_t ElementsPerLane(const Layout& layout) {
  constexpr int64_t kLanesToFill = 1 << 15;
  const bool long_row = layout.neighbours == 1 && BytesOf(layout) > (64 << 10);
  const int64_t bytes =
      std::clamp<int64_t>(PowerOfTwoWithin(BytesOf(layout) / kLanesToFill),
                          long_row ? 256 : 128, 1024);
  return std::max<int64_t>(bytes / layout.element_bytes, 16);
}

// How many results a block reads side by side, when its lanes cover their runs.
// Wider reads use the memory better, but leave fewer lanes for each result.
int64_t ResultsAbreast(const Layout& layout) {
  const int64_t width =
      std::max<int64_t>(std::min(PowerOfTwoWithin(BytesOf(layout) >> 20),
                                 256 / layout.element_bytes),
                        16);
  return layout.run * layout.neighbours <= 4 * width
             ? layout.neighbours
             : CeilDiv(width, layout.run);
}

struct Crew {
  int64_t lanes;
  int64_t abreast;  // Divides `lanes`.
};

// About `wanted` lanes, which first cover a run and then take further runs.
Crew CrewFor(const Layout& layout, int64_t wanted) {
  const int64_t run = layout.run;
  if (run > kThreads || (wanted < run && layout.length < 4 * run)) {
    const int64_t lanes = std::min(wanted, kThreads);
    return {lanes, lanes};
  }
  const int64_t room = kThreads / (run * ResultsAbreast(layout));
  const int64_t runs = std::min(CeilDiv(wanted, run), room);
  return {run * std::max<int64_t>(runs, 1), run};
}

// A lane can keep many loads in flight only while its elements are evenly
// spaced: it must step by whole periods, or take several turns within one.
Crew FitToPeriod(Crew crew, const Layout& layout) {
  const int64_t sectors = layout.period * layout.element_bytes / kSectorBytes;
  const int64_t lanes = crew.lanes >= layout.period
                            ? crew.lanes - crew.lanes % layout.period
                            : std::min(crew.lanes, PowerOfTwoWithin(sectors));
  return {lanes, std::min(crew.abreast, lanes)};
}

int64_t GroupsFor(Crew crew, int64_t neighbours) {
  const int64_t most = kThreads / crew.lanes;
  // Whole sets of neighbours read whole stretches of memory.
  if (neighbours > 1 && most >= neighbours && crew.lanes > crew.abreast)
    return most - most % neighbours;
  // An odd number spreads a group's partial results over the banks.
  return crew.abreast > 1 ? (most - 1) | 1 : most;
}

// Cuts `length` into slices of about `most` or less, as even as may be in
// multiples of `grain`.
Partition Cut(int64_t length, int64_t most, int64_t grain, Crew crew,
              int64_t groups) {
  const int64_t slice_length =
      RoundUp(CeilDiv(length, CeilDiv(length, most)), grain);
  return {.length = length,
          .slices = CeilDiv(length, slice_length),
          .slice_length = static_cast<int>(slice_length),
          .lanes = static_cast<int>(crew.lanes),
          .abreast = static_cast<int>(crew.abreast),
          .groups = static_cast<int>(groups)};
}

}  // namespace

Layout LayoutOf(const ReducePlan& plan) {
  const Shape& runs = plan.runs;
  Layout layout{plan.length, runs[0], 1, SizeOf(plan.formula.dtype)};
  if (runs.size() == 1) {
    layout.packed = plan.length * layout.element_bytes % 16 == 0;
  } else {
    layout.neighbours = runs[1];
    layout.period = runs[0] > 1 ? runs[0] : runs[2];
  }
  return layout;
}

Partition PartitionElements(const Layout& layout) {
  const int64_t length = layout.length;
  if (length == 0 || layout.neighbours == 0)
    return {length, 1, 1, 1, 1, kReduceThreads};

  const int64_t each = ElementsPerLane(layout);
  Crew crew = CrewFor(layout, CeilDiv(length, each));
  int64_t most = crew.lanes * each;
  if (layout.period < length) {
    crew = FitToPeriod(crew, layout);
    most = std::min(most, 4 * crew.lanes * each);
  }
  // A second level would cost more than a slice of twice the length.
  if (length <= 2 * most) most = length;
  const int64_t in_flight = ItemsInFlight(layout.element_bytes);
  return Cut(length, most, crew.lanes * in_flight, crew,
             GroupsFor(crew, layout.neighbours));
}

Partition PartitionPartials(int64_t partials) {
  const int64_t lanes = std::min(CeilDiv(partials, kPartialsPerLane), kThreads);
  return Cut(partials, lanes * kPartialsPerLane, lanes,
             {.lanes = lanes, .abreast = 1}, kThreads / lanes);
}

int GroupsInBlock(const Partition& partition, int64_t groups,
                  int multiprocessors) {
  // Groups that lie side by side should still read whole cache lines.
  const int64_t least = partition.abreast == 1 ? 16 : 1;
  const int64_t spread = RoundUp(CeilDiv(groups, multiprocessors), least);
  return static_cast<int>(
      std::min<int64_t>({partition.groups, groups, spread}));
}

int64_t ResultsAtOnce(const Partition& elements) {
  constexpr int64_t kPartials = 1 << 22;
  return elements.slices == 1
             ? kMaxArrayBytes
             : std::max<int64_t>(kPartials / elements.slices, 32);
}

Cost CostOfLevels(const Layout& layout, int64_t results, int64_t state_bytes,
                  DeviceKind kind) {
  const auto work = static_cast<double>(layout.length + 4);
  if (kind == DeviceKind::kCpu) return {.seconds_per_unit = work * 4e-9};
  const Partition elements = PartitionElements(layout);
  results = std::min(results, ResultsAtOnce(elements));
  Carver carver;
  for (Partition level = elements; level.slices > 1;
       level = PartitionPartials(level.slices)) {
    carver.Take<std::byte>(results * level.slices * state_bytes);
  }
  return {.scratch_bytes = carver.bytes(), .seconds_per_unit = work * 5e-12};
}

}  // namespace solvent::kernels
