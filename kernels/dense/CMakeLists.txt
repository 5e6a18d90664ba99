solvent_library(solvent_kernels_dense
  SOURCES cpu.cc shapes.cc
  CUDA_SOURCES library_factor.cu library_substitute.cu
  DEPS solvent_kernels_core PkgConfig::OPENBLAS
  CUDA_DEPS solvent_kernels_cuda)
