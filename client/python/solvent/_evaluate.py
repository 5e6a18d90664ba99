"""From deferred results to their values.

An operation returns `Deferred`s: one, a tuple or list of them, or a dataclass such as
`SolveResult`. The caller gets the same structure, with values in their places.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from solvent._call import Call
from solvent._errors import InvalidArgument
from solvent._job.calls import job_call
from solvent._job.graph import Deferred
from solvent._job.job import Job, Results
from solvent._options import Settings
from solvent._remote import RemoteArray
from solvent._report import Report
from solvent._rpc.leases import Lease
from solvent._rpc.session import Session


def evaluate_eagerly(session: Session, settings: Settings, result: object) -> Call[Any]:
    """One operation's result: resident if any of its inputs is."""
    leaves = _leaves(result)
    resident = False
    for operand in leaves[0]._step.inputs:
        if isinstance(operand, Deferred):
            raise InvalidArgument(
                f"{operand!r} has no value yet; pass it to its chain's calls, not the client's",
                reason="BAD_OPTION",
            )
        resident = resident or isinstance(operand, Lease)
    if resident:
        return evaluate(session, settings, (), (result,))
    job = Job(leaves, ())
    return job_call(session, settings, job, lambda results: _fetched(result, job, results))


def evaluate(
    session: Session, settings: Settings, fetch: tuple[object, ...], keep: tuple[object, ...]
) -> Call[Any]:
    """`fetch` as NumPy values and then `keep` as RemoteArrays; a tuple unless there is one."""
    kept = _leaves(keep)
    for value in kept:
        if value.dtype != value._output.dtype:
            raise InvalidArgument(
                f"{value!r} cannot stay resident: the server computes it as "
                f"{value._output.dtype} and cannot convert it; convert its input instead",
                reason="BAD_DTYPE",
            )
    job = Job(_leaves(fetch), kept)

    def present(results: Results) -> Any:
        arrays = {name: RemoteArray(session, lease) for name, lease in results.kept.items()}
        values = _fetched(fetch, job, results)
        values += _fill(keep, lambda value: arrays[job.name(value)], results.report)
        return values[0] if len(values) == 1 else values

    return job_call(session, settings, job, present)


def _fetched(structure: object, job: Job, results: Results) -> Any:
    def value_of(value: Deferred) -> Any:
        array = results.arrays[job.name(value)]
        return array[()] if value._output.scalar else array

    return _fill(structure, value_of, results.report)


def _leaves(structure: object) -> list[Deferred]:
    if isinstance(structure, Deferred):
        return [structure]
    leaves: list[Deferred] = []
    _fill(structure, leaves.append, None)
    return leaves


def _fill(structure: object, value_of: Callable[[Deferred], Any], report: Report | None) -> Any:
    if isinstance(structure, Deferred):
        return value_of(structure)
    if isinstance(structure, tuple | list):
        values = [_fill(part, value_of, report) for part in structure]
        return values if isinstance(structure, list) else tuple(values)
    if dataclasses.is_dataclass(structure) and not isinstance(structure, type):
        fields = {
            name: None if part is None else _fill(part, value_of, report)
            for name, part in vars(structure).items()
        }
        return type(structure)(**fields | {"report": report})
    raise InvalidArgument(
        f"expected what one of a chain's calls returned, not a {type(structure).__name__}",
        reason="BAD_OPTION",
    )
