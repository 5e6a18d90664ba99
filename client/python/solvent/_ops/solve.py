"""Square systems: solved at once, or factored and solved later."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from solvent._arrays import FLOAT64, INT32, UINT8, Dtype, Shape
from solvent._errors import InvalidArgument
from solvent._job.graph import Operand, Output, Stages, Step
from solvent._ops.arguments import AnyArray, Argument, require_aligned
from solvent._ops.systems import (
    require_square,
    solvable_dtype,
    solver_dtype,
    solver_outputs,
    system_shapes,
)
from solvent.v1 import operations_pb2 as ops
from solvent.v1 import solvers_pb2

MatrixKind: TypeAlias = Literal["gen", "pos"]

_KINDS = {
    "gen": solvers_pb2.MATRIX_KIND_GENERAL,
    "pos": solvers_pb2.MATRIX_KIND_POSITIVE_DEFINITE,
}
_SOLVE_FACTORED = ops.Step(solve_factored=solvers_pb2.SolveFactoredOptions())
# The int32s that the server's pivots take for each row.
_PIVOT_WIDTH = 4
# Up to this order a solve promises its bits, which two stages might change.
_LARGEST_FUSED_ORDER = 160


def solve_step(matrices: AnyArray, rhs: AnyArray, assume_a: MatrixKind, diagnose: bool) -> Step:
    kind = matrix_kind(assume_a)
    a, b = Argument("a", matrices), Argument("b", rhs)
    require_aligned((a, 0), (b, 0))
    dtype = solver_dtype(a, b)
    operation, outputs, batch, x_core = _plan(a.shape, b.shape, dtype, kind, bool(diagnose))
    return Step(
        operation,
        inputs=(a.operand(dtype), b.operand(dtype)),
        outputs=outputs,
        batch=batch,
        core_ranks=(2, len(x_core)),
        factors_first_input=True,
        # Diagnosing needs the matrix itself.
        stages=None if diagnose or x_core[0] <= _LARGEST_FUSED_ORDER else _factor_then_solve,
    )


def factor_step(matrices: AnyArray, assume_a: MatrixKind) -> Step:
    kind = matrix_kind(assume_a)
    a = Argument("a", matrices)
    dtype = solver_dtype(a)
    require_square(a.shape)
    return _factor(a.operand(dtype), kind)


def solve_factored_step(parts: Sequence[Operand], rhs: AnyArray) -> Step:
    """Solves with the three `parts` that a factor step made."""
    b, factors = Argument("b", rhs), parts[0]
    _require_no_wider(b, factors.dtype)
    batch, x_core = system_shapes(factors.shape, b.shape)
    return _solve_factored(parts, b.operand(factors.dtype), batch, x_core)


def matrix_kind(assume_a: str) -> solvers_pb2.MatrixKind:
    if not isinstance(assume_a, str) or assume_a not in _KINDS:
        raise InvalidArgument(
            f'assume_a is {assume_a!r}; expected "gen" or "pos"', reason="BAD_OPTION"
        )
    return _KINDS[assume_a]


@functools.lru_cache(maxsize=256)  # Loops of small calls repeat themselves.
def _plan(
    a: Shape, b: Shape, dtype: Dtype, kind: solvers_pb2.MatrixKind, diagnose: bool
) -> tuple[ops.Step, tuple[Output, ...], Shape, Shape]:
    """A solve's operation, its outputs, its batch and the shape of one system's x."""
    require_square(a)
    batch, x_core = system_shapes(a, b)
    outputs = solver_outputs(batch, x_core, dtype)
    if diagnose:
        outputs += 2 * (Output(batch, FLOAT64, FLOAT64, scalar=not batch),)
    options = solvers_pb2.SolveOptions(assume_a=kind, diagnose=diagnose)
    return ops.Step(solve=options), outputs, batch, x_core


def _factor(a: Operand, kind: solvers_pb2.MatrixKind) -> Step:
    outputs = (
        Output(a.shape, a.dtype, a.dtype),
        Output((*a.shape[:-1], _PIVOT_WIDTH), INT32, INT32),
        Output(a.shape[:-2], UINT8, UINT8),
    )
    operation = ops.Step(factor=solvers_pb2.FactorOptions(assume_a=kind))
    return Step(operation, (a,), outputs, batch=a.shape[:-2], core_ranks=(2,))


def _solve_factored(parts: Sequence[Operand], b: Operand, batch: Shape, x_core: Shape) -> Step:
    return Step(
        _SOLVE_FACTORED,
        inputs=(*parts, b),
        outputs=solver_outputs(batch, x_core, parts[0].dtype),
        batch=batch,
        core_ranks=(2, 2, 0, len(x_core)),
        private_inputs=len(parts),
    )


def _factor_then_solve(solve: Step) -> Stages:
    a, b = solve.inputs
    x_core = solve.outputs[0].shape[len(solve.batch) :]
    return Stages(
        _factor(a, solve.operation.solve.assume_a),
        lambda parts: _solve_factored(parts, b, solve.batch, x_core),
    )


def _require_no_wider(b: Argument, factored: Dtype) -> None:
    """x would have the wider dtype, and the factors cannot give what that promises."""
    needed = np.promote_types(factored, solvable_dtype(b.name, b.dtype))
    if needed != factored:
        remedy = (
            "solve for b's real and imaginary parts apart"
            if needed.kind != factored.kind
            else f"convert b to {factored}"
        )
        raise InvalidArgument(
            f"b is {b.dtype.name}, which calls for a solve in {needed}, but a was factored in "
            f"{factored}; {remedy}, or factor a as {needed}",
            reason="BAD_DTYPE",
        )
