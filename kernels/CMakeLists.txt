solvent_library(solvent_kernels_core
  SOURCES core/array_spec.cc core/broadcast.cc core/errors.cc
  DEPS absl::cord absl::inlined_vector absl::span absl::status absl::statusor absl::strings)

if(SOLVENT_HAS_CUDA)
  solvent_library(solvent_kernels_cuda
    SOURCES cuda/check.cc
    DEPS solvent_kernels_core CUDA::cudart_static CUDA::cublas CUDA::cusolver)
endif()

solvent_library(solvent_kernels_solve
  SOURCES solve/cpu.cc solve/plan.cc
  CUDA_SOURCES solve/cuda.cc solve/fused_float32.cu solve/fused_float64.cu solve/library.cu
  DEPS solvent_kernels_core PkgConfig::OPENBLAS
  CUDA_DEPS solvent_kernels_cuda)

solvent_library(solvent_kernels_reduce
  SOURCES reduce/cpu.cc reduce/plan.cc
  CUDA_SOURCES reduce/cuda.cu
  DEPS solvent_kernels_core
  CUDA_DEPS solvent_kernels_cuda)
