"""Reductions by segment."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.jobs import assert_carries_on
from harness.reductions import (
    DTYPES,
    assert_near,
    assert_reductions_of,
    reductions_of,
    result_dtype,
    sample,
)
from harness.refusals import refused
from harness.stub import assert_same_bits, from_wire, reduce_step, run_request, run_step
from solvent.v1.operations_pb2 import Step

# Either side of each length at which a GPU changes its method.
EDGES = [1, 2, 3, 4, 5, 13, 64, 65, 129, 511, 512, 4095, 4096, 4097, 8191, 8192, 12_289]
every_dtype = pytest.mark.parametrize("dtype", DTYPES)


def segment_step(op, values, offsets, result, **options):
    options = {"op": f"REDUCE_OP_{op.upper()}", **options}
    return Step(inputs=[values, offsets], outputs=[result], segment_reduce=options)


def by_segment(stub, op, values, offsets, **options):
    options = segment_step(op, "", "", "", **options).segment_reduce
    return run_step(stub, [values, offsets], 1, segment_reduce=options)[0]


def every_way(stub, values, offsets):
    names = reductions_of(values.dtype)
    steps = [segment_step(op, "v", "o", name, **options) for name, (op, options) in names.items()]
    outputs = stub.Run(run_request({"v": values, "o": offsets}, steps, list(names))).outputs
    return {name: from_wire(outputs[name]) for name in names}


def offsets_of(lengths, start=0):
    return np.cumsum([start, *lengths])


def of_nothing(name, dtype):
    if name == "sum" or name.startswith("norm"):
        return 0
    if name.startswith("arg"):
        return -1
    if name in ("min", "max") and dtype.kind == "i":
        return np.iinfo(dtype).max if name == "min" else np.iinfo(dtype).min
    return np.nan


def assert_every_segment(stub, values, offsets):
    results, lengths = every_way(stub, values, offsets), np.diff(offsets)
    for name, result in results.items():
        assert (result.dtype, result.shape) == (result_dtype(name, values.dtype), lengths.shape)
        assert_array_equal(result[lengths == 0], of_nothing(name, values.dtype), err_msg=name)
    for length in np.unique(lengths[lengths > 0]):
        chosen = lengths == length
        rows = values[offsets[:-1][chosen, None] + np.arange(length)]
        assert_reductions_of(rows, {name: r[chosen] for name, r in results.items()}, axis=1)


def test_an_empty_segment_among_others(stub, dtype):
    results = every_way(stub, np.arange(1, 7, dtype=dtype), [0, 2, 2, 6])
    assert_array_equal(results["sum"], [3, 0, 18])
    assert_array_equal(results["min"], [1, np.nan, 3])
    assert_array_equal(results["argmin"], [0, -1, 0])
    assert_array_equal(results["argmax"], [1, -1, 3])


@every_dtype
def test_no_values_or_no_segments(stub, dtype):
    assert_every_segment(stub, np.empty(0, dtype), np.zeros(40, "int64"))
    assert_every_segment(stub, np.empty(0, dtype), np.array([0]))
    assert_every_segment(stub, np.ones(20_000, dtype), np.array([20_000]))


@every_dtype
def test_lengths_at_which_the_method_changes(stub, rng, dtype):
    offsets = offsets_of(rng.permutation([0, 0, *EDGES]))
    assert_every_segment(stub, sample(rng, offsets[-1], dtype), offsets)


@every_dtype
def test_many_short_segments(stub, rng, dtype):
    offsets = offsets_of(rng.integers(0, 33, 1200))
    assert_every_segment(stub, sample(rng, offsets[-1], dtype), offsets)


@every_dtype
def test_mixed_lengths_between_values_that_are_left_out(stub, rng, dtype):
    offsets = offsets_of(np.exp2(rng.uniform(-1, 14, 50)).astype(int), start=4099)
    values = sample(rng, offsets[-1] + 9001, dtype)
    values[: offsets[0]] = values[offsets[-1] :] = 2**31 - 1 if "int" in dtype else np.nan
    assert_every_segment(stub, values, offsets)


@pytest.mark.parametrize("count", [16_385, 16_386, 16_387, 16_388])
def test_short_segments_at_the_very_end(stub, rng, count):
    values = sample(rng, count, "float32")
    for lengths in ([9], [1, 1, 1, 1, 0]):
        assert_every_segment(stub, values, offsets_of(lengths, start=count - sum(lengths)))


def test_segments_whose_partial_results_merge_in_levels(stub, rng):
    lengths = [5, 257 * 4096 - 1, 257 * 4096, 70]
    offsets = offsets_of(lengths)
    values = rng.integers(-1000, 3000, offsets[-1], "int32")
    values[offsets[1:] - 1] = 5000
    sums = np.add.reduceat(values, offsets[:-1], dtype="int64")
    assert_array_equal(by_segment(stub, "sum", values, offsets), sums)
    assert_array_equal(by_segment(stub, "argmax", values, offsets), np.subtract(lengths, 1))


def test_so_many_segments_that_a_cpu_takes_them_in_slices(stub, devices, rng):
    count = 3_000_000 if devices.startswith("cpu") else 100_000
    offsets = np.cumsum(rng.integers(0, 4, count))
    values = rng.integers(-9, 9, offsets[-1], "int32")
    totals = np.concatenate([[0], np.cumsum(values, dtype="int64")])
    assert_array_equal(by_segment(stub, "sum", values, offsets), np.diff(totals[offsets]))


@pytest.mark.parametrize("length", [4, 70, 1500, 9002])
def test_hard_values_stay_in_their_segments(stub, rng, dtype, length):
    info = np.finfo(dtype)
    rows = sample(rng, (9, length), dtype)
    rows[1, [1, -1]] = np.nan
    rows[2, -1] = -np.inf
    rows[3, [1, -1]], rows[3, [0, -2]] = -9, 9
    rows[4] *= info.max / 4
    rows[5] *= info.smallest_normal
    rows[6] += 1 / np.sqrt(info.eps)
    rows[7] = np.where(np.arange(length) < length // 2, 0.75, -0.75) * info.max
    assert_every_segment(stub, rows.ravel(), offsets_of([length] * len(rows)))


def test_ddof_applies_to_each_segment(stub):
    values, offsets = np.array([7.0, 1, 3, 2, 4, 9]), [0, 0, 1, 3, 6]
    assert_near(by_segment(stub, "var", values, offsets, ddof=1), [np.nan, np.nan, 2, 13], 2)
    assert_array_equal(by_segment(stub, "std", values, offsets[:3], ddof=-1), [np.nan, 0])


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_same_bits_wherever_a_segment_lies(stub, rng, dtype):
    def cancelling(length):
        half = sample(rng, length // 2, dtype) * np.exp2(rng.integers(0, 100, length // 2))
        return np.concatenate([half, [1] * (length % 2), -rng.permutation(half)]).astype(dtype)

    segments = [cancelling(length) for length in (7, 64, 301, 2001, 9001, 20_001)]
    first = every_way(stub, np.concatenate(segments), offsets_of(map(len, segments)))
    for start in (1, 2, 4095):
        order = rng.permutation(len(segments))
        pieces = [np.full(start, np.nan, dtype), *(segments[i] for i in order)]
        moved = every_way(stub, np.concatenate(pieces), offsets_of(map(len, pieces)))
        for name, result in moved.items():
            assert_same_bits(result[1:], first[name][order])


@pytest.mark.parametrize("length", [4, 100, 20_000])
def test_integer_sums_are_exact_or_an_error(stub, length):
    values = np.repeat([2**63 - 1, 1 - 2**63], length // 2)
    values[-1] += 5
    assert by_segment(stub, "sum", values, [0, length]).tolist() == [5]
    with refused("INTEGER_OVERFLOW", "step 0 (segment_reduce)", "64 bits"):
        by_segment(stub, "sum", values, [0, length // 2, length])
    with refused("BAD_OFFSETS", "offsets[2] is 0"):
        by_segment(stub, "sum", values, [0, length // 2, 0])


def test_resident_inputs_and_a_chain(stub, arrays, rng):
    offsets = offsets_of(rng.integers(0, 300, 100))
    values = sample(rng, offsets[-1], "int32")
    resident = arrays.upload(values)
    halves = arrays.upload(np.stack([offsets // 2, offsets - offsets // 2]), device=resident.device)
    steps = [
        reduce_step("sum", "halves", "offsets", axes=[0]),
        segment_step("sum", "values", "offsets", "sums"),
        reduce_step("max", "sums", "greatest"),
    ]
    response = stub.Run(run_request({"values": resident, "halves": halves}, steps, ["greatest"]))
    sums = [part.sum(dtype="int64") for part in np.split(values, offsets[1:-1])]
    assert from_wire(response.outputs["greatest"]) == max(sums)


OUTSIDE = "expected 0 to 50000, the length of the array that they divide"
BAD_OFFSETS = {
    "decreases": ([0, 9000, 8999, 50_000], "offsets[2] is 8999; expected at least 9000"),
    "overruns": ([0, 3, 50_001], f"offsets[2] is 50001; {OUTSIDE}"),
    "starts below zero": ([-1, 3], f"offsets[0] is -1; {OUTSIDE}"),
    "starts past the end": ([50_001, 3], f"offsets[0] is 50001; {OUTSIDE}"),
    "falls below zero": ([5, -2], f"offsets[1] is -2; {OUTSIDE}"),
    "has no segments": ([50_001], f"offsets[0] is 50001; {OUTSIDE}"),
    "is wild": ([0, 2**63 - 1, -(2**63), 4], f"offsets[1] is {2**63 - 1}; {OUTSIDE}"),
    "is bad early and late": ([*range(700), 5, *range(9000), -1], "offsets[700] is 5; expected"),
    "overlaps over and over": ([0, 100, 0, 1000, 0, 50_000] * 3000, "offsets[2] is 0; expected"),
}


@pytest.mark.parametrize(("offsets", "message"), BAD_OFFSETS.values(), ids=BAD_OFFSETS)
def test_the_first_bad_offset_is_named(stub, arrays, offsets, message):
    values = np.ones(50_000, "float32")
    for given in (offsets, arrays.upload(offsets)):
        with refused("BAD_OFFSETS", f"step 0 (segment_reduce): {message}"):
            by_segment(stub, "sum", values, given)
    assert_carries_on(stub)


def test_bad_offsets_that_a_step_computed(stub):
    steps = [reduce_step("sum", "parts", "o", axes=[1]), segment_step("max", "v", "o", "r")]
    with refused("BAD_OFFSETS", "step 1 (segment_reduce): offsets[1] is 4; expected 0 to 3"):
        stub.Run(run_request({"parts": [[0, 0], [2, 2]], "v": np.ones(3)}, steps, ["r"]))


@pytest.mark.parametrize(
    ("op", "values", "offsets", "options", "reason", "message"),
    [
        ("sum", [[1.0]], [0, 1], {}, "BAD_SHAPE", "values has shape [1, 1]; expected a vector"),
        ("sum", [1.0], [[0, 1]], {}, "BAD_SHAPE", "offsets has shape [1, 2]"),
        ("sum", [1.0], np.empty(0, "int64"), {}, "BAD_SHAPE", "offsets has shape [0]"),
        ("sum", [1.0], [0.0, 1.0], {}, "BAD_DTYPE", "offsets has dtype float64; expected int64"),
        ("min", [1j], [0, 1], {}, "BAD_DTYPE", "values has dtype complex128"),
        ("sum", [1.0], [0, 1], {"ddof": 1}, "BAD_OPTION", "ddof is 1"),
        ("sum", [1.0], [0, 1], {"ord": "NORM_ORDER_ONE"}, "BAD_OPTION", "ord is 1"),
        ("unspecified", [1.0], [0, 1], {}, "UNKNOWN_OPERATION", "op is 0"),
    ],
)
def test_bad_arguments(stub, op, values, offsets, options, reason, message):
    with refused(reason, message):
        by_segment(stub, op, values, offsets, **options)
