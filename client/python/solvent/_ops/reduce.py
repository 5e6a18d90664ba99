"""Reductions: NumPy's rules for axes and dtypes, on a server that takes one axis of floats."""

from __future__ import annotations

import functools
import math
import operator
from typing import SupportsIndex, TypeAlias

import numpy as np

from solvent._arrays import FLOAT32, FLOAT64, INT64, Dtype, Shape, is_real_number
from solvent._errors import InvalidArgument
from solvent._job.graph import Deferred, Output, Step
from solvent._ops.arguments import AnyArray, Argument
from solvent._ops.integers import require_exact
from solvent.v1 import operations_pb2 as ops
from solvent.v1 import reductions_pb2

Axis: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None

_EXTREMES = (reductions_pb2.REDUCE_OP_MIN, reductions_pb2.REDUCE_OP_MAX)
_INDICES = (reductions_pb2.REDUCE_OP_ARGMIN, reductions_pb2.REDUCE_OP_ARGMAX)
_NORM_ORDERS: dict[float, reductions_pb2.NormOrder] = {
    1: reductions_pb2.NORM_ORDER_ONE,
    2: reductions_pb2.NORM_ORDER_TWO,
    math.inf: reductions_pb2.NORM_ORDER_INFINITY,
}


def reduce(
    op: reductions_pb2.ReduceOp,
    array: AnyArray,
    axis: Axis,
    keepdims: bool,
    *,
    ddof: float = 0,
    norm: reductions_pb2.NormOrder = reductions_pb2.NORM_ORDER_UNSPECIFIED,
) -> Deferred:
    if not is_real_number(ddof):
        raise InvalidArgument(f"ddof is {ddof!r}; expected a number", reason="BAD_OPTION")
    x = Argument("x", array)
    axes = _normalize_axes(axis, len(x.shape))
    if not axes and x.shape:
        # Reducing over no axes makes each element a set of its own.
        if x.local is None:
            raise InvalidArgument(
                "axis is (); expected an axis, since x is not a local array", reason="BAD_OPTION"
            )
        x, axes, keepdims = Argument("x", x.local[..., np.newaxis]), (len(x.shape),), False

    operation, dtype, result, batch = _plan(
        op, x.shape, x.dtype, axes, bool(keepdims), float(ddof), norm
    )
    step = Step(operation, (x.operand(dtype),), (result,), batch, (len(x.shape) - len(batch),))
    if x.local is not None and x.dtype.kind != "f":
        summed_axes = axes if op == reductions_pb2.REDUCE_OP_SUM else None
        step.verify = functools.partial(require_exact, x.local, summed_axes)
    return Deferred(step, 0)


def norm_order(order: float) -> reductions_pb2.NormOrder:
    if not is_real_number(order) or order not in _NORM_ORDERS:
        raise InvalidArgument(f"ord is {order!r}; expected 1, 2 or inf", reason="BAD_OPTION")
    return _NORM_ORDERS[order]


@functools.lru_cache(maxsize=256)  # Loops of small calls repeat themselves.
def _plan(
    op: reductions_pb2.ReduceOp,
    shape: Shape,
    dtype: Dtype,
    axes: tuple[int, ...],
    keepdims: bool,
    ddof: float,
    norm: reductions_pb2.NormOrder,
) -> tuple[ops.Step, Dtype, Output, Shape]:
    """The operation, the dtype that it runs in, its output and its batch."""
    whole = len(axes) == len(shape)
    options = reductions_pb2.ReduceOptions(
        op=op, axes=() if whole else axes, keepdims=keepdims, ddof=ddof, ord=norm
    )
    working = FLOAT32 if dtype.type in (np.float16, np.float32) else FLOAT64
    result_shape = _result_shape(shape, axes, keepdims)
    computed = INT64 if op in _INDICES else working
    result = Output(result_shape, computed, _result_dtype(op, dtype), scalar=not result_shape)
    # Cutting the axes after the reduced one would change its stride, and so the bits.
    return ops.Step(reduce=options), working, result, () if whole else shape[: axes[0]]


def _normalize_axes(axis: Axis, ndim: int) -> tuple[int, ...]:
    """The axes to reduce, counted from the first: none, one or all of them."""
    if axis is None:
        return tuple(range(ndim))
    if not isinstance(axis, tuple):
        if ndim == 0 and _as_integer(axis) in (0, -1):  # As numpy.sum allows.
            return ()
        axis = (axis,)

    axes = tuple(_normalize_axis(one, ndim) for one in axis)
    if len(set(axes)) < len(axes):
        raise InvalidArgument(f"axis {axis} names an axis twice", reason="BAD_OPTION")
    if 1 < len(axes) < ndim:
        raise InvalidArgument(
            f"axis {axis} names several of x's {ndim} axes; expected one axis or all of them",
            reason="BAD_OPTION",
        )
    return axes


def _normalize_axis(axis: SupportsIndex, ndim: int) -> int:
    index = _as_integer(axis)
    if not -ndim <= index < ndim:
        raise InvalidArgument(
            f"axis {index} is out of range for x of dimension {ndim}", reason="BAD_OPTION"
        )
    return index % ndim


def _as_integer(axis: SupportsIndex) -> int:
    try:
        if not isinstance(axis, bool):
            return operator.index(axis)
    except TypeError:
        pass
    raise InvalidArgument(
        f"axis is {axis!r}; expected an integer, a tuple of them or None", reason="BAD_OPTION"
    )


def _result_shape(shape: Shape, axes: tuple[int, ...], keepdims: bool) -> Shape:
    if keepdims:
        return tuple(1 if axis in axes else length for axis, length in enumerate(shape))
    return tuple(length for axis, length in enumerate(shape) if axis not in axes)


def _result_dtype(op: reductions_pb2.ReduceOp, dtype: Dtype) -> Dtype:
    if op in _INDICES:
        return np.dtype(np.intp)
    if dtype.kind == "f" or op in _EXTREMES:
        return dtype.newbyteorder("=")
    if op == reductions_pb2.REDUCE_OP_SUM:
        return np.dtype(np.uint64 if dtype.kind == "u" else np.int64)
    return np.dtype(np.float64)
