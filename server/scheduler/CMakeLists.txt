solvent_library(solvent_scheduler
  SOURCES device_ledger.cc scheduler.cc waiting_line.cc
  DEPS absl::status absl::strings solvent_kernels_core)
