"""The reductions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, SupportsIndex, TypeVar

from solvent._call import Call, blocking
from solvent._methods.base import Evaluator
from solvent._ops.arguments import AnyArray
from solvent._ops.reduce import Axis, norm_order, reduce
from solvent._ops.segments import Reduction, segment_reduce
from solvent._ops.topk import topk
from solvent._ops.vecdot import vecdot
from solvent._options import CallOptions
from solvent.v1 import reductions_pb2

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Array = TypeVar("_Array")


class Reductions(Evaluator, Generic[_Array]):
    """A reduction's `axis` is an axis, a tuple of them, or None for all. Its dtype is NumPy's."""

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

    @blocking
    def vecdot(
        self, x: AnyArray, y: AnyArray, *, axis: SupportsIndex = -1, **options: Unpack[CallOptions]
    ) -> Call[_Array]:
        """The sum of `conj(x) * y` along `axis`, like `numpy.vecdot`. The other axes broadcast.

        For integers it has the dtype of their sum, and is exact or raises InvalidArgument.
        """
        return self._evaluate(vecdot(x, y, axis), options)

    @blocking
    def topk(
        self,
        x: AnyArray,
        k: SupportsIndex,
        *,
        axis: SupportsIndex = -1,
        largest: bool = True,
        **options: Unpack[CallOptions],
    ) -> Call[tuple[_Array, _Array]]:
        """The `k` greatest, or least, elements along `axis`, best first, and their indices.

        Ties go to the lower index, and NaN ranks last.
        """
        return self._evaluate(topk(x, k, axis, largest), options)

    @blocking
    def segment_reduce(
        self,
        op: Reduction,
        values: AnyArray,
        offsets: AnyArray,
        *,
        ddof: float = 0,
        ord: float | None = None,
        **options: Unpack[CallOptions],
    ) -> Call[_Array]:
        """Reduces each `values[offsets[i]:offsets[i + 1]]`. An index is relative to its segment.

        An empty segment has a sum and norm of 0 and an index of -1. All else is NaN, except that
        the min and max of integers are the greatest and least values of the result's dtype.

        Args:
            op: The name of a reduction, such as "sum" or "argmin".
            values: A vector.
            offsets: [segments + 1] integers that never decrease, from 0 to `len(values)` at most.
            ddof: For "var" and "std".
            ord: For "norm": 1, 2 (the default) or inf.
        """
        return self._evaluate(segment_reduce(op, values, offsets, ddof, ord), options)
