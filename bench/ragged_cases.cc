#include "bench/kernel_cases.h"

namespace solvent::bench {

KernelCase FindRaggedCase(const std::string&) { return nullptr; }

}  // namespace solvent::bench
