"""The public method of each operation. Clients and chains both inherit them.

To add an operation, write a function that returns its `Deferred`s, as `solve.py` does, and a
method here. It then works eagerly, on resident arrays, in chains, as a future and at any size.
"""

from __future__ import annotations

import abc
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from solvent._call import Call, blocking
from solvent._ops.arguments import AnyArray
from solvent._ops.reduce import Axis, norm_order, reduce
from solvent._ops.solve import SolveResult, solve, solve_ex
from solvent._options import CallOptions
from solvent.v1 import reductions_pb2

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Array = TypeVar("_Array")


class Operations(abc.ABC, Generic[_Array]):
    """A reduction's `axis` is one axis, or None or a tuple of them all; its dtype is NumPy's."""

    @abc.abstractmethod
    def _evaluate(self, result: object, options: CallOptions) -> Call[Any]:
        """What the caller gets for an operation's deferred `result`."""

    @blocking
    def solve(self, a: AnyArray, b: AnyArray, **options: Unpack[CallOptions]) -> Call[_Array]:
        """Solves `a @ x = b` for each system of a batch, like `numpy.linalg.solve`.

        Args:
            a: The matrices, [..., n, n].
            b: One vector [n], or matrices [..., n, k] whose leading axes broadcast with a's.

        Returns:
            x: float32 if both inputs are, and otherwise float64.

        Raises:
            LinAlgError: A system is singular, or its a, b or x is not finite.

        Warns:
            NearSingularWarning: A pivot was tiny.
        """
        return self._evaluate(solve(a, b), options)

    @blocking
    def solve_ex(
        self, a: AnyArray, b: AnyArray, **options: Unpack[CallOptions]
    ) -> Call[SolveResult[_Array]]:
        """Like `solve`, but returns `x, status` and neither raises nor warns for a bad system."""
        return self._evaluate(solve_ex(a, b), options)

    @blocking
    def sum(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The sum. That of integers is exact, or raises InvalidArgument."""
        return self._evaluate(reduce(reductions_pb2.REDUCE_OP_SUM, x, axis, keepdims), options)

    @blocking
    def mean(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The arithmetic mean; NaN for no elements."""
        return self._evaluate(reduce(reductions_pb2.REDUCE_OP_MEAN, x, axis, keepdims), options)

    @blocking
    def var(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        ddof: float = 0,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The variance, whose divisor is the number of elements less `ddof`."""
        return self._evaluate(
            reduce(reductions_pb2.REDUCE_OP_VAR, x, axis, keepdims, ddof=ddof), options
        )

    @blocking
    def std(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        ddof: float = 0,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The standard deviation: the square root of `var`."""
        return self._evaluate(
            reduce(reductions_pb2.REDUCE_OP_STD, x, axis, keepdims, ddof=ddof), options
        )

    @blocking
    def min(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The least element, or NaN if there is one. An empty axis raises InvalidArgument."""
        return self._evaluate(reduce(reductions_pb2.REDUCE_OP_MIN, x, axis, keepdims), options)

    @blocking
    def max(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The greatest element, or NaN if there is one. An empty axis raises InvalidArgument."""
        return self._evaluate(reduce(reductions_pb2.REDUCE_OP_MAX, x, axis, keepdims), options)

    @blocking
    def argmin(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The first index of what `min` returns; with no `axis`, into the flattened array."""
        return self._evaluate(reduce(reductions_pb2.REDUCE_OP_ARGMIN, x, axis, keepdims), options)

    @blocking
    def argmax(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The first index of what `max` returns; with no `axis`, into the flattened array."""
        return self._evaluate(reduce(reductions_pb2.REDUCE_OP_ARGMAX, x, axis, keepdims), options)

    @blocking
    def norm(
        self,
        x: AnyArray,
        *,
        axis: Axis = None,
        keepdims: bool = False,
        ord: float = 2,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """The vector norm of order 1, 2 or inf, like `numpy.linalg.vector_norm`."""
        result = reduce(reductions_pb2.REDUCE_OP_NORM, x, axis, keepdims, norm=norm_order(ord))
        return self._evaluate(result, options)
