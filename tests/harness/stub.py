"""The service as any gRPC client sees it, with nothing of the Python client in between."""

import functools

import grpc
import numpy as np

from harness.settings import PATIENCE
from solvent.v1 import array_pb2, operations_pb2, service_pb2

_DTYPES = {
    array_pb2.DTYPE_FLOAT32: np.dtype("<f4"),
    array_pb2.DTYPE_FLOAT64: np.dtype("<f8"),
    array_pb2.DTYPE_UINT8: np.dtype("u1"),
    array_pb2.DTYPE_INT64: np.dtype("<i8"),
}
_WIRE_DTYPES = {dtype: code for code, dtype in _DTYPES.items()}


class Stub:
    """Has an attribute for each method of ComputeService, such as `stub.Solve(request)`."""

    def __init__(self, address):
        self.channel = grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)])
        service = service_pb2.DESCRIPTOR.services_by_name["ComputeService"]
        for method in service.methods:
            call = self.channel.unary_unary(
                f"/{service.full_name}/{method.name}",
                request_serializer=getattr(service_pb2, method.input_type.name).SerializeToString,
                response_deserializer=getattr(service_pb2, method.output_type.name).FromString,
            )
            setattr(self, method.name, functools.partial(call, timeout=PATIENCE))

    def describe(self):
        return self.Describe(service_pb2.DescribeRequest())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()


def to_wire(array, dtype=None):
    array = np.asarray(array, dtype)
    return array_pb2.Array(dtype=_WIRE_DTYPES[array.dtype], shape=array.shape, data=array.tobytes())


def from_wire(message):
    return np.frombuffer(message.data, _DTYPES[message.dtype]).reshape(tuple(message.shape))


def reduce_options(op, **options):
    return operations_pb2.ReduceOptions(op=f"REDUCE_OP_{op.upper()}", **options)


def solve_request(a, b):
    return service_pb2.SolveRequest(a=to_wire(a), b=to_wire(b))


def reduce_request(op, x, **options):
    return service_pb2.ReduceRequest(x=to_wire(x), options=reduce_options(op, **options))


def solve_step(a="a", b="b", x="x", status="status"):
    return operations_pb2.Step(
        inputs=[a, b], outputs=[x, status], solve=operations_pb2.SolveOptions()
    )


def reduce_step(op, x, result, **options):
    return operations_pb2.Step(inputs=[x], outputs=[result], reduce=reduce_options(op, **options))


def run_request(inputs, steps, outputs):
    arrays = {name: to_wire(array) for name, array in inputs.items()}
    return service_pb2.RunRequest(inputs=arrays, steps=steps, outputs=outputs)


def reason_of(error):
    """The machine-readable reason in a failed call's trailer, or None."""
    return dict(error.trailing_metadata()).get("solvent-error-reason")
