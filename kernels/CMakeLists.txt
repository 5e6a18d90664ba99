solvent_library(solvent_kernels_core
  SOURCES core/errors.cc
  DEPS absl::cord absl::inlined_vector absl::span absl::status absl::statusor absl::strings)
