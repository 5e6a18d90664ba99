// Solve and Reduce as the one-step jobs that they are, and Run as itself.
// Arrays are moved, not copied.

#ifndef SOLVENT_SERVER_RPC_ONE_STEP_H_
#define SOLVENT_SERVER_RPC_ONE_STEP_H_

#include "solvent/v1/service.pb.h"

namespace solvent::server {

v1::RunRequest AsRun(v1::SolveRequest request);
v1::RunRequest AsRun(v1::ReduceRequest request);
v1::RunRequest AsRun(v1::RunRequest request);

void FromRun(v1::RunResponse run, v1::SolveResponse& response);
void FromRun(v1::RunResponse run, v1::ReduceResponse& response);
void FromRun(v1::RunResponse run, v1::RunResponse& response);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_ONE_STEP_H_
