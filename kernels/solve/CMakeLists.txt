solvent_library(solvent_kernels_solve
  SOURCES cpu.cc plan.cc
  CUDA_SOURCES cuda.cc fused_float32.cu fused_float64.cu library.cu
  DEPS solvent_kernels_core PkgConfig::OPENBLAS
  CUDA_DEPS solvent_kernels_cuda)
