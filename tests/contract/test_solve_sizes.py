"""The backward-error bound at every size, on both sides of each change of routine."""

import numpy as np
import pytest

from harness.systems import (
    assert_solves,
    odd_count_copied_to_device,
    random_matrices,
    random_systems,
)
from solvent import Status

RIGHT_HAND_SIDES = (1, 2, 5, 33, 100)


def solve_and_check(client, a, b):
    x, status = client.solve_ex(a, b)
    assert status.shape == np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    assert not status.any(), f"a{list(a.shape)}, b{list(b.shape)}: statuses {np.unique(status)}"
    assert_solves(a, b, x)


@pytest.mark.parametrize("n", range(1, 41))
def test_every_small_size_alone_and_in_a_batch(client, rng, dtype, n):
    for k in RIGHT_HAND_SIDES:
        for batch in ((), (odd_count_copied_to_device(n, k, dtype),)):
            solve_and_check(client, *random_systems(rng, batch, n, k, dtype))


@pytest.mark.parametrize("n", [1, 2, 3, 7, 8, 9, 16, 17, 32, 33])
def test_batches_that_fill_a_warp_or_a_block_in_part(client, rng, dtype, n):
    for count in (1, 2, 3, 31, 33, 129):
        solve_and_check(client, *random_systems(rng, (count,), n, 1, dtype))


@pytest.mark.parametrize("n", [47, 63, 64, 65, 97, 127, 128, 160, 161, 257])
def test_awkward_sizes_alone_and_in_a_batch(client, rng, dtype, n):
    for k in RIGHT_HAND_SIDES:
        solve_and_check(client, *random_systems(rng, (), n, k, dtype))
    for k in (1, 33):
        batch = (odd_count_copied_to_device(n, k, dtype),)
        solve_and_check(client, *random_systems(rng, batch, n, k, dtype))


@pytest.mark.parametrize(
    ("count", "n", "k"),
    [(301, 33, 1), (65, 65, 2), (17, 161, 5), (5, 300, 1), (3, 513, 5)],
)
def test_batches_of_large_systems(client, rng, dtype, count, n, k):
    solve_and_check(client, *random_systems(rng, (count,), n, k, dtype))


def test_batch_too_large_to_factor_at_once(client, rng):
    # A GPU factors copies of the matrices, 256 MiB at a time.
    a = np.tile(random_matrices(rng, (7,), 161, "float64"), (193, 1, 1))
    solve_and_check(client, a, rng.uniform(-1, 1, (len(a), 161, 1)))


def test_one_very_large_system(client, rng, dtype):
    a, b = random_systems(rng, (), 2000, 1, dtype)
    solve_and_check(client, a, b[:, 0])


@pytest.mark.parametrize("n", [2, 3, 5, 8, 13, 16, 21, 32, 33, 100])
def test_matrices_with_no_obvious_pivots(client, rng, dtype, n):
    a = rng.standard_normal((51, n, n)).astype(dtype)
    b = rng.standard_normal((51, n, 2)).astype(dtype)
    x, status = client.solve_ex(a, b)
    assert status.max() <= Status.NEAR_SINGULAR
    assert_solves(a, b, x)


@pytest.mark.parametrize("n", [3, 20, 50])
@pytest.mark.parametrize(
    ("a_batch", "b_batch"),
    [
        ((), (7,)),
        ((7,), ()),
        ((1,), (7,)),
        ((7,), (1,)),
        ((3, 1), (5,)),
        ((5,), (3, 1)),
        ((2, 1, 3), (4, 1)),
        ((1, 3, 1, 2), (2, 1, 3, 1)),
        ((33, 1), (1, 31)),
    ],
    ids=str,
)
def test_batches_broadcast(client, rng, dtype, n, a_batch, b_batch):
    a = random_matrices(rng, a_batch, n, dtype)
    solve_and_check(client, a, rng.uniform(-1, 1, (*b_batch, n, 3)).astype(dtype))


@pytest.mark.parametrize("n", [3, 20, 50])
def test_one_vector_serves_the_whole_batch(client, rng, dtype, n):
    # With a batch of n, mistaking b for a stack of scalars or vectors would go unnoticed by shape.
    for batch in ((n,), (2, 3)):
        a = random_matrices(rng, batch, n, dtype)
        solve_and_check(client, a, rng.uniform(-1, 1, n).astype(dtype))


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "x_shape", "status_shape"),
    [
        ((0, 3, 3), (3,), (0, 3), (0,)),
        ((0, 3, 3), (0, 3, 2), (0, 3, 2), (0,)),
        ((0, 50, 50), (50, 2), (0, 50, 2), (0,)),
        ((3, 3), (0, 3, 2), (0, 3, 2), (0,)),
        ((2, 1, 3, 3), (0, 3, 1), (2, 0, 3, 1), (2, 0)),
        ((0, 0), (0,), (0,), ()),
        ((4, 0, 0), (4, 0, 2), (4, 0, 2), (4,)),
        ((3, 3), (3, 0), (3, 0), ()),
        ((2, 50, 50), (2, 50, 0), (2, 50, 0), (2,)),
    ],
    ids=str,
)
def test_zero_sizes(client, dtype, a_shape, b_shape, x_shape, status_shape):
    a = np.broadcast_to(np.eye(a_shape[-1], dtype=dtype), a_shape)
    x, status = client.solve_ex(a, np.ones(b_shape, dtype))
    assert (x.shape, x.dtype) == (x_shape, dtype)
    assert status.shape == status_shape
    assert not status.any()
