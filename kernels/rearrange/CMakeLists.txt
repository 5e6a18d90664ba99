solvent_library(solvent_kernels_rearrange
  SOURCES cpu.cc layout.cc plan.cc slices.cc tiling.cc
  CUDA_SOURCES cuda.cu
  APART tiling.cc
  DEPS solvent_kernels_core
  CUDA_DEPS solvent_kernels_cuda)
# At -O2, GCC vectorises only loops of a fixed length.
set_source_files_properties(cpu.cc PROPERTIES COMPILE_OPTIONS -O3)
