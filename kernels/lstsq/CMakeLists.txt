solvent_library(solvent_kernels_lstsq
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda_factor.cu cuda_solve.cu
  DEPS solvent_kernels_core PkgConfig::OPENBLAS
  CUDA_DEPS solvent_kernels_cuda)
