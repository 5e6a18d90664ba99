#ifndef SOLVENT_SERVER_RPC_BACKEND_H_
#define SOLVENT_SERVER_RPC_BACKEND_H_

#include <cstdint>
#include <string>

#include "server/metrics/job_metrics.h"
#include "server/runtime/runtime.h"
#include "server/scheduler/scheduler.h"

namespace solvent::server {

// What the RPCs are answered from. It outlives every call.
struct Backend {
  Runtime& runtime;
  JobMetrics& metrics;
  std::string replica_id;
  int64_t max_message_bytes = 0;
  QueueLimits queue_limits;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_BACKEND_H_
