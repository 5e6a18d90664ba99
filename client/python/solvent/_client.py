"""The public calls."""

from __future__ import annotations

import math
import os
from typing import Any

from numpy.typing import ArrayLike, NDArray

from solvent._arrays import is_real_number
from solvent._connection import Connection
from solvent._device import Device, decode_device
from solvent._errors import InvalidArgument
from solvent._reduce import Axis, norm_order, reduce
from solvent._solve import SolveResult, raise_or_warn, solve
from solvent.v1 import operations_pb2 as ops

_DEFAULT_ADDRESS = "127.0.0.1:50051"


def connect(address: str | None = None, *, timeout: float | None = None) -> Client:
    """Connects to a server.

    Args:
        address: "host:port". Defaults to $SOLVENT_SERVER, then to "127.0.0.1:50051".
        timeout: The most seconds that connecting, and each later call, may take.

    Raises:
        Unavailable: No server answers there.
    """
    if address is None:
        address = os.environ.get("SOLVENT_SERVER") or _DEFAULT_ADDRESS
    if not isinstance(address, str) or not address:
        raise InvalidArgument(
            f'address is {address!r}; expected one "host:port"', reason="BAD_OPTION"
        )
    if timeout is not None and not (is_real_number(timeout) and 0 < timeout < math.inf):
        raise InvalidArgument(
            f"timeout is {timeout!r}; expected a positive number of seconds, or None",
            reason="BAD_OPTION",
        )
    return Client(Connection(address, timeout))


class Client:
    """A connection to a server, made by `connect`. Thread-safe, and a context manager.

    Each call sends its inputs, waits, and returns NumPy values. A reduction's `axis` is one
    axis, or None or a tuple of them all for the whole array; its dtype is NumPy's.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __repr__(self) -> str:
        return f"<solvent.Client of {self._connection.address}>"

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels the calls in flight and refuses later ones. Closing twice is harmless."""
        self._connection.close()

    def devices(self) -> list[Device]:
        """The server's devices, and their load now."""
        return [decode_device(device) for device in self._connection.describe().devices]

    def solve(self, a: ArrayLike, b: ArrayLike) -> NDArray[Any]:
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
        result = self.solve_ex(a, b)
        raise_or_warn(result.status)
        return result.x

    def solve_ex(self, a: ArrayLike, b: ArrayLike) -> SolveResult:
        """Like `solve`, but returns `x, status` and neither raises nor warns for a bad system."""
        return solve(self._connection, a, b)

    def sum(self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False) -> Any:
        """The sum. That of integers is exact, or raises InvalidArgument."""
        return reduce(self._connection, ops.REDUCE_OP_SUM, x, axis, keepdims)

    def mean(self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False) -> Any:
        """The arithmetic mean; NaN for no elements."""
        return reduce(self._connection, ops.REDUCE_OP_MEAN, x, axis, keepdims)

    def var(
        self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False, ddof: float = 0
    ) -> Any:
        """The variance, whose divisor is the number of elements less `ddof`."""
        return reduce(self._connection, ops.REDUCE_OP_VAR, x, axis, keepdims, ddof=ddof)

    def std(
        self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False, ddof: float = 0
    ) -> Any:
        """The standard deviation: the square root of `var`."""
        return reduce(self._connection, ops.REDUCE_OP_STD, x, axis, keepdims, ddof=ddof)

    def min(self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False) -> Any:
        """The least element, or NaN if there is one. An empty axis raises InvalidArgument."""
        return reduce(self._connection, ops.REDUCE_OP_MIN, x, axis, keepdims)

    def max(self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False) -> Any:
        """The greatest element, or NaN if there is one. An empty axis raises InvalidArgument."""
        return reduce(self._connection, ops.REDUCE_OP_MAX, x, axis, keepdims)

    def argmin(self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False) -> Any:
        """The first index of what `min` returns; with no `axis`, into the flattened array."""
        return reduce(self._connection, ops.REDUCE_OP_ARGMIN, x, axis, keepdims)

    def argmax(self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False) -> Any:
        """The first index of what `max` returns; with no `axis`, into the flattened array."""
        return reduce(self._connection, ops.REDUCE_OP_ARGMAX, x, axis, keepdims)

    def norm(
        self, x: ArrayLike, *, axis: Axis = None, keepdims: bool = False, ord: float = 2
    ) -> Any:
        """The vector norm of order 1, 2 or inf, like `numpy.linalg.vector_norm`."""
        return reduce(self._connection, ops.REDUCE_OP_NORM, x, axis, keepdims, norm=norm_order(ord))
