"""The dtype that an array has once it is resident."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from solvent._arrays import DTYPE_CODES, UINT8, Dtype, as_array, working_dtype
from solvent._errors import InvalidArgument
from solvent._job.graph import Deferred, Local
from solvent._remote import RemoteArray

# Integers, real numbers and complex numbers: each kind includes those before it.
_KINDS = {"b": 0, "u": 0, "i": 0, "f": 1, "c": 2}


def upload_source(x: ArrayLike, dtype: DTypeLike | None) -> Local:
    if isinstance(x, RemoteArray | Deferred):
        raise InvalidArgument(
            f"x is {x!r}; expected a local array. A RemoteArray's to() copies it, and a chain's "
            "run(keep=...) keeps a result",
            reason="BAD_OPTION",
        )
    array = as_array("x", x)
    if dtype is None:
        return Local(
            array, UINT8 if np.can_cast(array.dtype, UINT8) else working_dtype(array.dtype)
        )
    stored = _requested(dtype)
    if _KINDS[stored.kind] < _KINDS[array.dtype.kind]:
        raise InvalidArgument(
            f"x is {array.dtype}, which {stored} cannot hold in general; convert it first",
            reason="BAD_DTYPE",
        )
    return Local(array, stored)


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
