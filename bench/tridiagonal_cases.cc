#include "bench/kernel_cases.h"

namespace solvent::bench {

KernelCase FindTridiagonalCase(const std::string&) { return nullptr; }

}  // namespace solvent::bench
