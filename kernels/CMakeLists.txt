solvent_library(solvent_kernels_core
  SOURCES core/array_spec.cc core/batch_map.cc core/broadcast.cc core/errors.cc core/refusal.cc
  APART core/errors.cc
  DEPS absl::cord absl::inlined_vector absl::span absl::status absl::statusor absl::strings)

if(SOLVENT_HAS_CUDA)
  solvent_library(solvent_kernels_cuda
    SOURCES cuda/check.cc
    DEPS solvent_kernels_core CUDA::cudart_static CUDA::cublas CUDA::cusolver)
endif()

# What the solvers of square systems share.
add_subdirectory(dense)

# The operations. Each folder is the target solvent_kernels_FOLDER.
add_library(solvent_kernels INTERFACE)
foreach(operation solve factor diagnose ragged tridiagonal lstsq reduce segments vecdot topk cast
                  sweep march pairwise random matmul elementwise rearrange)
  add_subdirectory(${operation})
  target_link_libraries(solvent_kernels INTERFACE solvent_kernels_${operation})
endforeach()
