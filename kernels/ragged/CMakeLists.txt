solvent_library(solvent_kernels_ragged
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda.cu starts.cu
  DEPS solvent_kernels_dense)
