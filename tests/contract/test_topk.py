"""The k best along an axis, against a stable sort."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harness.arrays import random_bits
from harness.refusals import refused
from harness.stub import assert_same_bits, from_wire, reduce_step, run_request, run_step
from solvent.v1 import operations_pb2

# Rows, their length and k: each of a GPU's routes, and the limits between them.
SIZES = [
    *((5001, 1, 1), (2001, 7, 3), (301, 32, 32)),  # Ranking.
    *((301, 33, 32), (101, 257, 1), (9, 4099, 8), (2, 8195, 5), (1, 270_001, 32)),  # Insertion.
    *((201, 33, 33), (51, 177, 40), (3, 2048, 2048), (3, 2049, 2049)),  # Sorting alone.
    *((51, 169, 33), (3, 5000, 2048), (3, 9001, 2049)),  # Selection by blocks.
    (2, 70_001, 100),  # Selection by the whole device.
]


@pytest.fixture(params=["float32", "float64", "int32", "int64"])
def dtype(request):
    return np.dtype(request.param)


def topk(stub, x, **options):
    return run_step(stub, [x], 2, topk=options)


def best_first(x, axis, smallest):
    """NumPy sorts NaN last, and -0.0 with 0.0."""
    reversed_order = -x if x.dtype.kind == "f" else ~x
    return np.argsort(x if smallest else reversed_order, axis, kind="stable")


def assert_right(stub, x, k, axis=-1, smallest=False):
    values, indices = topk(stub, x, k=k, axis=axis, smallest=smallest)
    expected = best_first(x, axis, smallest).take(range(k), axis)
    assert_same_bits(indices, expected)
    assert_same_bits(values, np.take_along_axis(x, expected, axis))


def extremes(dtype):
    if dtype.kind == "i":
        return np.array([np.iinfo(dtype).min, -1, 0, 1, np.iinfo(dtype).max], dtype)
    tiny = np.finfo(dtype).smallest_subnormal
    return np.array([-np.inf, -tiny, -0.0, 0.0, tiny, np.inf, np.nan, -np.nan], dtype)


def test_known_answers(stub):
    x = np.array([5, np.nan, -0.0, 7, 0.0, 5, -np.inf])
    assert topk(stub, x, k=7)[1].tolist() == [3, 0, 5, 2, 4, 6, 1]
    values, indices = topk(stub, x, k=4, smallest=True)
    assert indices.tolist() == [6, 2, 4, 0]
    assert_same_bits(values, np.array([-np.inf, -0.0, 0.0, 5]))


@pytest.mark.parametrize(("rows", "length", "k"), SIZES)
def test_any_bits_and_many_ties(stub, rng, dtype, rows, length, k):
    smallest = bool(rng.integers(2, size=length)[-1])
    assert_right(stub, random_bits(rng, (rows, length), dtype), k, smallest=smallest)
    assert_right(stub, rng.choice(extremes(dtype), (rows, length)), k, smallest=not smallest)


@pytest.mark.parametrize(("length", "k"), [(20, 9), (300, 9), (9000, 9), (200, 90), (3000, 90)])
def test_rows_that_are_sorted_equal_or_close(stub, rng, dtype, length, k):
    rising = np.arange(length).astype(dtype)
    close = (np.ones(1, dtype).view(f"i{dtype.itemsize}") + rng.permutation(length)).astype(
        f"i{dtype.itemsize}"
    )
    equal = [np.full(length, value) for value in extremes(dtype)[[0, -1]]]
    x = np.stack([rising, rising[::-1], close.view(dtype), *equal])
    for smallest in (False, True):
        assert_right(stub, x, k, smallest=smallest)


@pytest.mark.parametrize(("length", "k"), [(5, 2), (70, 4), (70, 50), (1500, 50), (8200, 3)])
def test_any_axis(stub, rng, dtype, length, k):
    x = rng.integers(-300, 300, (length, 2, 3)).astype(dtype)
    assert_right(stub, x, k, axis=0)
    assert_right(stub, x.swapaxes(0, 1), k, axis=-2, smallest=True)


def test_jobs_that_may_share_a_launch(stub, rng):
    jobs = [(rng.random((1 + i % 3, 40, 2)), 3, 1, i % 4 == 0) for i in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda job: assert_right(stub, *job), jobs))


@pytest.mark.parametrize(
    ("shape", "k"), [((3, 4), 0), ((1 << 40, 0), 0), ((0, 1 << 40), 1 << 39)], ids=str
)
def test_empty_results(stub, dtype, shape, k):
    values, indices = topk(stub, np.ones(shape, dtype), k=k)
    assert_same_bits(values, np.empty((shape[0], k), dtype))
    assert_same_bits(indices, np.empty((shape[0], k), "int64"))


def test_resident_input_in_a_chain(arrays, rng):
    x = rng.standard_normal((101, 300))
    steps = [
        operations_pb2.Step(inputs=["x"], outputs=["values", "indices"], topk={"k": 10}),
        reduce_step("min", "values", "tenth", axes=[1]),
    ]
    response = arrays.stub.Run(run_request({"x": arrays.upload(x)}, steps, ["tenth"]))
    assert_same_bits(from_wire(response.outputs["tenth"]), np.sort(x)[:, -10])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": -1}, "k is -1; expected 0 to 3, the length of axis -1 in x of shape [2, 3]"),
        ({"k": 3, "axis": 0}, "k is 3; expected 0 to 2"),
        ({"k": 1, "axis": 2}, "axis 2 is out of range for x of shape [2, 3]; expected -2 to 1"),
        ({"k": 1, "axis": -3}, "axis -3 is out of range"),
    ],
)
def test_bad_option_is_refused(stub, options, message):
    with refused("BAD_OPTION", message):
        topk(stub, np.ones((2, 3)), **options)


def test_bad_array_is_refused(stub):
    for kind in ("uint8", "complex64", "complex128"):
        with refused("BAD_DTYPE", f"x has dtype {kind}; expected float32, float64, int32 or int64"):
            topk(stub, np.ones(3, kind), k=1)
    with refused("BAD_SHAPE", "x has shape []; expected at least one axis"):
        topk(stub, np.ones(()), k=1)
    with refused("SIZE_OVERFLOW", "indices: "):
        topk(stub, np.ones((0, 1 << 48), "float32"), k=1 << 48)
