"""From deferred results to their values.

An operation returns `Deferred`s: one, a tuple or list of them, or a dataclass such as
`SolveResult`. The caller gets the same structure, with values in their places.
"""

from __future__ import annotations

import abc
import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from solvent._call import Call
from solvent._errors import InvalidArgument
from solvent._job.calls import job_call
from solvent._job.graph import Deferred, Local, Operand
from solvent._job.job import Job, Results
from solvent._options import Settings
from solvent._remote import RemoteArray
from solvent._report import Report
from solvent._rpc.session import Session


class Bundle(abc.ABC):
    """Deferred arrays that are of use only on the server. They are kept together, as one object.

    Attributes:
        status: One of them, which comes back as well.
    """

    status: Deferred
    _parts: Sequence[Deferred]

    @abc.abstractmethod
    def _made(self, kept: Sequence[RemoteArray], status: NDArray[Any], report: Report) -> object:
        """What the caller gets."""


def evaluate_eagerly(session: Session, settings: Settings, result: object) -> Call[Any]:
    """One operation's result: resident if any of its arguments is."""
    leaves = _leaves(result)
    step = leaves[0]._step
    resident = False
    for position, operand in enumerate(step.inputs):
        if not isinstance(operand, Local):
            _require_value(operand)
            resident = resident or position >= step.private_inputs
    if resident or isinstance(result, Bundle):
        return evaluate(session, settings, (), (result,))
    job = Job(leaves, ())
    return job_call(session, settings, job, lambda results: _fetched(result, job, results))


def evaluate(
    session: Session, settings: Settings, fetch: tuple[object, ...], keep: tuple[object, ...]
) -> Call[Any]:
    """`fetch` as NumPy values and then `keep` as RemoteArrays; a tuple unless there is one."""
    fetched: list[Deferred] = []
    kept: list[Deferred] = []

    def keep_bundle(bundle: Bundle) -> None:
        kept.extend(bundle._parts)
        fetched.append(bundle.status)

    _fill(fetch, fetched.append, _refuse_to_fetch, None)
    _fill(keep, kept.append, keep_bundle, None)
    job = Job(fetched, kept)

    def present(results: Results) -> Any:
        arrays = {
            value: RemoteArray(session, results.kept[job.name(value)], value.dtype)
            for value in kept
        }

        def made(bundle: Bundle) -> object:
            status = results.arrays[job.name(bundle.status)]
            return bundle._made([arrays[part] for part in bundle._parts], status, results.report)

        values = _fetched(fetch, job, results)
        values += _fill(keep, arrays.__getitem__, made, results.report)
        return values[0] if len(values) == 1 else values

    return job_call(session, settings, job, present)


def _require_value(operand: Operand) -> None:
    if isinstance(operand, Deferred) and operand._step.is_conversion:
        (operand,) = operand._step.inputs
    if isinstance(operand, Deferred):
        raise InvalidArgument(
            f"{operand!r} has no value yet; pass it to its chain's calls, not the client's",
            reason="BAD_OPTION",
        )


def _refuse_to_fetch(bundle: Bundle) -> None:
    raise InvalidArgument(
        f"{bundle!r} cannot leave the server; pass it as run(keep=...)", reason="BAD_OPTION"
    )


def _fetched(structure: object, job: Job, results: Results) -> Any:
    def value_of(value: Deferred) -> Any:
        array, output = results.arrays[job.name(value)], value._output
        if output.split_at is not None:
            bounds = itertools.pairwise(output.split_at.tolist())
            return [array[start:stop] for start, stop in bounds]
        return array[()] if output.scalar else array

    return _fill(structure, value_of, _refuse_to_fetch, results.report)


def _leaves(structure: object) -> list[Deferred]:
    """The arrays in what one operation returned."""
    if isinstance(structure, Deferred):
        return [structure]
    if isinstance(structure, tuple):
        return list(structure)
    if isinstance(structure, Bundle):
        return list(structure._parts)
    return [part for part in vars(structure).values() if part is not None]


def _fill(
    structure: object,
    value_of: Callable[[Deferred], Any],
    bundle_of: Callable[[Bundle], Any],
    report: Report | None,
) -> Any:
    if isinstance(structure, Deferred):
        return value_of(structure)
    if isinstance(structure, tuple | list):
        values = [_fill(part, value_of, bundle_of, report) for part in structure]
        return values if isinstance(structure, list) else tuple(values)
    if dataclasses.is_dataclass(structure) and not isinstance(structure, type):
        fields = {
            name: None if part is None else _fill(part, value_of, bundle_of, report)
            for name, part in vars(structure).items()
        }
        return type(structure)(**fields | {"report": report})
    if isinstance(structure, Bundle):
        return bundle_of(structure)
    raise InvalidArgument(
        f"expected what one of a chain's calls returned, not a {type(structure).__name__}",
        reason="BAD_OPTION",
    )
