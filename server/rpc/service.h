#ifndef SOLVENT_SERVER_RPC_SERVICE_H_
#define SOLVENT_SERVER_RPC_SERVICE_H_

#include "solvent/v1/service.grpc.pb.h"

namespace solvent::server {

// First<Second<...<Base>>>, which is how gRPC's generated code is told the kind
// of each method.
template <typename Base, template <typename> class... Methods>
struct WithMethods : Base {};
template <typename Base, template <typename> class First,
          template <typename> class... Rest>
struct WithMethods<Base, First, Rest...> : First<WithMethods<Base, Rest...>> {};

// The unary methods are asynchronous. The streaming ones are left to the
// generic service, where their messages stay unparsed.
using Service = WithMethods<v1::ComputeService::Service,
                            v1::ComputeService::WithAsyncMethod_Solve,
                            v1::ComputeService::WithAsyncMethod_Reduce,
                            v1::ComputeService::WithAsyncMethod_Run,
                            v1::ComputeService::WithAsyncMethod_CreateArray,
                            v1::ComputeService::WithAsyncMethod_SealArray,
                            v1::ComputeService::WithAsyncMethod_RenewArrays,
                            v1::ComputeService::WithAsyncMethod_ReleaseArrays,
                            v1::ComputeService::WithAsyncMethod_Describe,
                            v1::ComputeService::WithGenericMethod_RunStream,
                            v1::ComputeService::WithGenericMethod_WriteArray,
                            v1::ComputeService::WithGenericMethod_ReadArray>;

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_SERVICE_H_
