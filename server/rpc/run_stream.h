#ifndef SOLVENT_SERVER_RPC_RUN_STREAM_H_
#define SOLVENT_SERVER_RPC_RUN_STREAM_H_

#include "server/async/task.h"
#include "server/rpc/backend.h"
#include "server/rpc/transport/stream_call.h"

namespace solvent::server {

// A job whose arrays come and go in chunks.
Task<> ServeRunStream(const Backend& backend, StreamCall& call);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_RUN_STREAM_H_
