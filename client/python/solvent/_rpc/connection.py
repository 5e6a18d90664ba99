"""The channels to one server. Nothing else in the package makes a gRPC call."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import grpc
from google.protobuf.message import Message

from solvent import _errors
from solvent._rpc.scope import Scope
from solvent.v1 import resident_pb2, service_pb2

_Response = TypeVar("_Response", bound=Message)

_SERVICE = service_pb2.DESCRIPTOR.services_by_name["ComputeService"]
_REASON_TRAILER = "solvent-error-reason"
# By default a restarted server can go unnoticed for two minutes.
_RECONNECT_SOON = ("grpc.max_reconnect_backoff_ms", 2000)
# Otherwise channels to one address share a connection.
_OWN_CONNECTION = ("grpc.use_local_subchannel_pool", 1)
_LOOPBACK_PREFIXES = ("127.", "localhost:", "[::1]:")


@dataclass(frozen=True)
class Unary(Generic[_Response]):
    """A method with one request and one response."""

    name: str
    response: type[_Response]


DESCRIBE = Unary("Describe", service_pb2.DescribeResponse)
RUN = Unary("Run", service_pb2.RunResponse)
CREATE_ARRAY = Unary("CreateArray", resident_pb2.CreateArrayResponse)
SEAL_ARRAY = Unary("SealArray", resident_pb2.SealArrayResponse)
RENEW_ARRAYS = Unary("RenewArrays", resident_pb2.RenewArraysResponse)
RELEASE_ARRAYS = Unary("ReleaseArrays", resident_pb2.ReleaseArraysResponse)


class _Channel:
    """Its methods take and give bytes. It connects at its first call."""

    def __init__(self, address: str, sharing: tuple[str, int | str] = _OWN_CONNECTION) -> None:
        # gRPC would send even loopback calls to $http_proxy.
        proxy = ("grpc.enable_http_proxy", int(not address.startswith(_LOOPBACK_PREFIXES)))
        channel = grpc.insecure_channel(address, (_RECONNECT_SOON, sharing, proxy))
        kinds: dict[str, Callable[[str], Any]] = {
            "RunStream": channel.stream_stream,
            "WriteArray": channel.stream_unary,
            "ReadArray": channel.unary_stream,
        }
        self.methods: dict[str, Any] = {
            name: kinds.get(name, channel.unary_unary)(f"/{_SERVICE.full_name}/{name}")
            for name in _SERVICE.methods_by_name
        }
        self.close = channel.close
        self.streams = 0


class Connection:
    """Makes RPCs, and turns their failures into Solvent's exceptions. Thread-safe.

    Unary calls share the first channel. A stream takes the least busy one, and opens another if
    all are busy and there are fewer than `most_channels`.

    Ctrl-C inside gRPC can leave a channel locked, or a call running. So the main thread makes its
    blocking calls on a channel of its own, over the first connection, which is then replaced.
    """

    def __init__(self, address: str, most_channels: int) -> None:
        self.address = address
        self.most_channels = most_channels
        self._lock = threading.Lock()
        # Channels share a connection if their options are equal, and these are like no other's.
        self._first_connection = ("solvent.connection", secrets.token_hex(8))
        self._channels = [_Channel(address, self._first_connection)]
        self._main_channel = _Channel(address, self._first_connection)
        self._closed = False

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for channel in (self._main_channel, *self._channels):
            channel.close()

    def closed_error(self) -> _errors.Error:
        return _errors.cancelled(f"the connection to {self.address} is closed")

    def call(self, method: Unary[_Response], request: Message, scope: Scope) -> _Response:
        """The quickest way, on this thread alone. Only Ctrl-C and `close` can cancel it."""
        on_main_thread = threading.current_thread() is threading.main_thread()
        call = (self._main_channel if on_main_thread else self._channels[0]).methods[method.name]
        try:
            reply = call(request.SerializeToString(), timeout=scope.seconds_left())
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error, scope) from None
        except BaseException:
            if on_main_thread:
                self._replace_main_channel()
            raise
        return method.response.FromString(reply)

    def start(self, method: Unary[Any], request: Message, scope: Scope) -> grpc.Future[bytes]:
        """Starts a call that `scope` can cancel. Its outcome comes from `finish`."""
        call = self._channels[0].methods[method.name]
        return self._start(call.future, request.SerializeToString(), scope)

    def finish(self, method: Unary[_Response], rpc: grpc.Future[bytes], scope: Scope) -> _Response:
        with self._running(rpc, scope):
            return method.response.FromString(rpc.result())

    def call_cancellably(
        self, method: Unary[_Response], request: Message, scope: Scope
    ) -> _Response:
        return self.finish(method, self.start(method, request, scope), scope)

    def run_stream(
        self, requests: Iterator[bytes], receive: Callable[[bytes], None], scope: Scope
    ) -> None:
        """`requests` is read on a thread of gRPC's, and `receive` is called on this one."""
        with self._least_busy_channel() as channel:
            rpc = self._start(channel.methods["RunStream"], _fed(requests, scope), scope)
            self._read(rpc, receive, scope)

    def write_array(self, requests: Iterator[bytes], scope: Scope) -> None:
        with self._least_busy_channel() as channel:
            rpc = self._start(channel.methods["WriteArray"].future, _fed(requests, scope), scope)
            with self._running(rpc, scope):
                rpc.result()

    def read_array(self, request: Message, receive: Callable[[bytes], None], scope: Scope) -> None:
        with self._least_busy_channel() as channel:
            rpc = self._start(channel.methods["ReadArray"], request.SerializeToString(), scope)
            self._read(rpc, receive, scope)

    def _replace_main_channel(self) -> None:
        interrupted = self._main_channel
        with self._lock:
            if not self._closed:
                self._main_channel = _Channel(self.address, self._first_connection)
        interrupted.close()

    def _start(
        self, call: Callable[..., grpc.Future[bytes]], sent: bytes | Iterator[bytes], scope: Scope
    ) -> grpc.Future[bytes]:
        try:
            rpc = call(sent, timeout=scope.seconds_left())
        except ValueError as error:  # The channel has been closed.
            raise self._translate(error, scope) from None
        scope.watch(rpc)
        return rpc

    def _read(self, rpc: Any, receive: Callable[[bytes], None], scope: Scope) -> None:
        with self._running(rpc, scope):
            for reply in rpc:
                receive(reply)

    @contextlib.contextmanager
    def _least_busy_channel(self) -> Iterator[_Channel]:
        with self._lock:
            if self._closed:
                raise self.closed_error()
            channel = min(self._channels, key=lambda channel: channel.streams)
            if channel.streams and len(self._channels) < self.most_channels:
                channel = _Channel(self.address)
                self._channels.append(channel)
            channel.streams += 1
        try:
            yield channel
        finally:
            with self._lock:
                channel.streams -= 1

    @contextlib.contextmanager
    def _running(self, rpc: grpc.Future[bytes], scope: Scope) -> Iterator[None]:
        """However the block ends, the RPC does not outlive it."""
        try:
            yield
        except (grpc.RpcError, grpc.FutureCancelledError) as error:
            raise self._translate(error, scope) from None
        finally:
            rpc.cancel()
            scope.forget(rpc)

    def _translate(self, error: Exception, scope: Scope) -> Exception:
        # gRPC's errors are their own frames' locals. The cycle would hold the call's arrays.
        error.__traceback__ = None
        scope.raise_if_failed()
        if self._closed:
            return self.closed_error()
        if not isinstance(error, grpc.RpcError):
            return error

        code = error.code()
        message = error.details() or code.name
        trailers = cast("Iterable[tuple[str, str]]", error.trailing_metadata() or ())
        reason = dict(trailers).get(_REASON_TRAILER)
        # Without a reason the failure is gRPC's own, and its words do not say what to do.
        if reason is None and code == grpc.StatusCode.UNAVAILABLE:
            message = f"cannot reach {self.address}; is solventd running there? ({message})"
        elif reason is None and code == grpc.StatusCode.DEADLINE_EXCEEDED:
            message = f"no answer from {self.address} within the timeout of {scope.timeout} s"
        elif reason == "ARRAY_NOT_FOUND":
            # The client never sends a handle that it has released.
            message = (
                "a resident array's lease expired, as happens when this process is suspended or "
                f"cut off for longer than the server's --array-ttl; make it again ({message})"
            )
        return _errors.from_status(code, message, reason)


def was_refused(rpc: grpc.Future[bytes]) -> bool:
    """Whether a finished call ended in a way that may be worth a retry."""
    code = cast("grpc.Call", rpc).code()
    return code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)


def _fed(requests: Iterator[bytes], scope: Scope) -> Iterator[bytes]:
    """Hands a failure of `requests` to the caller. gRPC would log it and say UNKNOWN."""
    try:
        yield from requests
    except Exception as failure:
        scope.fail(failure)
