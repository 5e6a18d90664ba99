"""Linear solves: the dtype that they run in, and what their statuses mean to a caller."""

from __future__ import annotations

import enum
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solvent._arrays import as_real_array, decode, encode
from solvent._connection import Connection
from solvent._errors import InvalidArgument, LinAlgError, NearSingularWarning
from solvent.v1 import service_pb2

_MOST_SYSTEMS_NAMED = 5


class Status(enum.IntEnum):
    """How one system of a batch fared. Past NEAR_SINGULAR, its x is NaN."""

    OK = 0
    NEAR_SINGULAR = 1
    SINGULAR = 2
    NOT_POSITIVE_DEFINITE = 3
    RANK_DEFICIENT = 4
    NON_FINITE = 5


# Not a named tuple, so that it can gain attributes and still unpack into two.
@dataclass(frozen=True, eq=False)
class SolveResult:
    """What `solve_ex` returns. Unpacks as `x, status`.

    Attributes:
        x: The solutions; all NaN for a system that failed.
        status: The `Status` of every system, as uint8 in the batch's shape.
    """

    x: NDArray[Any]
    status: NDArray[np.uint8]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.x, self.status))


def solve(connection: Connection, a: ArrayLike, b: ArrayLike) -> SolveResult:
    a, b = as_real_array("a", a), as_real_array("b", b)
    dtype = np.promote_types(_working_type("a", a), _working_type("b", b))
    connection.require_room((a.size + b.size) * dtype.itemsize)

    request = service_pb2.SolveRequest()
    encode(a, dtype, into=request.a)
    encode(b, dtype, into=request.b)
    response = connection.solve(request)
    return SolveResult(decode(response.x), decode(response.status))


def raise_or_warn(status: NDArray[np.uint8]) -> None:
    """Reports the systems that are not OK to the caller of the public method that calls this."""
    failed = status > Status.NEAR_SINGULAR
    if failed.any():
        raise LinAlgError(
            f"cannot solve {_name_systems(status, failed)}; "
            "solve_ex returns statuses instead of raising",
            status=status,
        )
    doubtful = status == Status.NEAR_SINGULAR
    if doubtful.any():
        warnings.warn(
            f"x may be inaccurate for {_name_systems(status, doubtful)}",
            NearSingularWarning,
            stacklevel=3,
        )


def _working_type(name: str, array: NDArray[Any]) -> type[np.floating[Any]]:
    """As in numpy.linalg: even the narrowest integers count as float64."""
    if array.dtype.type is np.float16:
        raise InvalidArgument(
            f"{name} is float16, which cannot be solved in; convert it to float32",
            reason="BAD_DTYPE",
        )
    return np.float32 if array.dtype.type is np.float32 else np.float64


def _name_systems(status: NDArray[np.uint8], chosen: NDArray[np.bool_]) -> str:
    if status.ndim == 0:
        return f"the system: it is {Status(int(status)).name}"
    indices = np.argwhere(chosen)
    names = [
        f"{index.tolist()} is {Status(int(status[tuple(index)])).name}"
        for index in indices[:_MOST_SYSTEMS_NAMED]
    ]
    if len(indices) > len(names):
        names.append(f"and {len(indices) - len(names)} more")
    return f"{len(indices)} of {status.size} systems: {', '.join(names)}"
