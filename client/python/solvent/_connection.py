"""The channel to one server. Nothing else in the package makes a gRPC call."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar, cast

import grpc
from google.protobuf.message import Message

from solvent import _errors
from solvent.v1 import service_pb2

_Response = TypeVar("_Response", bound=Message)

_SERVICE = service_pb2.DESCRIPTOR.services_by_name["ComputeService"].full_name
_REASON_TRAILER = "solvent-error-reason"
_CHANNEL_OPTIONS = (
    # The server bounds its own replies.
    ("grpc.max_receive_message_length", -1),
    # Otherwise a new client inherits the reconnection backoff of an older one that failed.
    ("grpc.use_local_subchannel_pool", 1),
    # By default a restarted server can go unnoticed for two minutes.
    ("grpc.max_reconnect_backoff_ms", 2000),
)
_LOOPBACK_PREFIXES = ("127.", "localhost:", "[::1]:")
_TOO_LARGE_ADVICE = "split the job, or raise the server's --max-message-size"


class Connection:
    """Makes calls, and turns their failures into Solvent's exceptions. Thread-safe."""

    def __init__(self, address: str, timeout: float | None) -> None:
        self.address = address
        self._timeout = timeout
        self._closed = False
        # gRPC would send even loopback calls to $http_proxy.
        proxy = ("grpc.enable_http_proxy", int(not address.startswith(_LOOPBACK_PREFIXES)))
        self._channel = grpc.insecure_channel(address, (*_CHANNEL_OPTIONS, proxy))
        try:
            self._max_message_bytes = self.describe().limits.max_message_bytes
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closed = True
        self._channel.close()

    def require_room(self, input_bytes: int) -> None:
        """Refuses inputs that no request could hold, before they are copied or sent."""
        if input_bytes >= self._max_message_bytes:
            raise _errors.ResourceExhausted(
                f"the inputs take {input_bytes} bytes, and {self.address} accepts "
                f"{self._max_message_bytes} in one request, headers included; "
                f"{_TOO_LARGE_ADVICE}",
                reason="LIMIT_EXCEEDED",
            )

    def describe(self) -> service_pb2.DescribeResponse:
        return self._call("Describe", service_pb2.DescribeRequest(), service_pb2.DescribeResponse)

    def solve(self, request: service_pb2.SolveRequest) -> service_pb2.SolveResponse:
        return self._call("Solve", request, service_pb2.SolveResponse)

    def reduce(self, request: service_pb2.ReduceRequest) -> service_pb2.ReduceResponse:
        return self._call("Reduce", request, service_pb2.ReduceResponse)

    def _call(self, method: str, request: Message, response_type: type[_Response]) -> _Response:
        try:
            call: grpc.UnaryUnaryMultiCallable[Message, _Response] = self._channel.unary_unary(
                f"/{_SERVICE}/{method}",
                request_serializer=type(request).SerializeToString,
                response_deserializer=response_type.FromString,
            )
            return call(request, timeout=self._timeout)
        except grpc.RpcError as error:
            raise self._translate(error) from None
        except ValueError:
            if self._closed:
                raise _errors.Error(f"the connection to {self.address} is closed") from None
            raise

    def _translate(self, error: grpc.RpcError) -> _errors.Error:
        code = error.code()
        message = error.details() or code.name
        trailers = cast("Iterable[tuple[str, str]]", error.trailing_metadata() or ())
        reason = dict(trailers).get(_REASON_TRAILER)
        # Without a reason the failure is gRPC's own, and its words do not say what to do.
        if reason is None and code == grpc.StatusCode.UNAVAILABLE:
            message = f"cannot reach {self.address}; is solventd running there? ({message})"
        elif reason is None and code == grpc.StatusCode.DEADLINE_EXCEEDED:
            message = f"no answer from {self.address} within the timeout of {self._timeout} s"
        elif reason is None and code == grpc.StatusCode.RESOURCE_EXHAUSTED:
            message = f"{message}; {_TOO_LARGE_ADVICE}"
        return _errors.from_status(code, message, reason)
