solvent_library(solvent_scheduler
  SOURCES device_ledger.cc dispatcher.cc priority_shares.cc queue_budget.cc scheduler.cc
    waiting_line.cc
  DEPS absl::flat_hash_map absl::node_hash_map absl::status absl::strings solvent_kernels_core)
