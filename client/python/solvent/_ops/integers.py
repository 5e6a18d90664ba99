"""Integers are reduced as float64. These checks refuse those that it would round."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvent._arrays import blocks
from solvent._errors import InvalidArgument

# float64 holds every integer of smaller magnitude.
_EXACT_LIMIT = 2**53
_BLOCK_ELEMENTS = 1 << 17


def require_exact(x: NDArray[Any], summed_axes: tuple[int, ...] | None) -> None:
    """Checks the elements and, if they are to be summed, the sums. Copies only small blocks."""
    if x.size == 0:
        return
    terms = math.prod(x.shape[axis] for axis in summed_axes or ())
    if terms << 8 * x.itemsize <= _EXACT_LIMIT:
        return
    greatest = max(-int(x.min()), int(x.max()))
    x = np.atleast_1d(x)
    if greatest > _EXACT_LIMIT:
        for index in _small_blocks(x):
            _require_exact_elements(x[index])
    if summed_axes is not None and terms * greatest >= _EXACT_LIMIT:
        _require_exact_sums(x, summed_axes)


def _small_blocks(x: NDArray[Any]) -> Iterator[tuple[slice, ...]]:
    for start in range(0, x.size, _BLOCK_ELEMENTS):
        yield from blocks(x.shape, start, min(start + _BLOCK_ELEMENTS, x.size))


def _require_exact_elements(integers: NDArray[Any]) -> None:
    floats = integers.astype(np.float64)
    # The greatest integers round up to a float that cannot be cast back.
    past_range = float(np.iinfo(integers.dtype).max + 1)
    restored = np.where(floats < past_range, floats, 0).astype(integers.dtype)
    inexact = restored != integers
    if inexact.any():
        raise InvalidArgument(
            f"x holds {integers[inexact][0]}, which float64 cannot represent, and integers are "
            "reduced as float64; pass x.astype(float) to accept the rounding",
            reason="BAD_DTYPE",
        )


def _require_exact_sums(x: NDArray[Any], axes: tuple[int, ...]) -> None:
    # The sum of the magnitudes bounds every partial sum, in whatever order the server adds.
    bounds = np.zeros([1 if axis in axes else length for axis, length in enumerate(x.shape)])
    for index in _small_blocks(x):
        target = tuple(slice(None) if axis in axes else span for axis, span in enumerate(index))
        bounds[target] += np.abs(x[index].astype(np.float64)).sum(axes, keepdims=True)
    if bounds.max() >= _EXACT_LIMIT:
        raise InvalidArgument(
            "the magnitudes in x add up to 2**53 or more, so their sum may not be exact in "
            "float64, in which integers are reduced; pass x.astype(float) to accept the rounding",
            reason="BAD_DTYPE",
        )
