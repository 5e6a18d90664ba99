"""Stream messages, with their `data` field written and read by hand.

Through protobuf the bytes would be copied three times, all under the GIL. Here they are copied
once, by NumPy, which converts them on the way and lets other threads run.
"""

from __future__ import annotations

import io
from typing import Any, TypeVar

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from solvent._arrays import Dtype, gather, scatter
from solvent._errors import InternalError
from solvent._job.graph import Local

_Message = TypeVar("_Message", bound=Message)

_LENGTH_DELIMITED = 2


def frame(head: Message, source: Local, start: int, stop: int) -> bytes:
    """`head`, serialized with the elements [start, stop) of `source` as its `data`."""
    size = (stop - start) * source.dtype.itemsize
    prefix = head.SerializeToString() + _varint(_data_tag(type(head))) + _varint(size)
    # gRPC takes only bytes. BytesIO lets us fill one in place, and gives it up without a copy.
    buffer = io.BytesIO(bytes(len(prefix) + size))
    buffer.write(prefix)
    gather(source.array, start, np.frombuffer(buffer.getbuffer(), source.dtype, offset=len(prefix)))
    return buffer.getvalue()


def unframe(kind: type[_Message], wire: bytes) -> tuple[_Message, memoryview]:
    """The message without its `data`, and a view of that."""
    data_tag, position = _data_tag(kind), 0
    while position < len(wire):
        tag, start = _read_varint(wire, position)
        if tag & 7 != _LENGTH_DELIMITED:  # A newer server's field: leave it to protobuf.
            break
        size, start = _read_varint(wire, start)
        end = start + size
        if tag == data_tag:
            return kind.FromString(wire[:position] + wire[end:]), memoryview(wire)[start:end]
        position = end
    message: Any = kind.FromString(wire)
    return message, memoryview(message.data)


class Sink:
    """Writes arriving bytes, which are `dtype`, to the elements [start, stop) of `array`."""

    def __init__(
        self, array: NDArray[Any], dtype: Dtype, start: int = 0, stop: int | None = None
    ) -> None:
        self._array = array
        self._dtype = dtype
        self._next = start
        self._stop = array.size if stop is None else stop
        self._partial = b""  # A message may end within an element.

    def write(self, data: memoryview) -> None:
        if self._partial:
            data = memoryview(self._partial + data)
        count = len(data) // self._dtype.itemsize
        if count > self._stop - self._next:
            raise InternalError("the server sent more bytes than the array holds")
        scatter(np.frombuffer(data, self._dtype, count), self._next, self._array)
        self._next += count
        self._partial = bytes(data[count * self._dtype.itemsize :])

    def require_full(self) -> None:
        if self._next != self._stop or self._partial:
            raise InternalError("the server's bytes do not add up to the array")


def _data_tag(kind: type[Message]) -> int:
    return kind.DESCRIPTOR.fields_by_name["data"].number << 3 | _LENGTH_DELIMITED


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def _read_varint(wire: bytes, position: int) -> tuple[int, int]:
    """The value, and the position after it."""
    value = shift = 0
    while wire[position] & 0x80:
        value |= (wire[position] & 0x7F) << shift
        position, shift = position + 1, shift + 7
    return value | wire[position] << shift, position + 1
