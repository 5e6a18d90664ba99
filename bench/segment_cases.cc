#include "bench/kernel_cases.h"

namespace solvent::bench {

KernelCase FindSegmentCase(const std::string&) { return nullptr; }

}  // namespace solvent::bench
