"""The bytes of resident arrays: written, read, computed on and kept."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harness.arrays import Arrays, random_bits
from harness.load import device_names, holdings, wait_for_holdings
from harness.reductions import REDUCTIONS, reduce_every_way
from harness.streams import pieces, run_stream
from harness.stub import (
    MIB,
    Stub,
    assert_same_bits,
    from_wire,
    reduce_step,
    run_request,
    solve_request,
    solve_step,
)
from harness.systems import assert_solves, random_systems

every_dtype = pytest.mark.parametrize("kind", ["float32", "float64", "uint8", "int64"])
every_shape = pytest.mark.parametrize("shape", [(), (0,), (3, 0, 5), (7,), (301, 1009)], ids=str)


@every_dtype
@every_shape
def test_array_comes_back_as_it_was_written(arrays, rng, kind, shape):
    values = random_bits(rng, shape, kind)
    array = arrays.upload(values)
    assert array.device in device_names(arrays.stub)
    assert_same_bits(arrays.download(array), values)


@every_dtype
@every_shape
def test_run_without_steps_is_an_upload(arrays, rng, kind, shape):
    values = random_bits(rng, shape, kind)
    unary = arrays.stub.Run(run_request({"x": values}, keep=["x"]))
    streamed = run_stream(arrays.stub, {"x": values}, keep=["x"])
    for response in (unary, streamed):
        kept = arrays.kept_by(response)["x"]
        assert not response.outputs
        assert kept.device == response.report.device
        assert_same_bits(arrays.download(kept), values)


def test_ranges_in_any_order_and_of_any_size(arrays, rng):
    values = random_bits(rng, [9 * MIB // 8 + 1], "float64")
    data = values.tobytes()
    cuts = [0, 1, 4, 4, 4099, 3 * MIB + 5, *range(3 * MIB + 6, len(data), 250_007), len(data)]
    ranges = [(cuts[i], data[cuts[i] : cuts[i + 1]]) for i in rng.permutation(len(cuts) - 1)]
    array = arrays.create(values.shape)
    assert arrays.write(array, ranges) == len(data)
    assert_same_bits(arrays.download(arrays.seal(array)), values)


def test_the_later_of_overlapping_ranges_stays(arrays, rng):
    expected = bytearray(3 * MIB)
    array = arrays.reserve(len(expected))
    for _ in range(2):
        ranges = [(0, rng.bytes(len(expected)))]
        ranges += [(int(start), rng.bytes(300_001)) for start in rng.integers(0, 2 * MIB, 30)]
        assert arrays.write(array, ranges) == sum(len(data) for _, data in ranges)
        for start, data in ranges:
            expected[start : start + len(data)] = data
    assert_same_bits(arrays.download(arrays.seal(array)), np.frombuffer(expected, "u1"))


def test_connections_share_an_upload_and_a_download(arrays, rng):
    connections, share = 4, 5 * MIB + 3
    values = random_bits(rng, [connections * share], "uint8")
    array = arrays.reserve(values.nbytes)
    ranges = list(pieces(values, 700_001))

    def write(i):
        with Stub(arrays.stub.address) as stub:
            return Arrays(stub).write(array, ranges[i::connections])

    def read(i):
        with Stub(arrays.stub.address) as stub:
            return Arrays(stub).read(array, offset=i * share, length=share)

    with ThreadPoolExecutor(connections) as pool:
        assert sum(pool.map(write, range(connections))) == values.nbytes
        arrays.seal(array)
        assert_same_bits(from_wire(array, b"".join(pool.map(read, range(connections)))), values)


def test_read_gives_the_range_asked_for(arrays, rng):
    size = 6 * MIB + 8
    values = random_bits(rng, [size // 8], "float64")
    array, data = arrays.upload(values), values.tobytes()
    extents = [(0, 1), (3, 2), (size - 1, 1), (MIB - 1, MIB + 2), (1, 5 * MIB), (0, size)]
    extents.append((8, 0))
    for offset, length in extents:
        assert arrays.read(array, offset=offset, length=length) == data[offset : offset + length]
    for offset in (5 * MIB + 1, size):
        assert arrays.read(array, offset=offset) == data[offset:]


@pytest.mark.parametrize(("count", "n"), [(3, 4), (501, 8), (5, 70)])
def test_solve_of_resident_inputs_leaves_them_as_they_were(arrays, rng, dtype, count, n):
    a, b = random_systems(rng, (count,), n, 2, dtype)
    resident_a, resident_b = arrays.upload(a), arrays.upload(b)
    inline = from_wire(arrays.stub.Solve(solve_request(a, b)).x)
    for inputs in [(resident_a, b), (a, resident_b), (resident_a, resident_b)]:
        x = from_wire(arrays.stub.Solve(solve_request(*inputs)).x)
        assert_solves(a, b, x)
        if n <= 32:
            assert_same_bits(x, inline)
    assert_same_bits(arrays.download(resident_a), a)
    assert_same_bits(arrays.download(resident_b), b)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_reductions_of_a_resident_array_have_the_bits_of_an_inline_one(arrays, rng, dtype, axis):
    x = rng.normal(size=(67, 1031)).astype(dtype)
    resident = reduce_every_way(arrays.stub, arrays.upload(x), axis, dtype=dtype)
    inline = reduce_every_way(arrays.stub, x, axis)
    for name in REDUCTIONS:
        assert_same_bits(resident[name], inline[name])


def test_one_handle_as_two_inputs(arrays, rng):
    a, _ = random_systems(rng, (9,), 5, 1, "float64")
    array = arrays.upload(a)
    assert_solves(a, a, from_wire(arrays.stub.Solve(solve_request(array, array)).x))


@pytest.mark.parametrize("count", [3, 3001])
def test_keep_takes_inputs_intermediates_and_returned_outputs(arrays, rng, dtype, count):
    a, b = random_systems(rng, (count,), 6, 2, dtype)
    steps = [solve_step(), reduce_step("max", "x", "peaks", axes=[1])]
    steps.append(reduce_step("argmin", "peaks", "lowest"))
    keep = ["a", "x", "peaks", "status"]
    response = arrays.stub.Run(run_request({"a": a, "b": b}, steps, ["x", "lowest"], keep=keep))
    kept = arrays.kept_by(response)
    assert (set(response.outputs), set(kept)) == ({"x", "lowest"}, set(keep))
    assert {array.device for array in kept.values()} == {response.report.device}

    x = from_wire(response.outputs["x"])
    assert_solves(a, b, x)
    assert from_wire(response.outputs["lowest"]) == x.max(axis=1).argmin()
    expected = {"a": a, "x": x, "peaks": x.max(axis=1), "status": np.zeros(count, "uint8")}
    for name, values in expected.items():
        assert_same_bits(arrays.download(kept[name]), values)

    size = sum(-(-values.nbytes // 256) * 256 for values in expected.values())
    held = {"resident_arrays": len(keep), "resident_bytes": size, "pool_used_bytes": size}
    wait_for_holdings(arrays.stub, held)


def test_kept_output_feeds_the_next_job(arrays, rng, dtype):
    a, b = random_systems(rng, (40,), 7, 1, dtype)
    first = arrays.stub.Run(run_request({"a": a, "b": b}, [solve_step()], keep=["a", "x"]))
    kept = arrays.kept_by(first)
    assert not first.outputs
    second = arrays.stub.Solve(solve_request(kept["a"], kept["x"]))
    assert_solves(a, arrays.download(kept["x"]), from_wire(second.x))


def test_second_handle_shares_the_memory_and_outlives_the_first(arrays, rng):
    values = random_bits(rng, [MIB], "uint8")
    first = arrays.upload(values)
    second = arrays.kept_by(arrays.stub.Run(run_request({"x": first}, keep=["x"])))["x"]
    assert second.handle != first.handle
    assert second.device == first.device
    assert holdings(arrays.stub)["resident_bytes"] == MIB
    arrays.release(first)
    assert_same_bits(arrays.download(second), values)
    assert holdings(arrays.stub)["resident_bytes"] == MIB
