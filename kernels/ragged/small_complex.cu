#include "kernels/ragged/small.cuh"

namespace solvent::kernels {

template absl::Status EnqueueSmallMembers(const CudaContext&,
                                          const Members<Complex<float>>&,
                                          const SortedMembers&, int64_t);
template absl::Status EnqueueSmallMembers(const CudaContext&,
                                          const Members<Complex<double>>&,
                                          const SortedMembers&, int64_t);

}  // namespace solvent::kernels
