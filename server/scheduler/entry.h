// The scheduler's record of a job, and the figures that the policy turns on.

#ifndef SOLVENT_SERVER_SCHEDULER_ENTRY_H_
#define SOLVENT_SERVER_SCHEDULER_ENTRY_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "server/scheduler/fit_tree.h"
#include "server/scheduler/types.h"

namespace solvent::server {

// A worker's slice. A job that takes more than one is long.
inline constexpr double kSliceSeconds = 0.05;
// The most that the jobs of one launch may cost together.
inline constexpr double kLaunchSeconds = 0.002;
// No job is free, and no absurd estimate swamps the precision of the clocks.
inline constexpr double kLeastChargeSeconds = 5e-6;
inline constexpr double kMostChargeSeconds = 3600;

inline constexpr int kPriorities = 3;

// Jobs of one kind wait for the same things, memory aside.
enum Kind { kShortJob, kLongJob, kMemoryOnly, kShortSlot, kLongSlot };
inline constexpr std::array kEveryKind = {kShortJob, kLongJob, kMemoryOnly,
                                          kShortSlot, kLongSlot};
inline constexpr size_t kKinds = kEveryKind.size();

constexpr bool IsLong(Kind kind) {
  return kind == kLongJob || kind == kLongSlot;
}

inline Kind KindOf(const Ticket& ticket) {
  if (ticket.demand == Demand::kMemory) return kMemoryOnly;
  const bool is_long = ticket.cost_seconds > kSliceSeconds;
  if (ticket.demand == Demand::kSlot) return is_long ? kLongSlot : kShortSlot;
  return is_long ? kLongJob : kShortJob;
}

struct Flow;

// Where a flow or a job stands in its line: a virtual time, then its age.
using Place = std::pair<double, Turn>;

// The trees point into it, so it never moves.
struct Entry {
  enum class State { kStaging, kWaiting, kRunning, kEnded };

  using ByAge = FitTree<Turn, Entry>;
  // The group's hash, then the virtual time at which its turn is expected.
  using ByGroup = FitTree<std::tuple<size_t, double, Turn>, Entry>;

  explicit Entry(const Ticket& admitted)
      : ticket(admitted), kind(KindOf(admitted)) {}
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  int priority() const { return static_cast<int>(ticket.priority); }
  double charge() const {
    return std::clamp(ticket.cost_seconds, kLeastChargeSeconds,
                      kMostChargeSeconds);
  }
  bool CanShareALaunch() const {
    return kind == kShortJob && !ticket.group.empty();
  }

  const Ticket ticket;
  const Kind kind;
  State state = State::kStaging;

  // While waiting. It is in a flow unless it holds a device.
  Turn turn = 0;
  Flow* flow = nullptr;
  Place last_place;  // That of its flow, when it left it for a hold.
  ByAge::Node by_age;
  ByGroup::Node by_group;

  // While running.
  int device = 0;
  std::optional<int> slot;
};

// Tables by pin have a row for the jobs that may run anywhere, and then one for
// each device.
inline constexpr int kUnpinned = 0;
inline int RowOf(std::optional<int> pin) { return pin ? *pin + 1 : kUnpinned; }

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_ENTRY_H_
