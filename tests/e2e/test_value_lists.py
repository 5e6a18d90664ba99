"""Arrays as lists of numbers, as JSON clients send them."""

import numpy as np
from google.protobuf import json_format

from harness.stub import reduce_options, reduce_step, to_wire
from solvent.v1.array_pb2 import DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_INT64, Array
from solvent.v1.service_pb2 import ReduceRequest, RunRequest, SolveRequest


def test_solve_from_json_to_json(stub):
    text = """{"a": {"shape": [2, 2, 2], "values": [2, 0, 0, 4,  1, 2, 2, 4]},
               "b": {"shape": [2], "values": [3, 4]}}"""
    reply = json_format.MessageToDict(stub.Solve(json_format.Parse(text, SolveRequest())))
    assert reply["x"] == {
        "dtype": "DTYPE_FLOAT64",
        "shape": ["2", "2"],
        "values": [1.5, 1, "NaN", "NaN"],
    }
    assert reply["status"] == {"dtype": "DTYPE_UINT8", "shape": ["2"], "values": [0, 2]}


def test_float32_is_rounded_to_nearest(stub):
    x = Array(dtype=DTYPE_FLOAT32, shape=[2, 1], values=[0.1, 1e300])
    result = stub.Reduce(ReduceRequest(x=x, options=reduce_options("max", axes=[1]))).result
    assert result == Array(dtype=DTYPE_FLOAT32, shape=[2], values=[np.float32(0.1), np.inf])


def test_index_comes_back_as_a_number(stub):
    request = ReduceRequest(x=Array(shape=[3], values=[4, 1, 9]), options=reduce_options("argmax"))
    assert stub.Reduce(request).result == Array(dtype=DTYPE_INT64, values=[2])


def test_one_list_among_the_inputs_makes_the_reply_a_list(stub):
    request = SolveRequest(a=to_wire(2 * np.eye(2)), b=Array(shape=[2], values=[2, 6]))
    assert stub.Solve(request).x == Array(dtype=DTYPE_FLOAT64, shape=[2], values=[1, 3])


def test_bytes_alone_get_bytes(stub):
    request = SolveRequest(a=to_wire(2 * np.eye(2)), b=to_wire([2.0, 6.0]))
    assert stub.Solve(request).x == to_wire([1.0, 3.0])


def test_chain_on_a_scalar(stub):
    request = RunRequest(
        inputs={"x": Array(values=[-3])}, steps=[reduce_step("norm", "x", "r")], outputs=["r"]
    )
    assert stub.Run(request).outputs["r"] == Array(dtype=DTYPE_FLOAT64, values=[3])


def test_empty_list(stub):
    x = Array(dtype=DTYPE_FLOAT64, shape=[0, 2], values=[])
    request = ReduceRequest(x=x, options=reduce_options("sum", axes=[1]))
    assert stub.Reduce(request).result == Array(dtype=DTYPE_FLOAT64, shape=[0])


def test_list_without_a_shape_is_a_vector(stub):
    request = ReduceRequest(x=Array(values=[1, 2, 4]), options=reduce_options("sum", axes=[0]))
    assert stub.Reduce(request).result == Array(dtype=DTYPE_FLOAT64, values=[7])
