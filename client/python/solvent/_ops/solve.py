"""Linear solves: their shapes and dtype, and what their statuses mean to a caller."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from solvent._arrays import FLOAT32, FLOAT64, UINT8, Dtype, Shape
from solvent._errors import InvalidArgument, LinAlgError, NearSingularWarning
from solvent._job.graph import Deferred, Output, Step
from solvent._ops.arguments import AnyArray, Argument
from solvent._report import Report
from solvent.v1 import operations_pb2 as ops
from solvent.v1 import solvers_pb2

_Array = TypeVar("_Array")

_SOLVE = ops.Step(solve=solvers_pb2.SolveOptions())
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
class SolveResult(Generic[_Array]):
    """What `solve_ex` returns. Unpacks as `x, status`.

    Attributes:
        x: The solutions; all NaN for a system that failed.
        status: The `Status` of every system, as uint8 in the batch's shape.
        report: Where it ran and how long it took; None while it is deferred.
    """

    x: _Array
    status: _Array
    report: Report | None = None

    def __iter__(self) -> Iterator[_Array]:
        return iter((self.x, self.status))


def solve(a: AnyArray, b: AnyArray) -> Deferred:
    step = _solve_step(Argument("a", a), Argument("b", b))
    step.checks = {1: check_statuses}
    return Deferred(step, 0)


def solve_ex(a: AnyArray, b: AnyArray) -> SolveResult[Deferred]:
    step = _solve_step(Argument("a", a), Argument("b", b))
    return SolveResult(Deferred(step, 0), Deferred(step, 1))


def check_statuses(status: NDArray[np.uint8]) -> Warning | None:
    worst = status.max(initial=Status.OK)
    if worst > Status.NEAR_SINGULAR:
        raise LinAlgError(
            f"cannot solve {_name_systems(status, status > Status.NEAR_SINGULAR)}; "
            "solve_ex returns statuses instead of raising",
            status=status,
        )
    if worst == Status.NEAR_SINGULAR:
        doubtful = _name_systems(status, status == Status.NEAR_SINGULAR)
        return NearSingularWarning(f"x may be inaccurate for {doubtful}")
    return None


def _solve_step(a: Argument, b: Argument) -> Step:
    dtype = np.promote_types(_working_dtype(a), _working_dtype(b))
    b_rank = 1 if len(b.shape) == 1 else 2
    batch = _batch_shape(a.shape, b.shape, b_rank)
    return Step(
        _SOLVE,
        inputs=(a.operand(dtype), b.operand(dtype)),
        outputs=(Output(batch + b.shape[-b_rank:], dtype, dtype), Output(batch, UINT8, UINT8)),
        batch=batch,
        core_ranks=(2, b_rank),
    )


def _working_dtype(array: Argument) -> Dtype:
    """As in numpy.linalg: even the narrowest integers count as float64."""
    if array.dtype.type is np.float16:
        raise InvalidArgument(
            f"{array.name} is float16, which cannot be solved in; convert it to float32",
            reason="BAD_DTYPE",
        )
    return FLOAT32 if array.dtype.type is np.float32 else FLOAT64


def _batch_shape(a: Shape, b: Shape, b_rank: int) -> Shape:
    if len(a) < 2 or a[-1] != a[-2]:
        raise InvalidArgument(
            f"a has shape {list(a)}; expected square matrices, [..., n, n]", reason="BAD_SHAPE"
        )
    if not b or b[-b_rank] != a[-1]:
        raise InvalidArgument(
            f"b has shape {list(b)}; expected [{a[-1]}] or [..., {a[-1]}, k], since a has shape "
            f"{list(a)}",
            reason="BAD_SHAPE",
        )
    if len(b) <= 2 or a[:-2] == b[:-2]:
        return a[:-2]
    try:
        return np.broadcast_shapes(a[:-2], b[:-2])
    except ValueError:
        raise InvalidArgument(
            f"b has shape {list(b)}; expected leading axes that broadcast with {list(a[:-2])}, "
            f"since a has shape {list(a)}",
            reason="BAD_SHAPE",
        ) from None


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
