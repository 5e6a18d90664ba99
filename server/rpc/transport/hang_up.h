#ifndef SOLVENT_SERVER_RPC_TRANSPORT_HANG_UP_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_HANG_UP_H_

namespace solvent::server {

// Breaks every connection that this process has accepted on `port`. gRPC waits
// for a write in flight before it closes one, and a client that is frozen never
// lets that write end.
void HangUp(int port);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_HANG_UP_H_
