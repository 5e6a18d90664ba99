#ifndef SOLVENT_SERVER_RPC_DESCRIBE_H_
#define SOLVENT_SERVER_RPC_DESCRIBE_H_

#include "server/rpc/backend.h"
#include "solvent/v1/service.pb.h"

namespace solvent::server {

v1::DescribeResponse Describe(const Backend& backend);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_DESCRIBE_H_
