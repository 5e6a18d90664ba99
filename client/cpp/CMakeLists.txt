# The C++ client. Programs that use it see Abseil, but not gRPC or protobuf.

solvent_library(solvent_client
  SOURCES array.cc call_queue.cc client.cc errors.cc messages.cc operations.cc
  DEPS absl::status absl::statusor absl::time)
target_include_directories(solvent_client PUBLIC include)
target_compile_features(solvent_client PUBLIC cxx_std_20)
target_link_libraries(solvent_client PRIVATE solvent_proto absl::cord absl::strings Threads::Threads)
