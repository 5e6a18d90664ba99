// One end of a peer's stream of bytes, used from one thread.

#ifndef SOLVENT_BENCH_BYTE_STREAM_H_
#define SOLVENT_BENCH_BYTE_STREAM_H_

#include <algorithm>
#include <cstddef>
#include <span>

#include <grpcpp/completion_queue.h>
#include <grpcpp/support/byte_buffer.h>

#include "bench/peer_servers.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::bench {

// Waits for the only operation on `queue`, and returns whether it succeeded.
inline bool Await(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  return queue.Next(&tag, &ok) && ok;
}

// `Stream` is either side's generic stream, and `queue` serves it alone.
template <typename Stream>
class ByteStream {
 public:
  ByteStream(Stream& stream, grpc::CompletionQueue& queue, bool raw)
      : stream_(stream), queue_(queue), raw_(raw) {}

  // `bytes` must outlive the call. Stops early if the stream breaks.
  void Write(std::span<const std::byte> bytes) {
    for (size_t sent = 0; sent < bytes.size(); sent += kStreamMessageBytes) {
      const size_t size = std::min(bytes.size() - sent, kStreamMessageBytes);
      stream_.Write(Encode(bytes.subspan(sent, size)), this);
      if (!Await(queue_)) return;
    }
  }

  // Returns how many bytes came.
  size_t ReadToEnd() {
    size_t received = 0;
    while (true) {
      grpc::ByteBuffer buffer;
      stream_.Read(&buffer, this);
      if (!Await(queue_)) return received;
      if (raw_) {
        received += buffer.Length();
      } else if (Codec::Deserialize(&buffer, &message_).ok()) {
        received += message_.data().size();
      }
    }
  }

 private:
  using Codec = grpc::SerializationTraits<v1::RunStreamRequest>;

  grpc::ByteBuffer Encode(std::span<const std::byte> bytes) {
    if (raw_) {
      const grpc::Slice slice(bytes.data(), bytes.size(),
                              grpc::Slice::STATIC_SLICE);
      return {&slice, 1};
    }
    message_.mutable_data()->assign(reinterpret_cast<const char*>(bytes.data()),
                                    bytes.size());
    grpc::ByteBuffer buffer;
    bool owned = false;
    Codec::Serialize(message_, &buffer, &owned);
    return buffer;
  }

  Stream& stream_;
  grpc::CompletionQueue& queue_;
  bool raw_;
  v1::RunStreamRequest
      message_;  // Reused, so that its bytes are not allocated again.
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_BYTE_STREAM_H_
