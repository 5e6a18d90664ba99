# Optimising GoogleTest's macros takes far longer than these tests run. The
# libraries under test keep their own flags.
add_compile_options(-O0)

solvent_test(kernels_test
  SOURCES batch_map_test.cc broadcast_test.cc merge_test.cc ranges_test.cc tridiagonal_test.cc
          views_test.cc
  APART views_test.cc
  DEPS solvent_kernels_reduce solvent_kernels_segments solvent_kernels_solve
       solvent_kernels_tridiagonal solvent_kernels_vecdot solvent_kernels_elementwise)

solvent_test(march_test
  SOURCES march_test.cc
  DEPS solvent_kernels_march)

solvent_test(server_parts_test
  SOURCES array_table_test.cc busy_clock_test.cc cores_test.cc desk_test.cc host_pool_test.cc
          layout_test.cc payload_test.cc slice_pacer_test.cc values_test.cc
          host_limits_test.cc pollers_test.cc progress_watch_test.cc
  APART progress_watch_test.cc
  DEPS solvent_arrays solvent_config solvent_proto solvent_runtime solvent_transport)

solvent_test(runtime_test
  SOURCES device_lifetime_test.cc device_memory_test.cc fake_hardware.cc queue_test.cc
          relay_test.cc slices_test.cc storm_test.cc test_job.cc
          across_cores_test.cc device_loss_test.cc second_try_test.cc
  APART storm_test.cc test_job.cc
  DEPS solvent_device_cpu solvent_runtime)
