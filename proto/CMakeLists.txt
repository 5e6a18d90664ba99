# The wire contract as a library: messages and the service's stubs.

find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

set(protos solvent/v1/array.proto solvent/v1/operations.proto solvent/v1/service.proto)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE sources)
list(APPEND sources solvent/v1/service.grpc.pb.cc)
list(TRANSFORM sources REPLACE "\\.cc$" ".h" OUTPUT_VARIABLE headers)

add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
  COMMAND protobuf::protoc --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} solvent/v1/service.proto
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(solvent_proto ${sources})
target_include_directories(solvent_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(solvent_proto PUBLIC protobuf::libprotobuf PkgConfig::GRPC)
