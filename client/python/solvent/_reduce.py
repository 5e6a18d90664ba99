"""Reductions: NumPy's rules for axes and dtypes, on a server that takes one axis of floats."""

from __future__ import annotations

import math
import operator
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solvent._arrays import as_real_array, decode, encode, is_real_number
from solvent._connection import Connection
from solvent._errors import InvalidArgument
from solvent.v1 import operations_pb2 as ops
from solvent.v1 import service_pb2

Axis: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None

_EXTREMES = (ops.REDUCE_OP_MIN, ops.REDUCE_OP_MAX)
_INDICES = (ops.REDUCE_OP_ARGMIN, ops.REDUCE_OP_ARGMAX)
_NORM_ORDERS: dict[float, ops.NormOrder] = {
    1: ops.NORM_ORDER_ONE,
    2: ops.NORM_ORDER_TWO,
    math.inf: ops.NORM_ORDER_INFINITY,
}

# float64 holds every integer of smaller magnitude.
_EXACT_LIMIT = 2**53


def reduce(
    connection: Connection,
    op: ops.ReduceOp,
    x: ArrayLike,
    axis: Axis,
    keepdims: bool,
    *,
    ddof: float = 0,
    norm: ops.NormOrder = ops.NORM_ORDER_UNSPECIFIED,
) -> Any:
    if not is_real_number(ddof):
        raise InvalidArgument(f"ddof is {ddof!r}; expected a number", reason="BAD_OPTION")
    x = as_real_array("x", x)
    axes = _normalize_axes(axis, x.ndim)
    if not axes and x.ndim > 0:
        # Reducing over no axes makes each element a set of its own.
        x, axes, keepdims = x[..., np.newaxis], (x.ndim,), False

    narrow = x.dtype.type in (np.float16, np.float32)
    wire_dtype = np.dtype(np.float32 if narrow else np.float64)
    connection.require_room(x.size * wire_dtype.itemsize)
    result_dtype = _result_dtype(op, x.dtype)
    if x.dtype.kind != "f":
        x = _to_float64_exactly(x)
        if op == ops.REDUCE_OP_SUM:
            _require_exact_sum(x, axes)

    options = ops.ReduceOptions(
        op=op,
        axes=() if len(axes) == x.ndim else axes,
        keepdims=bool(keepdims),
        ddof=float(ddof),
        ord=norm,
    )
    request = service_pb2.ReduceRequest(options=options)
    encode(x, wire_dtype, into=request.x)
    result = decode(connection.reduce(request).result).astype(result_dtype, copy=False)
    return result[()] if result.ndim == 0 else result


def norm_order(order: float) -> ops.NormOrder:
    if not is_real_number(order) or order not in _NORM_ORDERS:
        raise InvalidArgument(f"ord is {order!r}; expected 1, 2 or inf", reason="BAD_OPTION")
    return _NORM_ORDERS[order]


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


def _result_dtype(op: ops.ReduceOp, dtype: np.dtype[Any]) -> np.dtype[Any]:
    if op in _INDICES:
        return np.dtype(np.intp)
    if dtype.kind == "f" or op in _EXTREMES:
        return dtype.newbyteorder("=")
    if op == ops.REDUCE_OP_SUM:
        return np.dtype(np.uint64 if dtype.kind == "u" else np.int64)
    return np.dtype(np.float64)


def _to_float64_exactly(integers: NDArray[Any]) -> NDArray[np.float64]:
    floats = integers.astype(np.float64)
    if integers.dtype.itemsize < 8:
        return floats
    # The greatest integers round up to a float that cannot be cast back.
    past_range = float(np.iinfo(integers.dtype).max + 1)
    restored = np.where(floats < past_range, floats, 0).astype(integers.dtype)
    inexact = restored != integers
    if inexact.any():
        raise InvalidArgument(
            f"x holds {integers[inexact][0]}, which float64 cannot represent, and integers are "
            "reduced as float64; pass x.astype(float) to accept the rounding",
            reason="BAD_DTYPE",
        )
    return floats


def _require_exact_sum(x: NDArray[np.float64], axes: tuple[int, ...]) -> None:
    # The sum of the magnitudes bounds every partial sum, in whatever order the server adds.
    if np.abs(x).sum(axes).max(initial=0) >= _EXACT_LIMIT:
        raise InvalidArgument(
            "the magnitudes in x add up to 2**53 or more, so their sum may not be exact in "
            "float64, in which integers are reduced; pass x.astype(float) to accept the rounding",
            reason="BAD_DTYPE",
        )
