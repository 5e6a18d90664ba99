"""A job of one step as independent pieces, by the members of its ragged batch."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solvent._arrays import Dtype, Shape
from solvent._job.graph import Deferred, Local, Packed, Packing
from solvent._job.job import Job
from solvent._job.pieces import Part, Pieces
from solvent._tuning import Sizes

# Where a member starts, along each kind of first axis.
_Boundary: TypeAlias = Mapping[Packed, int]

# Offsets are read this many at a time, since there may be as many as there are values.
_BLOCK_MEMBERS = 1 << 18


def ragged_pieces(job: Job, packing: Packing, sizes: Sizes, lanes: int) -> Pieces | None:
    """None if the job is to go whole. So it does with bad offsets, for the server to name."""
    (step,) = job.steps
    local = [(name, x) for name, x in job.inputs.items() if isinstance(x, Local)]
    if len(local) < len(step.inputs):  # One is resident, or has two roles.
        return None
    inputs = dict(zip(packing.inputs, local, strict=True))
    outputs = {job.name(Deferred(step, i)): kind for i, kind in enumerate(packing.outputs)}
    offsets = inputs[Packed.OFFSETS][1].array

    weights = dict.fromkeys(Packed, 0)
    for kind, (_, x) in inputs.items():
        weights[kind] += _entry_bytes(x.shape, x.dtype)
    for kind, output in zip(packing.outputs, step.outputs, strict=True):
        weights[kind] += _entry_bytes(output.shape, output.dtype)
    lengths = {kind: x.shape[0] for kind, (_, x) in inputs.items()}
    total = job.sent_bytes() + job.returned_bytes()

    boundaries = _boundaries(offsets, lengths, weights, sizes.piece_goal(total, lanes))
    if len(boundaries) < 3:
        return None
    piece_sizes = [
        sum(weight * (stop[kind] - start[kind]) for kind, weight in weights.items())
        for start, stop in itertools.pairwise(boundaries)
    ]
    # A piece has one connection, while the inputs of a whole job are striped over them all.
    if max(piece_sizes) > 0.75 * total and total <= sizes.largest_piece:
        return None

    def part(start: _Boundary, stop: _Boundary) -> Part:
        sent = {}
        for kind, (name, x) in inputs.items():
            if kind is Packed.OFFSETS:
                array = x.array[start[kind] : stop[kind] + 1].astype(np.int64) - start[Packed.ROWS]
            else:
                array = x.array[start[kind] : stop[kind]]
            sent[name] = Local(array, x.dtype)
        return Part(sent, {name: (slice(start[k], stop[k]),) for name, k in outputs.items()})

    parts = itertools.starmap(part, itertools.pairwise(boundaries))
    return Pieces(parts, len(piece_sizes), max(piece_sizes), job.sent_bytes())


def _entry_bytes(shape: Shape, dtype: Dtype) -> int:
    return math.prod(shape[1:]) * dtype.itemsize


def _boundaries(
    offsets: NDArray[Any],
    lengths: Mapping[Packed, int],
    weights: Mapping[Packed, int],
    goal_bytes: int,
) -> list[_Boundary]:
    """Those of pieces of about `goal_bytes`, with both ends; or none, if the offsets are bad."""
    members, first, last = len(offsets) - 1, int(offsets[0]), int(offsets[-1])
    rows, elements = lengths[Packed.ROWS], lengths.get(Packed.MATRIX)
    # Segments may leave out values at either end. Systems may not.
    if first < 0 or last > rows or (elements is not None and (first, last) != (0, rows)):
        return []

    boundaries: list[_Boundary] = [{**dict.fromkeys(Packed, 0), Packed.ROWS: first}]
    for start in range(0, members, _BLOCK_MEMBERS):
        block = offsets[start : start + _BLOCK_MEMBERS + 1].astype(np.int64)
        if (block[1:] < block[:-1]).any() or block[-1] > rows:
            return []
        counts = np.arange(start, start + len(block))
        squares = np.zeros_like(block)
        if elements is not None:
            orders = np.diff(block)
            if int(orders.max()) ** 2 > elements:  # Before the squares can overflow.
                return []
            np.cumsum(orders**2, out=squares[1:])
            squares += boundaries[-1][Packed.MATRIX]
        positions = {
            Packed.ONE: counts,
            Packed.OFFSETS: counts,
            Packed.ROWS: block,
            Packed.MATRIX: squares,
        }
        if elements is not None and squares[-1] > elements:
            return []

        ends = np.sum([weights[kind] * along for kind, along in positions.items()], axis=0)
        count = -(-(ends[-1] - ends[0]) // goal_bytes)
        goals = ends[0] + (ends[-1] - ends[0]) // count * np.arange(1, count)
        for index in np.unique([*np.searchsorted(ends, goals), len(block) - 1]):
            boundaries.append({kind: int(along[index]) for kind, along in positions.items()})
    return boundaries if elements in (None, boundaries[-1][Packed.MATRIX]) else []
