"""An operation's array arguments, wherever they are: local, resident or still to be computed."""

from __future__ import annotations

from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

from solvent._arrays import Dtype, Shape, as_real_array
from solvent._errors import InvalidArgument
from solvent._job.graph import Deferred, Local, Operand
from solvent._remote import RemoteArray

AnyArray: TypeAlias = ArrayLike | RemoteArray | Deferred


class Argument:
    """What the caller passed as `name`.

    Attributes:
        local: Its elements, if they are in this process.
    """

    __slots__ = ("_value", "dtype", "local", "name", "shape")

    def __init__(self, name: str, value: AnyArray) -> None:
        self.name = name
        self._value = value
        self.local: NDArray[Any] | None = None
        if isinstance(value, RemoteArray | Deferred):
            self.shape: Shape = value.shape
            self.dtype: Dtype = value.dtype
        else:
            self.local = as_real_array(name, value)
            self.shape, self.dtype = self.local.shape, self.local.dtype

    def operand(self, dtype: Dtype) -> Operand:
        """The argument as a step's input of `dtype`. Only a local one can be converted."""
        value = self._value
        if isinstance(value, RemoteArray):
            if value.dtype != dtype:
                raise self._cannot_convert(dtype, "upload it with that dtype")
            return value._lease
        if isinstance(value, Deferred):
            if not value.dtype == value._output.dtype == dtype:
                raise self._cannot_convert(dtype, "compute it from inputs of that dtype")
            return value
        assert self.local is not None
        return Local(self.local, dtype, origin=id(value))

    def _cannot_convert(self, dtype: Dtype, remedy: str) -> InvalidArgument:
        return InvalidArgument(
            f"{self.name} is {self.dtype}, but these inputs call for {dtype}, and the server "
            f"cannot convert an array; {remedy}, or give every input one floating dtype",
            reason="BAD_DTYPE",
        )
