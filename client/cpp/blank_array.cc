#include "client/cpp/blank_array.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "client/cpp/shapes.h"

namespace solvent::internal {
namespace {

void* Allocate(int64_t bytes) {
  constexpr int64_t kHugePage = 2 << 20;
  if (bytes < 2 * kHugePage) return std::malloc(std::max<int64_t>(bytes, 1));
  // Faulting in small pages takes longer than receiving their bytes.
  const int64_t rounded = DivideUp(bytes, kHugePage) * kHugePage;
  void* memory = std::aligned_alloc(kHugePage, rounded);
  if (memory != nullptr) madvise(memory, rounded, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

absl::StatusOr<BlankArray> AllocateArray(const ArraySpec& spec) {
  const int64_t size = BytesOf(spec);
  void* memory = size < kAbsurdBytes ? Allocate(size) : nullptr;
  if (memory == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("this process has no memory for a result of shape [",
                     absl::StrJoin(spec.shape, ", "), "]"));
  }
  const std::span bytes(static_cast<std::byte*>(memory), size);
  return BlankArray{Array(ArrayView(spec.dtype, bytes, spec.shape),
                          std::shared_ptr<void>(memory, std::free)),
                    bytes};
}

}  // namespace solvent::internal
