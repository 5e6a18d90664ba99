"""The k greatest or least elements along an axis."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np

from solvent._arrays import INT64, working_dtype
from solvent._errors import InvalidArgument
from solvent._job.graph import Deferred, Output, Step
from solvent._ops.arguments import AnyArray, Argument, as_integer, normalize_axis
from solvent.v1 import operations_pb2 as ops
from solvent.v1 import reductions_pb2


def topk(
    array: AnyArray, k: SupportsIndex, axis: SupportsIndex, largest: bool
) -> tuple[Deferred, Deferred]:
    x = Argument("x", array)
    if x.dtype.kind == "c":
        raise InvalidArgument(
            f"x is {x.dtype.name}; expected real numbers, which have an order", reason="BAD_DTYPE"
        )
    axis, k = normalize_axis(as_integer("axis", axis), x), as_integer("k", k)
    if not 0 <= k <= x.shape[axis]:
        raise InvalidArgument(
            f"k is {k}; expected 0 to {x.shape[axis]}, the length of x along axis {axis}",
            reason="BAD_OPTION",
        )
    dtype = working_dtype(x.dtype)
    shape = (*x.shape[:axis], k, *x.shape[axis + 1 :])
    step = Step(
        ops.Step(topk=reductions_pb2.TopkOptions(k=k, axis=axis, smallest=not largest)),
        inputs=(x.operand(dtype),),
        outputs=(
            Output(shape, dtype, x.dtype.newbyteorder("=")),
            Output(shape, INT64, np.dtype(np.intp)),
        ),
        batch=x.shape[:axis],
        core_ranks=(len(x.shape) - axis,),
    )
    return Deferred(step, 0), Deferred(step, 1)
