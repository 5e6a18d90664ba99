solvent_library(solvent_kernels_vecdot
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda.cu
  DEPS solvent_kernels_core solvent_kernels_reduce
  CUDA_DEPS solvent_kernels_cuda)
