#ifndef SOLVENT_SERVER_DEVICE_CUDA_THREAD_CONTEXT_H_
#define SOLVENT_SERVER_DEVICE_CUDA_THREAD_CONTEXT_H_

#include <functional>
#include <memory>

#include <absl/status/statusor.h>
#include <cuda.h>

namespace solvent::server {

// A CUDA context of the calling thread's own. Destroy it on the same thread.
using ThreadContext = std::unique_ptr<CUctx_st, std::function<void(CUcontext)>>;

// Creates a context and makes it current. Never call cudaSetDevice on the
// thread afterwards: that would rebind it to the GPU's shared primary context.
absl::StatusOr<ThreadContext> CreateThreadContext(int ordinal);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_CUDA_THREAD_CONTEXT_H_
