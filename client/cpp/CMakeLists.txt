# The C++ client. Programs that use it see Abseil, but not gRPC or protobuf.
#
#   ops/       each operation's step and forecast, and the calls that run one alone
#   job/       how a job travels: unary, as a stream, in pieces, or staged
#   spread/    how one sweep runs on several devices
#   resident/  leases, and striped uploads and downloads
#   replicas/  which servers there are, which one an RPC goes to, and where it goes next
#   rpc/       connections, credentials, deadlines, retries, threads and streams

solvent_library(solvent_client
  SOURCES array.cc blank_array.cc chain.cc client.cc errors.cc messages.cc operations.cc
          ragged.cc session.cc
          job/cut.cc job/homes.cc job/job.cc job/pieces.cc job/run.cc job/shared_operands.cc
          job/staging.cc job/stream.cc job/wire.cc
          ops/array_steps.cc ops/calls.cc ops/numbers.cc ops/reductions.cc ops/solvers.cc
          ops/workloads.cc
          replicas/addresses.cc replicas/choice.cc replicas/course.cc replicas/fleet.cc
          replicas/greeting.cc replicas/inquiry.cc replicas/survey.cc replicas/watcher.cc
          resident/leases.cc resident/remote_array.cc resident/stripes.cc resident/transfers.cc
          rpc/call.cc rpc/call_queue.cc rpc/chunk_stream.cc rpc/connections.cc rpc/credentials.cc
          rpc/endpoint.cc rpc/lanes.cc rpc/reply_poller.cc rpc/retry.cc rpc/tls_files.cc
          spread/dealer.cc spread/placement.cc spread/seats.cc spread/spread.cc
          spread/winners.cc
  APART spread/winners.cc
  DEPS absl::status absl::statusor absl::time)
target_include_directories(solvent_client PUBLIC include)
target_compile_features(solvent_client PUBLIC cxx_std_20)
target_link_libraries(solvent_client PRIVATE
  solvent_proto absl::base absl::cleanup absl::cord absl::random_random absl::strings
  OpenSSL::Crypto Threads::Threads)
