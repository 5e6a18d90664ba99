"""From what callers pass to NumPy arrays, and between those and the wire."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from solvent._errors import InvalidArgument
from solvent.v1 import array_pb2

_DTYPES: dict[array_pb2.Dtype, np.dtype[Any]] = {
    array_pb2.DTYPE_FLOAT32: np.dtype("<f4"),
    array_pb2.DTYPE_FLOAT64: np.dtype("<f8"),
    array_pb2.DTYPE_UINT8: np.dtype("u1"),
    array_pb2.DTYPE_INT64: np.dtype("<i8"),
}
_WIRE_DTYPES = {dtype: code for code, dtype in _DTYPES.items()}


def is_real_number(value: object) -> bool:
    """Whether `value` is an integer or a float, Python's or NumPy's."""
    return isinstance(value, numbers.Real)


def as_real_array(name: str, value: ArrayLike) -> NDArray[Any]:
    """`value` as an array of bools, integers or floats. An array is not copied."""
    if np.ma.is_masked(value):
        # asarray would drop the mask, and the hidden elements would count.
        raise InvalidArgument(
            f"{name} has masked elements; fill or remove them first", reason="BAD_DTYPE"
        )
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InvalidArgument(f"{name} is not an array: {error}", reason="BAD_SHAPE") from None

    if array.dtype.kind == "c":
        raise InvalidArgument(
            f"{name} is {array.dtype.name}; complex numbers are not supported", reason="BAD_DTYPE"
        )
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise InvalidArgument(
            f"{name} has dtype {array.dtype}; expected bools, integers or floats of up to 64 bits",
            reason="BAD_DTYPE",
        )
    return array


def encode(array: NDArray[Any], dtype: DTypeLike, into: array_pb2.Array) -> None:
    """Writes `array`, as `dtype`, into a field of a request; assigning one would copy it again."""
    wire_dtype = np.dtype(dtype).newbyteorder("<")
    into.dtype = _WIRE_DTYPES[wire_dtype]
    into.shape.extend(array.shape)
    into.data = array.astype(wire_dtype, copy=False).tobytes()


def decode(message: array_pb2.Array) -> NDArray[Any]:
    """A writable array in native byte order."""
    dtype = _DTYPES[message.dtype]
    return np.frombuffer(message.data, dtype).reshape(tuple(message.shape)).astype(dtype.type)
