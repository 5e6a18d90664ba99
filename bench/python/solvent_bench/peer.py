"""What one would write without Solvent: a unary grpcio server around CuPy, and its client.

It borrows Solve's messages, each of which carries an array as one field of bytes.

    python -m solvent_bench.peer cupy|numpy
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import grpc
import numpy as np

from solvent.v1.array_pb2 import Array
from solvent.v1.service_pb2 import SolveRequest, SolveResponse
from solvent_bench.timing import Floats

_Solver = Callable[[Floats, Floats], Floats]

_OPTIONS = (
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
)


def _pack(array: Floats, message: Array) -> None:
    message.shape.extend(array.shape)
    message.data = array.tobytes()


def _unpack(message: Array) -> Floats:
    return np.frombuffer(message.data, np.float64).reshape(tuple(message.shape))


def connect(address: str) -> _Solver:
    call: grpc.UnaryUnaryMultiCallable[SolveRequest, SolveResponse]
    call = grpc.insecure_channel(address, _OPTIONS).unary_unary(
        "/Peer/Solve", SolveRequest.SerializeToString, SolveResponse.FromString
    )

    def solve(a: Floats, b: Floats) -> Floats:
        request = SolveRequest()
        _pack(a, request.a)
        _pack(b, request.b)
        return _unpack(call(request).x)

    return solve


def _cupy_solver() -> _Solver:
    try:
        cupy = importlib.import_module("cupy")
        cupy.cuda.Device().synchronize()
    except (ImportError, RuntimeError) as error:
        sys.exit(f"the peer needs CuPy and a GPU: {error}")
    return lambda a, b: cupy.asnumpy(cupy.linalg.solve(cupy.asarray(a), cupy.asarray(b)))


def _serve(solver: _Solver) -> None:
    def solve(request: SolveRequest, _: grpc.ServicerContext) -> SolveResponse:
        response = SolveResponse()
        _pack(solver(_unpack(request.a), _unpack(request.b)), response.x)
        return response

    method = grpc.unary_unary_rpc_method_handler(
        solve, SolveRequest.FromString, SolveResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("Peer", {"Solve": method})
    # CuPy makes its library handles once for each thread, so a second would start cold.
    server = grpc.server(ThreadPoolExecutor(1), [service], options=_OPTIONS)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(f"serving gRPC on 127.0.0.1:{port}", file=sys.stderr, flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    _serve(cast("_Solver", np.linalg.solve) if sys.argv[1] == "numpy" else _cupy_solver())
