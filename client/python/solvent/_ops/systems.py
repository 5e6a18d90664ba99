"""The rules for shapes and dtypes that the solvers share."""

from __future__ import annotations

import numpy as np

from solvent._arrays import FLOAT64, UINT8, Dtype, Shape, working_dtype
from solvent._errors import InvalidArgument
from solvent._job.graph import Output
from solvent._ops.arguments import Argument, broadcast


def solver_dtype(first: Argument, *others: Argument) -> Dtype:
    """The dtype that the arguments are solved in."""
    dtype = solvable_dtype(first.name, first.dtype)
    for other in others:
        if other.dtype != dtype:
            dtype = working_dtype(np.promote_types(dtype, solvable_dtype(other.name, other.dtype)))
    return dtype


def solvable_dtype(name: str, dtype: Dtype) -> Dtype:
    """As in numpy.linalg: even the narrowest integers count as float64."""
    if dtype.type is np.float16:
        raise InvalidArgument(
            f"{name} is float16, which cannot be solved in; convert it to float32",
            reason="BAD_DTYPE",
        )
    return working_dtype(dtype) if dtype.kind in "fc" else FLOAT64


def solver_outputs(batch: Shape, x_core: Shape, dtype: Dtype) -> tuple[Output, ...]:
    """x and status."""
    return Output(batch + x_core, dtype, dtype), Output(batch, UINT8, UINT8)


def require_square(a: Shape) -> None:
    if len(a) < 2 or a[-1] != a[-2]:
        raise InvalidArgument(
            f"a has shape {list(a)}; expected square matrices, [..., n, n]", reason="BAD_SHAPE"
        )


def system_shapes(a: Shape, b: Shape) -> tuple[Shape, Shape]:
    """For matrices [..., m, n] and `b`, [m] or [..., m, k]: the batch, and one system's x."""
    b_rank = 1 if len(b) == 1 else 2
    if not b or b[-b_rank] != a[-2]:
        raise InvalidArgument(
            f"b has shape {list(b)}; expected [{a[-2]}] or [..., {a[-2]}, k], since a has shape "
            f"{list(a)}",
            reason="BAD_SHAPE",
        )
    batch = a[:-2] if len(b) <= 2 else broadcast(a[:-2], b[:-2])
    if batch is None:
        raise InvalidArgument(
            f"b has shape {list(b)}; expected leading axes that broadcast with {list(a[:-2])}, "
            f"since a has shape {list(a)}",
            reason="BAD_SHAPE",
        )
    return batch, (a[-1],) if b_rank == 1 else (a[-1], b[-1])
