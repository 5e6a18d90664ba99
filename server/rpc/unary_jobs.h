// The unary calls that are jobs.

#ifndef SOLVENT_SERVER_RPC_UNARY_JOBS_H_
#define SOLVENT_SERVER_RPC_UNARY_JOBS_H_

#include "server/async/task.h"
#include "server/rpc/backend.h"
#include "server/rpc/transport/unary_call.h"
#include "solvent/v1/service.pb.h"

namespace solvent::server {

// Each fills its call's response, and may end on a worker's thread.
Task<> Serve(const Backend& backend,
             UnaryCall<v1::SolveRequest, v1::SolveResponse>& call);
Task<> Serve(const Backend& backend,
             UnaryCall<v1::ReduceRequest, v1::ReduceResponse>& call);
Task<> Serve(const Backend& backend,
             UnaryCall<v1::RunRequest, v1::RunResponse>& call);
Task<> Serve(const Backend& backend,
             UnaryCall<v1::CreateArrayRequest, v1::CreateArrayResponse>& call);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_UNARY_JOBS_H_
