"""Systems that span much of their dtype's range, where scaling could do harm.

A normwise bound cannot see a small entry that was lost, so every entry of x is checked.
"""

import numpy as np
import pytest

from solvent import Status

# name: (dtype, a, b, x)
CASES = {
    "diagonal": ("float64", np.diag([1e300, 1e-300]), [1, 1], [1e-300, 1e300]),
    "diagonal32": ("float32", np.diag([1e30, 1]), [1, 1e30], [1e-30, 1e30]),
    "wide_b": ("float64", np.eye(2), [1e308, 1e-300], [1e308, 1e-300]),
    "wide_b32": ("float32", np.eye(2), [3e38, 1e-34], [3e38, 1e-34]),
    "wide_row": ("float64", [[1e250, 1e-250], [0, 1e-250]], [2, 1], [1e-250, 1e250]),
    "wide_rows": ("float64", [[1e250, 1e-250], [1e250, 2e-250]], [2, 3], [1e-250, 1e250]),
    "wide_rows32": ("float32", [[1e30, 1e-30], [1e30, 2e-30]], [2, 3], [1e-30, 1e30]),
    "huge_row": ("float64", [[1e300, 1e300], [0, 1]], [0, 1], [-1, 1]),
    "huge_x": ("float64", [[1, 1], [1, 1 + 2**-30]], [0, 2.0**985], [-(2.0**1015), 2.0**1015]),
    "huge_x32": ("float32", [[1024, 1024], [0, 1e-30]], [0, 1], [-1e30, 1e30]),
    "b_overflows_on_the_way": ("float64", [[1, 1], [1, -1]], [1.5e308, -1.5e308], [0, 1.5e308]),
    "subnormal_inner_pivot": (
        "float32",
        [[1, 1, 0], [0, 2.0**-140, 1], [0, 2.0**-140, 2]],
        [2.0**100, 2.0**-40, 2.0**-40],
        [0, 2.0**100, 0],
    ),
}


def in_a_corner(n, dtype, a, b):
    """The system beside enough of the identity to make its order n."""
    big_a, big_b = np.eye(n, dtype=dtype), np.ones(n, dtype)
    big_a[: len(b), : len(b)], big_b[: len(b)] = a, b
    return big_a, big_b


@pytest.mark.parametrize(("n", "copies"), [(3, 1), (32, 1), (40, 1), (40, 5)])
@pytest.mark.parametrize("case", CASES)
def test_every_entry_of_x_is_right(client, case, n, copies):
    dtype, a, b, expected = CASES[case]
    a, b = in_a_corner(n, dtype, a, b)
    x, status = client.solve_ex(np.stack([a] * copies), b)
    assert status.max() <= Status.NEAR_SINGULAR
    expected = np.tile([*expected, *np.ones(n - len(expected))], (copies, 1))
    np.testing.assert_allclose(x, expected, rtol=8 * np.finfo(dtype).eps, atol=0)


@pytest.mark.parametrize(("n", "ratio"), [(32, 11), (34, 10)])
def test_ordinary_data_whose_x_nearly_overflows(client, n, ratio):
    a = (np.eye(n) - ratio * np.eye(n, k=1)).astype("float32")
    expected = [(ratio ** (n - i) - 1) / (ratio - 1) for i in range(n)]
    x = client.solve(a, np.ones(n, "float32"))
    np.testing.assert_allclose(x, expected, rtol=n * np.finfo("float32").eps)


def test_many_right_hand_sides_of_no_length_are_no_work(client):
    x, status = client.solve_ex(np.zeros((0, 0)), np.zeros((1000, 0, 10**9)))
    assert x.shape == (1000, 0, 10**9)
    assert (status == Status.OK).all()
