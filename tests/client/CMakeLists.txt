# Optimising GoogleTest's macros takes far longer than these tests run. The
# libraries under test keep their own flags.
add_compile_options(-O0)

solvent_test(client_test
  SOURCES client_test.cc connections_test.cc course_test.cc cut_test.cc leases_test.cc
          lost_devices_test.cc ragged_test.cc retry_test.cc spread_test.cc streams_test.cc
  APART retry_test.cc
  DEPS solvent_client solvent_proto absl::cord absl::synchronization)
solvent_test(cli_files_test
  SOURCES delimited_test.cc files_test.cc
  APART files_test.cc
  DEPS solvent_files)

# The client against a real solventd: see live_server.h.
solvent_test(client_live_test
  SOURCES live_access_test.cc live_array_steps_test.cc live_arrays_test.cc live_jobs_test.cc
          live_operations_test.cc live_server.cc live_sweep_test.cc live_workloads_test.cc
          ${PROJECT_SOURCE_DIR}/bench/child_process.cc
  APART live_array_steps_test.cc
  DEPS solvent_client absl::strings absl::synchronization)

# Against several, and through haproxy: see live_fleet.h.
solvent_test(client_replicas_test
  SOURCES live_failover_test.cc live_fleet.cc live_proxy_test.cc live_replicas_test.cc
          live_server.cc ${PROJECT_SOURCE_DIR}/bench/child_process.cc
  DEPS solvent_client solvent_proto absl::strings ${CMAKE_DL_LIBS})
