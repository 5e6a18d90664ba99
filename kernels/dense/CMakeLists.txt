solvent_library(solvent_kernels_dense
  SOURCES cpu.cc shapes.cc
  CUDA_SOURCES library_factor.cu library_substitute.cu
               small/complex64.cu small/complex128.cu small/float32.cu small/float64.cu
               stored/factor.cu stored/substitute.cu
  DEPS solvent_kernels_core PkgConfig::OPENBLAS
  CUDA_DEPS solvent_kernels_cuda)
