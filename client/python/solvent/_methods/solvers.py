"""The solvers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

from solvent._call import Call, blocking
from solvent._errors import InvalidArgument
from solvent._factorization import DeferredFactorization, Factorization, Factors
from solvent._job.graph import Step
from solvent._methods.base import Evaluator
from solvent._ops.arguments import AnyArray
from solvent._ops.lstsq import lstsq_step
from solvent._ops.ragged import Ragged, ragged_step
from solvent._ops.solve import MatrixKind, factor_step, matrix_kind, solve_step
from solvent._ops.status import SolveResult, solution, solve_result
from solvent._ops.tridiagonal import tridiagonal_step
from solvent._options import CallOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Array = TypeVar("_Array")
_Factors = TypeVar("_Factors")


class Solvers(Evaluator, Generic[_Array, _Factors]):
    """A solver raises LinAlgError, or warns with NearSingularWarning, naming the bad systems.

    Its `_ex` form does neither, and returns `x, status`. As in `numpy.linalg`, x is complex if an
    input is, and has single precision if every input has.
    """

    @blocking
    def solve(
        self,
        a: AnyArray | Factorization | DeferredFactorization,
        b: AnyArray,
        *,
        assume_a: MatrixKind = "gen",
        diagnose: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """Solves `a @ x = b` for each system of a batch, like `numpy.linalg.solve`.

        Args:
            a: The matrices, [..., n, n], or their factorisation.
            b: One vector [n], or matrices [..., n, k] whose leading axes broadcast with a's.
            assume_a: "gen" for LU with partial pivoting; or "pos" for Cholesky, which reads only
                the lower triangle. A factorisation has its own.
            diagnose: Whether a system's backward error and condition estimate, rather than its
                pivots, decide if it is near singular.

        Raises:
            LinAlgError: A system is singular or not positive definite, or its a, b or x is not
                finite.

        Warns:
            NearSingularWarning: x may be inaccurate.
        """
        return self._evaluate(solution(_solve_step(a, b, assume_a, diagnose), "solve"), options)

    @blocking
    def solve_ex(
        self,
        a: AnyArray | Factorization | DeferredFactorization,
        b: AnyArray,
        *,
        assume_a: MatrixKind = "gen",
        diagnose: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[SolveResult[_Array]]:
        """Like `solve`, but returns `x, status` and neither raises nor warns for a bad system.

        With `diagnose`, the result also has `backward_error` and `rcond`.
        """
        return self._evaluate(solve_result(_solve_step(a, b, assume_a, diagnose)), options)

    @blocking
    def factor(
        self, a: AnyArray, *, assume_a: MatrixKind = "gen", **options: Unpack[CallOptions]
    ) -> Call[_Factors]:
        """Factors the matrices `a`, [..., n, n], and keeps the factors resident for later solves.

        It raises and warns for a bad matrix as `solve` does.
        """
        factors = DeferredFactorization(factor_step(a, assume_a), checked=True)
        return self._evaluate(factors, options)

    @blocking
    def factor_ex(
        self, a: AnyArray, *, assume_a: MatrixKind = "gen", **options: Unpack[CallOptions]
    ) -> Call[_Factors]:
        """Like `factor`, but a bad matrix shows only in `status`, and in its systems' statuses."""
        factors = DeferredFactorization(factor_step(a, assume_a), checked=False)
        return self._evaluate(factors, options)

    @blocking
    def solve_ragged(
        self,
        a: Ragged,
        b: Ragged,
        *,
        offsets: AnyArray | None = None,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """Solves systems of different orders: given as lists, or packed with `offsets`.

        Args:
            a: A list of local square matrices. Packed: a vector of them, row-major, end to end.
            b: A list of vectors [n], or of matrices [n, k] with one k. Packed: [rows] or [rows, k].
            offsets: [systems + 1] integers that rise from 0 to `rows`. System i has the rows from
                `offsets[i]` up to `offsets[i + 1]`.

        Returns:
            x in the form of b. A chain's x is packed unless its `run` fetches it.
        """
        return self._evaluate(solution(ragged_step(a, b, offsets), "solve_ragged"), options)

    @blocking
    def solve_ragged_ex(
        self,
        a: Ragged,
        b: Ragged,
        *,
        offsets: AnyArray | None = None,
        **options: Unpack[CallOptions],
    ) -> Call[SolveResult[_Array]]:
        """Like `solve_ragged`, but returns `x, status`. `status` is [systems]."""
        return self._evaluate(solve_result(ragged_step(a, b, offsets)), options)

    @blocking
    def solve_tridiagonal(
        self,
        lower: AnyArray,
        diag: AnyArray,
        upper: AnyArray,
        b: AnyArray,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """Solves tridiagonal systems, pivoting where that is needed. All leading axes broadcast.

        Args:
            lower: The entries below the diagonal, [..., n - 1].
            diag: The diagonal, [..., n].
            upper: The entries above it, [..., n - 1].
            b: A stack of vectors, [..., n].
        """
        step = tridiagonal_step(lower, diag, upper, b)
        return self._evaluate(solution(step, "solve_tridiagonal"), options)

    @blocking
    def solve_tridiagonal_ex(
        self,
        lower: AnyArray,
        diag: AnyArray,
        upper: AnyArray,
        b: AnyArray,
        **options: Unpack[CallOptions],
    ) -> Call[SolveResult[_Array]]:
        """Like `solve_tridiagonal`, but returns `x, status`."""
        return self._evaluate(solve_result(tridiagonal_step(lower, diag, upper, b)), options)

    @blocking
    def lstsq(
        self, a: AnyArray, b: AnyArray, *, refine: bool = False, **options: Unpack[CallOptions]
    ) -> Call[_Array]:
        """The x that minimises `norm(b - a @ x)`; with fewer rows than columns, the shortest.

        Args:
            a: The matrices, [..., m, n].
            b: One vector [m], or matrices [..., m, k] whose leading axes broadcast with a's.
            refine: Whether to refine x with residuals in doubled precision.

        Raises:
            LinAlgError: A matrix lacks full rank, or a system's a, b or x is not finite.
        """
        return self._evaluate(solution(lstsq_step(a, b, refine), "lstsq"), options)

    @blocking
    def lstsq_ex(
        self, a: AnyArray, b: AnyArray, *, refine: bool = False, **options: Unpack[CallOptions]
    ) -> Call[SolveResult[_Array]]:
        """Like `lstsq`, but returns `x, status`."""
        return self._evaluate(solve_result(lstsq_step(a, b, refine)), options)


def _solve_step(
    a: AnyArray | Factorization | DeferredFactorization,
    b: AnyArray,
    assume_a: MatrixKind,
    diagnose: bool,
) -> Step:
    if not isinstance(a, Factors):
        return solve_step(a, b, assume_a, diagnose)
    matrix_kind(assume_a)
    if diagnose:
        raise InvalidArgument(
            "diagnose needs the matrices, but a is their factorisation", reason="BAD_OPTION"
        )
    return a._solve_step(b)
