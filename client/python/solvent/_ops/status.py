"""What the statuses of a solver's systems mean to a caller."""

from __future__ import annotations

import enum
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from solvent._errors import LinAlgError, NearSingularWarning
from solvent._job.graph import Deferred, Step
from solvent._report import Report

_Array = TypeVar("_Array")

_MOST_SYSTEMS_NAMED = 5


class Status(enum.IntEnum):
    """How one system of a batch fared. Past NEAR_SINGULAR, its x is NaN."""

    OK = 0
    NEAR_SINGULAR = 1
    SINGULAR = 2
    NOT_POSITIVE_DEFINITE = 3
    RANK_DEFICIENT = 4
    NON_FINITE = 5


# Not a named tuple, so that it can have more attributes and still unpack into two.
@dataclass(frozen=True, eq=False)
class SolveResult(Generic[_Array]):
    """What the `_ex` form of a solver returns. Unpacks as `x, status`.

    Attributes:
        x: The solutions; all NaN for a system that failed.
        status: The `Status` of every system, as uint8 in the batch's shape.
        backward_error: With `diagnose`, each system's |b - a x| / (|a| |x| + |b|) in the infinity
            norm, for its worst right-hand side; NaN wherever x is. Otherwise None.
        rcond: With `diagnose`, an estimate of 1 over the condition number of each equilibrated
            matrix: 0 if it is singular, and NaN if it failed for another reason. Otherwise None.
        report: Where it ran and how long it took; None while it is deferred.
    """

    x: _Array
    status: _Array
    backward_error: _Array | None = None
    rcond: _Array | None = None
    report: Report | None = None

    def __iter__(self) -> Iterator[_Array]:
        return iter((self.x, self.status))


def solution(step: Step, method: str) -> Deferred:
    """A solver's x. Its statuses raise or warn, on behalf of `method`."""
    step.checks = {1: functools.partial(check_statuses, method)}
    return Deferred(step, 0)


def solve_result(step: Step) -> SolveResult[Deferred]:
    """All that a solver makes."""
    x, status = Deferred(step, 0), Deferred(step, 1)
    if len(step.outputs) == 2:
        return SolveResult(x, status)
    return SolveResult(x, status, backward_error=Deferred(step, 2), rcond=Deferred(step, 3))


def check_statuses(method: str, status: NDArray[np.uint8]) -> Warning | None:
    worst = status.max(initial=Status.OK)
    if worst > Status.NEAR_SINGULAR:
        failed = _name_systems(status, status > Status.NEAR_SINGULAR)
        raise LinAlgError(
            f"cannot {'factor' if method == 'factor' else 'solve'} {failed}; "
            f"{method}_ex returns statuses instead of raising",
            status=status,
        )
    if worst == Status.NEAR_SINGULAR:
        doubtful = _name_systems(status, status == Status.NEAR_SINGULAR)
        return NearSingularWarning(f"x may be inaccurate for {doubtful}")
    return None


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
