"""The dtype that an array has once it is resident."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from solvent._arrays import DTYPE_CODES, FLOAT32, FLOAT64, INT64, UINT8, Dtype, as_real_array
from solvent._errors import InvalidArgument
from solvent._job.graph import Deferred, Local
from solvent._remote import RemoteArray


def upload_source(x: ArrayLike, dtype: DTypeLike | None) -> Local:
    if isinstance(x, RemoteArray | Deferred):
        raise InvalidArgument(
            f"x is {x!r}; expected a local array. A RemoteArray's to() copies it, and a chain's "
            "run(keep=...) keeps a result",
            reason="BAD_OPTION",
        )
    array = as_real_array("x", x)
    stored = _widened(array.dtype) if dtype is None else _requested(dtype)
    if stored.kind != "f" and not np.can_cast(array.dtype, stored):
        raise InvalidArgument(
            f"x is {array.dtype}, which {stored} cannot hold in general; convert it first, or "
            "pass dtype=float",
            reason="BAD_DTYPE",
        )
    return Local(array, stored)


def _widened(dtype: Dtype) -> Dtype:
    if dtype.kind == "f":
        return FLOAT64 if dtype.itemsize == 8 else FLOAT32
    return UINT8 if np.can_cast(dtype, UINT8) else INT64


def _requested(dtype: DTypeLike) -> Dtype:
    try:
        requested = np.dtype(dtype).newbyteorder("<")
    except TypeError:
        requested = None
    if requested is None or requested not in DTYPE_CODES:
        raise InvalidArgument(
            f"dtype is {dtype!r}; expected one of {', '.join(map(str, DTYPE_CODES))}",
            reason="BAD_DTYPE",
        )
    return requested
