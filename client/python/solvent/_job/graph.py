"""Work that has been described but not sent: steps, and the arrays between them."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solvent._arrays import Dtype, Shape
from solvent._errors import InvalidArgument
from solvent._rpc.leases import Lease
from solvent.v1 import operations_pb2


class Local:
    """An array of the caller's. It becomes `dtype` as it is sent, a chunk at a time.

    Attributes:
        origin: The id of what the caller passed, as a hint for finding an input used twice.
    """

    __slots__ = ("array", "dtype", "nbytes", "origin", "shape")

    def __init__(self, array: NDArray[Any], dtype: Dtype, origin: int = 0) -> None:
        self.array = array
        self.shape: Shape = array.shape
        self.dtype = dtype
        self.nbytes = array.size * dtype.itemsize
        self.origin = origin

    def same_as(self, other: Local) -> bool:
        ours, theirs = self.array, other.array
        if (self.dtype, self.shape, ours.dtype) != (other.dtype, other.shape, theirs.dtype):
            return False
        if ours.__array_interface__ == theirs.__array_interface__:
            return True
        # A list makes a new array each time that it is passed, and may have changed between.
        return ours.tobytes() == theirs.tobytes()


class Output(NamedTuple):
    """An array that a step makes: `dtype` on the server, and `result_dtype` for the caller."""

    shape: Shape
    dtype: Dtype
    result_dtype: Dtype
    scalar: bool = False  # Whether the caller gets a NumPy scalar for an array of no axes.

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


# Raises, or returns a warning, for an output that is not all zeros.
Check: TypeAlias = Callable[[NDArray[Any]], Warning | None]


@dataclass(eq=False, slots=True)
class Step:
    """One operation on its operands. This is all that the rest of the client knows of it.

    Attributes:
        operation: The wire's step, without its names.
        inputs: Each already in the dtype that the operation takes.
        outputs: What it makes.
        batch: The leading axes of every output along which the work is independent, and may be
            cut with no change to its bits.
        core_ranks: For each input, how many of its last axes must stay whole. The others
            broadcast to `batch`.
        checks: By index, outputs that the caller hears of only if they are not all zeros.
        verify: A check of local inputs that reads their elements. It runs just before they are
            sent, and off the caller's thread for a large future.
    """

    operation: operations_pb2.Step
    inputs: tuple[Operand, ...]
    outputs: tuple[Output, ...]
    batch: Shape
    core_ranks: tuple[int, ...]
    checks: Mapping[int, Check] = field(default_factory=dict)
    verify: Callable[[], None] | None = None
    serial: int = field(default_factory=itertools.count().__next__)  # Later than its inputs'.


class Deferred:
    """An array that a chain is to compute. Pass it to the chain's calls, or to its `run`."""

    __slots__ = ("_index", "_output", "_step")

    def __init__(self, step: Step, index: int) -> None:
        self._step = step
        self._index = index
        self._output = step.outputs[index]

    @property
    def shape(self) -> Shape:
        return self._output.shape

    @property
    def dtype(self) -> Dtype:
        return self._output.result_dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"<solvent.Deferred {self.dtype} {self.shape}>"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise InvalidArgument(f"{self!r} has no value yet; get it from its chain's run()")

    def __bool__(self) -> NoReturn:
        self.__array__()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, numbers.Number | np.ndarray):
            self.__array__()
        return self is other

    __hash__ = object.__hash__


Input: TypeAlias = Local | Lease
Operand: TypeAlias = Local | Lease | Deferred
