// How a Fleet picks a replica.

#include <algorithm>
#include <tuple>

#include <absl/random/random.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "client/cpp/replicas/fleet.h"

namespace solvent::internal {
namespace {

// Jobs for each working device.
double LoadOf(const Replica& replica) {
  const Standing& standing = replica.standing;
  return static_cast<double>(replica.connections.rpcs() +
                             standing.others_jobs) /
         std::max(standing.working_devices, 1);
}

// The replica with the least `key`. Ties are broken at random.
template <typename Key>
const ReplicaPtr& Least(std::span<const ReplicaPtr> replicas, Key key) {
  thread_local absl::InsecureBitGen random;
  const ReplicaPtr* best = &replicas.front();
  auto least = key(**best);
  int ties = 1;
  for (const ReplicaPtr& replica : replicas.subspan(1)) {
    const auto own = key(*replica);
    if (own > least) continue;
    ties = own < least ? 1 : ties + 1;
    if (absl::Uniform(random, 0, ties) == 0) best = &replica;
    least = own;
  }
  return *best;
}

bool IsAmong(const Replica& replica, std::span<const Replica* const> list) {
  return std::ranges::count(list, &replica) > 0;
}

}  // namespace

Fleet::Berth Fleet::Choose(const Call& call,
                           std::span<const Replica* const> avoided) {
  NoteUse();
  if (const ReplicaPtr& only = call.replica ? call.replica : fixed_) {
    return {only, only->connections.Take(call.keeps_company)};
  }
  const std::lock_guard lock(mutex_);
  // New arrays join the old, so that they can be used together. The first may
  // still be on its way.
  const auto distance = [&](const Replica& replica) {
    if (!call.stays_with_arrays) return 0;
    const bool holds = !replica.leases->empty();
    if (&replica == home_ && (holds || replica.connections.rpcs() > 0)) {
      return 0;
    }
    return holds ? 1 : 2;
  };
  const ReplicaPtr& chosen = Least(replicas_, [&](const Replica& replica) {
    const Standing& standing = replica.standing;
    return std::tuple(!standing.is_ready(), IsAmong(replica, avoided),
                      standing.health, !standing.is_listed, standing.is_alias,
                      distance(replica), LoadOf(replica));
  });
  if (call.stays_with_arrays) home_ = chosen.get();
  // Under the lock, so that the next choice sees this one's load.
  return {chosen, chosen->connections.Take(call.keeps_company)};
}

bool Fleet::HasReady(std::span<const Replica* const> besides) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(replicas_, [&](const ReplicaPtr& replica) {
    return replica->standing.is_ready() && !IsAmong(*replica, besides);
  });
}

ReplicaPtr Fleet::LeastLoaded(std::span<const ReplicaPtr> candidates) const {
  if (candidates.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  const ReplicaPtr& best = Least(candidates, [](const Replica& replica) {
    return std::tuple(!replica.standing.is_ready(), LoadOf(replica));
  });
  return best->standing.is_ready() ? best : nullptr;
}

ReplicaPtr Fleet::OwnerOf(const Lease& lease) const {
  if (fixed_) return fixed_;
  const std::lock_guard lock(mutex_);
  // A handle starts with the id of the run that made it.
  return *std::ranges::min_element(replicas_, {}, [&](const ReplicaPtr& each) {
    const Standing& standing = each->standing;
    const std::string& id = standing.info.replica_id;
    return std::tuple(!lease.IsFrom(*each->leases),
                      id.empty() || !absl::StartsWith(lease.handle(), id),
                      !standing.is_ready());
  });
}

absl::StatusOr<ReplicaPtr> Fleet::Find(absl::string_view address) const {
  const std::lock_guard lock(mutex_);
  std::vector<ReplicaPtr> named;
  std::vector<absl::string_view> known;
  for (const ReplicaPtr& replica : replicas_) {
    if (replica->endpoint.address() == address) return replica;
    const Standing& standing = replica->standing;
    if (standing.is_alias || standing.health >= Standing::Health::kDown) {
      continue;
    }
    known.push_back(replica->endpoint.address());
    if (replica->endpoint.given() == address) named.push_back(replica);
  }
  if (named.size() == 1) return named.front();
  return absl::InvalidArgumentError(absl::StrCat(
      "device: ", address, " is not the address of one replica; those that ",
      "answer are [", absl::StrJoin(known, ", "), "]"));
}

}  // namespace solvent::internal
