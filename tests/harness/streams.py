"""The two ends of a streaming call: messages to send, and a reply held to its protocol."""

import queue
from types import SimpleNamespace

import numpy as np

from harness.stub import MIB, from_wire, run_request, wire_dtype
from solvent.v1.array_pb2 import Array
from solvent.v1.service_pb2 import RunStreamRequest


class Feed:
    """The requests of a call, which stays open until `close` or the end of a `with` block."""

    def __init__(self, *messages):
        self._messages = queue.SimpleQueue()
        self.send(*messages)

    def send(self, *messages):
        for message in messages:
            self._messages.put(message)

    def close(self):
        self._messages.put(None)

    def __iter__(self):
        return iter(self._messages.get, None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def declared(shape, dtype="float64"):
    """An input whose bytes follow in later messages."""
    return Array(dtype=wire_dtype(dtype), shape=shape)


def pieces(array, size=MIB):
    """An array's bytes, as (offset, bytes)."""
    data = np.ascontiguousarray(array).reshape(-1).view("u1")
    for offset in range(0, len(data), size):
        yield offset, data[offset : offset + size].tobytes()


def opening(*arguments, **fields):
    """RunStream's first message; takes what `run_request` takes."""
    return RunStreamRequest(run=run_request(*arguments, **fields))


def chunks(name, array, size=MIB):
    return (RunStreamRequest(input=name, data=data) for _, data in pieces(array, size))


def stream_messages(inputs, *arguments, chunk_bytes=MIB, **fields):
    """A job's messages. Inputs that are NumPy arrays go in chunks; the rest go in the opening."""
    streamed = {name: array for name, array in inputs.items() if isinstance(array, np.ndarray)}
    heads = {name: declared(array.shape, array.dtype) for name, array in streamed.items()}
    yield opening(inputs | heads, *arguments, **fields)
    for name, array in streamed.items():
        yield from chunks(name, array, chunk_bytes)


def run_stream(stub, *arguments, **fields):
    """Runs the job of `stream_messages`, and returns what `collect` does."""
    return collect(stub.RunStream(stream_messages(*arguments, **fields)))


def collect(responses):
    """RunStream's `outputs` as NumPy arrays, with its `report` and `kept`."""
    kinds, heads, data, result = [], {}, {}, None
    for response in responses:
        fields = {field.name for field, _ in response.ListFields()}
        assert fields in ({"progress"}, {"output_specs"}, {"output", "data"}, {"result"})
        kinds.append(min(fields))
        if response.output_specs:
            heads = dict(response.output_specs)
            data = {name: bytearray() for name in heads}
        elif response.data:
            assert len(response.data) <= MIB
            data[response.output] += response.data
        elif response.HasField("result"):
            result = response.result

    assert kinds == sorted(kinds, key=["progress", "output_specs", "data", "result"].index)
    assert kinds.count("output_specs") <= 1
    assert kinds.count("result") == 1
    assert not result.outputs
    assert not any(head.data or head.values for head in heads.values())
    outputs = {name: from_wire(head, data[name]) for name, head in heads.items()}
    return SimpleNamespace(outputs=outputs, report=result.report, kept=result.kept)
