// Keeps a portable loop rolled on a GPU. There are many reducers, and unrolling
// their rare or short loops would multiply the time to compile them.

#ifndef SOLVENT_KERNELS_REDUCE_UNROLL_H_
#define SOLVENT_KERNELS_REDUCE_UNROLL_H_

#ifdef __CUDA_ARCH__
#define SOLVENT_NO_UNROLL _Pragma("unroll 1")
#else
#define SOLVENT_NO_UNROLL
#endif

#endif  // SOLVENT_KERNELS_REDUCE_UNROLL_H_
