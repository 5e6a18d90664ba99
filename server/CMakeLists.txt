# Each folder is a target, and depends only on those above it.

add_subdirectory(scheduler)

solvent_library(solvent_log
  SOURCES log/log.cc
  DEPS absl::str_format absl::time spdlog::spdlog)

solvent_library(solvent_job
  SOURCES job/layout.cc job/plan.cc
  DEPS solvent_kernels_core)

solvent_library(solvent_device
  SOURCES device/cores.cc device/host_limits.cc
  DEPS solvent_kernels_core)

solvent_library(solvent_device_cpu
  SOURCES device/cpu/across_cores.cc device/cpu/blas.cc device/cpu/cpu_device.cc
  DEPS solvent_device PkgConfig::OPENBLAS)

if(SOLVENT_HAS_CUDA)
  solvent_library(solvent_device_cuda
    SOURCES device/cuda/cuda_device.cc device/cuda/cuda_stream.cc device/cuda/probe.cu
            device/cuda/thread_context.cc device/cuda/warm_up.cc
    DEPS solvent_device solvent_kernels_cuda solvent_kernels_matmul solvent_kernels_solve
         absl::str_format spdlog::spdlog)
else()
  solvent_library(solvent_device_cuda SOURCES device/cuda/without_cuda.cc DEPS solvent_device)
endif()

solvent_library(solvent_worker
  SOURCES worker/coalesce.cc worker/execution.cc worker/lane.cc worker/mover.cc worker/shop.cc
          worker/worker.cc
  DEPS solvent_device solvent_job Threads::Threads)

solvent_library(solvent_runtime
  SOURCES runtime/admission.cc runtime/desk.cc runtime/host_pool.cc runtime/job_board.cc
          runtime/job_recovery.cc runtime/ring.cc runtime/runtime.cc runtime/stop_signal.cc
  DEPS solvent_scheduler solvent_worker absl::flat_hash_map absl::flat_hash_set)

solvent_library(solvent_arrays
  SOURCES arrays/array_table.cc arrays/owner_quotas.cc arrays/reaper.cc
  DEPS solvent_job absl::flat_hash_map spdlog::spdlog)

solvent_library(solvent_ops
  SOURCES ops/array_codec.cc ops/catalogue.cc ops/request.cc
          ops/elementwise.cc ops/march.cc ops/matmul.cc ops/pairwise.cc ops/random.cc
          ops/rearrange.cc ops/sweep.cc
          ops/cast.cc ops/lstsq.cc ops/ragged.cc ops/reduce.cc ops/segments.cc ops/solve.cc
          ops/topk.cc ops/tridiagonal.cc ops/vecdot.cc
  DEPS solvent_job solvent_kernels solvent_proto absl::flat_hash_map)

solvent_library(solvent_metrics
  SOURCES metrics/endpoint.cc metrics/failure_metrics.cc metrics/job_metrics.cc
          metrics/load_metrics.cc metrics/nvml.cc
  DEPS solvent_arrays solvent_runtime absl::flat_hash_map PkgConfig::HTTPLIB PkgConfig::PROMETHEUS
       spdlog::spdlog ${CMAKE_DL_LIBS})

solvent_library(solvent_config
  SOURCES config/config.cc config/values.cc
  DEPS solvent_kernels_core solvent_log absl::time CLI11::CLI11)

solvent_library(solvent_access
  SOURCES access/access.cc access/tls.cc access/tokens.cc access/watched_files.cc
  DEPS solvent_config OpenSSL::SSL PkgConfig::GRPC)

solvent_library(solvent_transport
  SOURCES rpc/transport/call.cc rpc/transport/library_logs.cc rpc/transport/listener.cc
          rpc/transport/message_weight.cc rpc/transport/payload.cc rpc/transport/pollers.cc
          rpc/transport/port.cc rpc/transport/reception.cc rpc/transport/sockets.cc
          rpc/transport/stragglers.cc rpc/transport/stream_call.cc rpc/transport/tag_queue.cc
          rpc/transport/unary_call.cc
  DEPS solvent_config solvent_device protobuf::libprotobuf PkgConfig::GRPC)

solvent_library(solvent_rpc
  SOURCES rpc/array_calls.cc rpc/describe.cc rpc/health.cc rpc/kept_arrays.cc rpc/one_step.cc
          rpc/reflection.cc rpc/rpc_server.cc rpc/run_stream.cc rpc/served_job.cc rpc/unary_jobs.cc
  APART rpc/health.cc rpc/reflection.cc
  DEPS solvent_access solvent_arrays solvent_metrics solvent_ops solvent_runtime
       solvent_standard_proto solvent_transport)

solvent_library(solvent_daemon
  SOURCES daemon.cc
  DEPS solvent_config solvent_rpc absl::synchronization)

solvent_program(solventd
  SOURCES main.cc
  DEPS solvent_daemon solvent_device_cpu solvent_device_cuda)

# A call's memory is freed on other threads than took it, which makes glibc's
# allocator queue for its locks.
if(SOLVENT_JEMALLOC)
  pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(solventd PRIVATE PkgConfig::JEMALLOC)
endif()
