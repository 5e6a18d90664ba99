solvent_library(solvent_bench_cases
  SOURCES cases.cc child_process.cc loopback.cc peer_servers.cc python_cases.cc
          remote_bulk.cc remote_latency.cc remote_rate.cc systems.cc
  CUDA_SOURCES device_tools.cu gpu.cc ragged_cases.cc reduce_cases.cc segment_cases.cc
               solve_cases.cc tridiagonal_cases.cc march_cases.cc pairwise_cases.cc sweep_cases.cc
               march_peer.cu reduce_cliffs.cc solve_cliffs.cc solve_shape.cc
  APART remote_bulk.cc remote_latency.cc
  DEPS solvent_client solvent_files solvent_kernels_core solvent_proto
  CUDA_DEPS solvent_device_cuda solvent_kernels solvent_runtime CUDA::cusparse)

solvent_program(solvent_bench
  SOURCES main.cc
  DEPS solvent_bench_cases absl::str_format absl::synchronization CLI11::CLI11)
add_dependencies(solvent_bench solventd)
