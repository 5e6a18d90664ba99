#ifndef SOLVENT_SERVER_RPC_TRANSPORT_HANG_UP_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_HANG_UP_H_

namespace solvent::server {

// Breaks every connection that this process has accepted on `port`. Left to
// itself, gRPC would wait for ever on a write to a frozen client, and would
// send idle clients an error that their libraries print.
void HangUp(int port);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_HANG_UP_H_
