// The peers' servers: gRPC with its stock settings, and no work behind it.

#ifndef SOLVENT_BENCH_PEER_SERVERS_H_
#define SOLVENT_BENCH_PEER_SERVERS_H_

#include <cstddef>
#include <string>

namespace solvent::bench {

// What a server prints to standard error, before its address, once it is ready.
inline constexpr char kReadyPrefix[] = "serving gRPC on ";

// Makes solvent_bench one of the servers named below.
inline constexpr char kServeFlag[] = "--serve";

// These answer each Solve with a fixed reply of the right size, on the thread
// that read it. The first two have one thread. An ordinary server sleeps
// between calls; solventd polls while calls keep coming, and saves a wake-up.
inline constexpr char kSleepingPeer[] = "sleeping";
inline constexpr char kPollingPeer[] = "polling";
// A thread and a completion queue for each connection, as far as cores allow.
inline constexpr char kThreadedPeer[] = "threaded";

// These read a stream to its end, on a thread of its own, and then send back
// the count of bytes that its metadata asks for. The first moves bytes in
// RunStream's messages, as generated stubs do. With the second a message is the
// bytes alone, and nothing but the kernel copies them.
inline constexpr char kProtobufStreamPeer[] = "protobuf-streams";
inline constexpr char kRawStreamPeer[] = "raw-streams";
inline constexpr char kReplyBytesKey[] = "reply-bytes";
inline constexpr char kReceivedBytesKey[] = "received-bytes";  // A trailer.
inline constexpr size_t kStreamMessageBytes = 1 << 20;

inline constexpr int kConnections = 8;
inline constexpr int kCallsInFlight = 32;  // On each connection.

// Runs until the process is ended. Returns only if it cannot serve.
void ServePeer(const std::string& name);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_PEER_SERVERS_H_
