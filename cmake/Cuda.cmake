# Enables CUDA if a toolkit is installed, and sets SOLVENT_HAS_CUDA.

option(SOLVENT_CUDA "Build the CUDA device if a CUDA 13 toolkit is found" ON)
set(SOLVENT_HAS_CUDA OFF)

if(SOLVENT_CUDA)
  find_package(CUDAToolkit 13 QUIET)
endif()
if(NOT SOLVENT_CUDA OR NOT CUDAToolkit_FOUND)
  message(STATUS "CUDA 13 is not in use: building the CPU device alone")
  return()
endif()

# Each architecture compiles every kernel again, so the default is only what
# this machine holds. Packages pass a list.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  execute_process(
    COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  string(REPLACE "." "" capabilities "${capabilities}")
  list(FILTER capabilities EXCLUDE REGEX "^([1-6].|7[0-4])$") # CUDA 13 starts at 7.5.
  list(REMOVE_DUPLICATES capabilities)
  if(NOT capabilities)
    set(capabilities 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "GPU architectures to compile for")
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CUDA)
set(SOLVENT_HAS_CUDA ON)
message(STATUS "Building the CUDA device for architectures ${CMAKE_CUDA_ARCHITECTURES}")

# CMake before 3.25.2 does not know how to ask nvcc for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
