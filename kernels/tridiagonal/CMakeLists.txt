solvent_library(solvent_kernels_tridiagonal
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda.cc dominant.cu pivoting.cu short.cu
  DEPS solvent_kernels_core
  CUDA_DEPS solvent_kernels_cuda)
