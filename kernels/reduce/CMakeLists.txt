solvent_library(solvent_kernels_reduce
  SOURCES cpu.cc partition.cc plan.cc reduction.cc
  CUDA_SOURCES cuda.cu
  DEPS solvent_kernels_core
  CUDA_DEPS solvent_kernels_cuda)
