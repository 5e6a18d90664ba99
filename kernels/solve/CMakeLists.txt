solvent_library(solvent_kernels_solve
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda.cu fused_complex64.cu fused_complex128.cu fused_float32.cu fused_float64.cu
  DEPS solvent_kernels_dense)
