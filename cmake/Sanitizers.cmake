# Instruments our own code, for scripts/sanitize. Generated code and the system's
# libraries stay as they are.

set(SOLVENT_SANITIZE "" CACHE STRING "A sanitized build, with Clang: address or thread")
if(NOT SOLVENT_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR SOLVENT_HAS_CUDA OR SOLVENT_JEMALLOC)
  message(FATAL_ERROR "SOLVENT_SANITIZE needs Clang, and neither CUDA nor jemalloc")
endif()

# The system's libraries were built by GCC, which names templates as Clang 17 did.
set(flags -O1 -gline-tables-only -fno-omit-frame-pointer -fclang-abi-compat=17)
if(SOLVENT_SANITIZE STREQUAL address)
  # The fuzzers share these objects, so they count their coverage too.
  list(APPEND flags -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  target_compile_definitions(solvent_options INTERFACE _GLIBCXX_ASSERTIONS)
elseif(SOLVENT_SANITIZE STREQUAL thread)
  # With that macro, protobuf's maps have another layout than in its library.
  list(APPEND flags -fsanitize=thread -U__SANITIZE_THREAD__)
else()
  message(FATAL_ERROR "SOLVENT_SANITIZE is ${SOLVENT_SANITIZE}; expected address or thread")
endif()
target_compile_options(solvent_options INTERFACE ${flags})
target_link_options(solvent_options INTERFACE ${flags})

# Parsing the libraries' headers again for each file would be half of the build.
file(CONFIGURE OUTPUT empty.cc CONTENT "")
solvent_library(solvent_headers SOURCES ${PROJECT_BINARY_DIR}/empty.cc)
target_precompile_headers(solvent_headers PRIVATE
  <algorithm> <chrono> <complex> <functional> <future> <map> <random> <set> <span> <thread>
  <absl/container/flat_hash_map.h> <absl/status/statusor.h> <absl/strings/str_join.h>
  <google/protobuf/map_entry.h> <google/protobuf/map_field_inl.h> <google/protobuf/message.h>
  <grpcpp/grpcpp.h>)
target_compile_options(solvent_options INTERFACE -pthread "SHELL:-Xclang -fno-pch-timestamp")

# Gives those headers to each of our targets. A file's own options, which are for speed alone,
# would not match them.
function(solvent_reuse_headers folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets solvent_headers)
  foreach(target IN LISTS targets)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    if(solvent_options IN_LIST libraries)
      target_precompile_headers(${target} REUSE_FROM solvent_headers)
      get_target_property(sources ${target} SOURCES)
      list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
      foreach(source IN LISTS sources)
        # With no value, since even an empty one would keep the file from being joined.
        set_property(SOURCE ${source} DIRECTORY ${folder} PROPERTY COMPILE_OPTIONS)
      endforeach()
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    solvent_reuse_headers(${child})
  endforeach()
endfunction()
cmake_language(DEFER CALL solvent_reuse_headers ${PROJECT_SOURCE_DIR})
