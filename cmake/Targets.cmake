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

# solvent_library(NAME SOURCES ... [CUDA_SOURCES ...] [DEPS ...] [CUDA_DEPS ...])
function(solvent_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES;DEPS;CUDA_DEPS")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_DEPS} PRIVATE solvent_options)
  if(SOLVENT_HAS_CUDA)
    target_sources(${name} PRIVATE ${arg_CUDA_SOURCES})
    target_link_libraries(${name} PUBLIC ${arg_CUDA_DEPS})
  endif()
endfunction()

# solvent_program(NAME SOURCES ... [DEPS ...])
function(solvent_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE solvent_options ${arg_DEPS})
endfunction()

# solvent_test(NAME SOURCES ... [DEPS ...]): a GoogleTest program, in build/tests/bin.
function(solvent_test name)
  solvent_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()
