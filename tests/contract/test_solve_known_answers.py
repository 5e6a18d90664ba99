"""Small systems with answers worked out on paper, each of a kind that trips other libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.stub import from_wire, run_request, solve_step
from solvent import Status
from solvent.v1.operations_pb2 import Step


def assert_to_rounding(x, expected):
    assert x.shape == np.shape(expected)
    assert_allclose(x, expected, rtol=4 * np.finfo(x.dtype).eps, equal_nan=True)


def test_one_singular_system_fails_alone(client, dtype):
    a = np.array([[[2, 1], [1, 3]], [[1, 2], [2, 4]], np.eye(2)], dtype)
    x, status = client.solve_ex(a, np.array([3, 4], dtype))
    assert status.tolist() == [Status.OK, Status.SINGULAR, Status.OK]
    assert_to_rounding(x, [[1, 1], [np.nan, np.nan], [3, 4]])


def test_singularity_that_rounding_hides_is_flagged(client, dtype):
    a = np.arange(1, 10, dtype=dtype).reshape(3, 3)
    _, status = client.solve_ex(a, np.ones(3, dtype))
    assert status in (Status.SINGULAR, Status.NEAR_SINGULAR)


@pytest.mark.parametrize(
    ("dtype", "n"),
    [
        ("float32", 3),
        ("float64", 3),
        ("float32", 100),
        ("float64", 100),
        ("float32", 2000),
        ("float64", 2000),
    ],
)
def test_all_nan_matrix_harms_neither_its_neighbours_nor_the_next_job(client, dtype, n):
    a = np.stack([np.eye(n, dtype=dtype)] * 3)
    a[1] = np.nan
    b = np.arange(n, dtype=dtype)
    x, status = client.solve_ex(a, b)
    assert status.tolist() == [Status.OK, Status.NON_FINITE, Status.OK]
    assert_array_equal(x, [b, np.full(n, np.nan), b])
    assert client.solve([[2]], [6]) == [3]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        pytest.param([[0, 1], [1, 0]], [3, 4], [4, 3], id="zero"),
        pytest.param([[1e-20, 1], [1, 1]], [1, 2], [1, 1], id="tiny"),
        pytest.param([[1e-20, -1], [-1, 1]], [-1, 0], [1, 1], id="negative"),
    ],
)
def test_bad_first_pivot_is_swapped_away(client, dtype, a, b, expected):
    assert_to_rounding(client.solve(np.array(a, dtype), np.array(b, dtype)), expected)


def test_pivot_whose_reciprocal_overflows(client):
    tiny = np.float32(1e-40)
    assert_to_rounding(client.solve(tiny * np.eye(2, dtype=np.float32), [tiny, tiny]), [1, 1])


def test_solution_that_overflows_is_non_finite(client):
    x, status = client.solve_ex(1e-200 * np.eye(2), [1e200, 1e200])
    assert status == Status.NON_FINITE
    assert np.isnan(x).all()


def test_more_systems_than_a_grid_axis_holds(client, dtype):
    count = 65_537
    k = np.arange(count)
    factor = (k + 1.0)[:, np.newaxis, np.newaxis]
    expected = np.stack([k, np.ones(count)], axis=-1)[..., np.newaxis]
    x = client.solve((factor * np.eye(2)).astype(dtype), (factor * expected).astype(dtype))
    assert_to_rounding(x, expected)


def test_offsets_past_two_gibibytes(roomy_stub):
    count, n = 4200, 256
    k = np.broadcast_to(np.arange(float(count))[:, np.newaxis, np.newaxis], (count, n, 1))
    # An outer product makes the matrices on the device, as one array.
    inputs = {"each": 2 * np.eye(n)[..., np.newaxis], "ones": np.ones((count, 1, 1, 1)), "b": 2 * k}
    steps = [Step(inputs=["each", "ones"], outputs=["a"], vecdot={}), solve_step()]
    outputs = roomy_stub.Run(run_request(inputs, steps, ["x", "status"])).outputs
    assert not from_wire(outputs["status"]).any()
    assert_array_equal(from_wire(outputs["x"]), k)


def test_two_dimensional_b_is_a_matrix_and_not_a_stack_of_vectors(client):
    b = np.array([[2.0, 4.0], [6.0, 8.0]])
    assert_array_equal(client.solve([np.eye(2), 2 * np.eye(2)], b), [b, b / 2])


@pytest.mark.parametrize("order", ["C", "F"])
def test_order_and_strides_in_memory_do_not_matter(client, order):
    a = np.array([[1.0, 2.0], [0.0, 1.0]], order=order)
    b = np.array([[5.0, 9.0], [2.0, 9.0]])[:, 0]
    assert_array_equal(client.solve(a, b), [1, 2])
