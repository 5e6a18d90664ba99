"""Bad requests about resident arrays and job options are refused by name, and hold nothing."""

import numpy as np
import pytest

from harness.refusals import refused
from harness.stub import reduce_request, run_request, solve_step
from solvent.v1.array_pb2 import DTYPE_FLOAT64, Array, ResidentArray
from solvent.v1.resident_pb2 import CreateArrayRequest, WriteArrayRequest

SYSTEM = {"a": np.eye(2), "b": np.ones(2)}

BAD_CREATIONS = {
    "no dtype": ({"dtype": 0, "shape": [2]}, "BAD_DTYPE", ["dtype"]),
    "unknown dtype": ({"dtype": 99}, "BAD_DTYPE", ["dtype", 99]),
    "negative length": ({"shape": [2, -3]}, "BAD_SHAPE", ["[2, -3]"]),
    "overflow": ({"shape": [2**32, 2**32]}, "SIZE_OVERFLOW", [2**32]),
    "too many axes": ({"shape": [1] * 1000}, "LIMIT_EXCEEDED", ["1000 axes"]),
    "unknown device": ({"job": {"device": "tpu:7"}}, "UNKNOWN_DEVICE", ["tpu:7"]),
    "unknown priority": ({"job": {"priority": 9}}, "BAD_OPTION", ["priority", 9]),
}


@pytest.mark.parametrize("case", BAD_CREATIONS)
def test_bad_creation(arrays, case):
    fields, reason, mentions = BAD_CREATIONS[case]
    with refused(reason, *mentions):
        arrays.stub.CreateArray(CreateArrayRequest(**{"dtype": DTYPE_FLOAT64} | fields))


@pytest.mark.parametrize(("offset", "length"), [(-1, 2), (999, 2), (1001, 0), (2**63 - 1, 2)])
def test_range_outside_the_array(arrays, offset, length):
    array = arrays.reserve(1000)
    arrays.write(array, [(0, bytes(1000))])
    with refused("BAD_LENGTH", offset, 1000):
        arrays.write(array, [(offset, b"\1" * length)])
    arrays.seal(array)
    with refused("BAD_LENGTH", offset, 1000):
        arrays.read(array, offset=offset, length=length)
    assert arrays.read(array) == bytes(1000)


@pytest.mark.parametrize("length", [-1, 1001, 2**63 - 1])
def test_read_of_a_bad_length(arrays, length):
    with refused("BAD_LENGTH", length):
        arrays.read(arrays.upload(np.zeros(1000, "uint8")), offset=1, length=length)


def test_write_names_one_array_in_its_first_message(arrays):
    one, other = arrays.reserve(1), arrays.reserve(1)
    for handles in ([], [""], [one.handle, other.handle]):
        with refused("BAD_MESSAGE"):
            arrays.stub.WriteArray(WriteArrayRequest(handle=each, data=b"x") for each in handles)
    with refused("INCOMPLETE"):
        arrays.seal(other)


def test_made_up_handle_of_this_replica(arrays):
    handle = arrays.upload([1.0]).handle
    for wrong in (handle[:-1], handle + "0", handle.split("-")[0] + "-"):
        with refused("ARRAY_NOT_FOUND"):
            arrays.read(ResidentArray(handle=wrong))


@pytest.mark.parametrize(
    "fields", [{"data": bytes(8)}, {"values": [1]}, {"shape": [2]}, {"dtype": DTYPE_FLOAT64}]
)
def test_handle_comes_with_no_other_field(arrays, fields):
    x = Array(handle=arrays.upload([1.0]).handle, **fields)
    with refused("BAD_LENGTH", "handle"):
        arrays.stub.Reduce(reduce_request("sum", x))


def test_resident_input_is_checked_as_an_inline_one_is(arrays):
    with refused("BAD_DTYPE", "complex128"):
        arrays.stub.Reduce(reduce_request("max", arrays.upload(np.ones(3, complex))))


BAD_JOBS = {
    "keep of nothing": ({"keep": ["absent"]}, "BAD_NAME", ["keep", "absent"]),
    "keep twice": ({"keep": ["x", "x"]}, "BAD_NAME", ["keep", '"x"']),
    "check of nothing": ({"checks": ["absent"]}, "BAD_NAME", ["checks", "absent"]),
    "check of an input": ({"checks": ["a"]}, "BAD_NAME", ["checks", '"a"']),
    "check of an output": ({"checks": ["x"]}, "BAD_NAME", ['"x"']),
    "unknown priority": ({"job": {"priority": 99}}, "BAD_OPTION", ["priority", 99]),
    "unknown device": ({"job": {"device": "tpu:7"}}, "UNKNOWN_DEVICE", ["tpu:7"]),
}


@pytest.mark.parametrize("case", BAD_JOBS)
def test_bad_job(arrays, case):
    fields, reason, mentions = BAD_JOBS[case]
    with refused(reason, *mentions):
        arrays.stub.Run(run_request(SYSTEM, [solve_step()], ["x"], **{"keep": ["b"]} | fields))
