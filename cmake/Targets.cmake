# The three kinds of target, with the flags that all our own code shares.

add_library(solvent_options INTERFACE)
target_include_directories(solvent_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(solvent_options INTERFACE
  SOLVENT_VERSION="${PROJECT_VERSION}"
  SOLVENT_HAS_CUDA=$<BOOL:${SOLVENT_HAS_CUDA}>)
# Compensated arithmetic needs each rounding where the source puts it, so a
# multiply and an add are fused only by an explicit fma.
target_compile_options(solvent_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off>
  $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --expt-relaxed-constexpr --compress-mode=size>)

# Most of a file's time goes to the libraries' headers, which joined files share. A source whose
# private names clash with a neighbour's, or that then draws a false warning, is listed again under
# APART.
function(solvent_join_sources name)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${SOLVENT_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  if(SOLVENT_UNITY)
    # GCC takes a joined file for a header, and so warns of its private types.
    target_compile_options(${name} PRIVATE
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# solvent_library(NAME SOURCES ... [CUDA_SOURCES ...] [APART ...] [DEPS ...] [CUDA_DEPS ...])
function(solvent_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES;APART;DEPS;CUDA_DEPS")
  add_library(${name} STATIC ${arg_SOURCES})
  solvent_join_sources(${name} ${arg_APART} ${arg_CUDA_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_DEPS} PRIVATE solvent_options)
  if(SOLVENT_HAS_CUDA)
    target_sources(${name} PRIVATE ${arg_CUDA_SOURCES})
    target_link_libraries(${name} PUBLIC ${arg_CUDA_DEPS})
  endif()
endfunction()

# solvent_program(NAME SOURCES ... [APART ...] [DEPS ...])
function(solvent_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;APART;DEPS")
  add_executable(${name} ${arg_SOURCES})
  solvent_join_sources(${name} ${arg_APART})
  target_link_libraries(${name} PRIVATE solvent_options ${arg_DEPS})
endfunction()

# solvent_test(...): the same for a GoogleTest program, in build/tests/bin.
function(solvent_test name)
  solvent_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()
