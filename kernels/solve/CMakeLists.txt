solvent_library(solvent_kernels_solve
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda.cu
  DEPS solvent_kernels_dense)
