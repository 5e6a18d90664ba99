"""`solve_ragged` takes lists of systems, or packed arrays with offsets."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import SOLVER_DTYPES, assert_close, awkward, packed, ragged_systems

import solvent
from solvent import Status

I2 = np.eye(2)


@pytest.mark.parametrize("dtype", SOLVER_DTYPES)
@pytest.mark.parametrize("columns", [(), (1,), (3,), (0,)], ids=str)
def test_lists_give_a_list(client, rng, dtype, columns):
    a, b = ragged_systems(rng, [3, 1, 0, 40, 7, 150, 3], columns, dtype)
    xs = client.solve_ragged([awkward(matrix) for matrix in a], tuple(map(awkward, b)))
    assert type(xs) is list
    for x, matrix, rhs in zip(xs, a, b, strict=True):
        assert_close(x, np.linalg.solve(matrix, rhs))


def test_members_may_be_lists_or_of_mixed_dtypes(client):
    first, second = client.solve_ragged([[[2]], I2.astype("f4")], [[4], np.array([1j, 2], "c8")])
    assert_array_equal(first, np.array([2 + 0j]), strict=True)
    assert_array_equal(second, np.array([1j, 2]), strict=True)


def test_stacks_count_as_lists(client):
    assert_array_equal(client.solve_ragged(np.array([I2, 2 * I2]), 2 * I2), [[2, 0], [0, 1]])


def test_no_systems(client):
    x, status = client.solve_ragged_ex([], [])
    assert (x, status.shape) == ([], (0,))


def test_bad_systems_are_named(client):
    a, b = [[[2]], np.ones((2, 2)), [[np.nan]]], [[4], [1, 1], [1]]
    message = r"2 of 3 systems: \[1\] is SINGULAR, \[2\] is NON_FINITE; solve_ragged_ex"
    with pytest.raises(solvent.LinAlgError, match=message):
        client.solve_ragged(a, b)
    x, status = client.solve_ragged_ex(a, b)
    assert status.tolist() == [Status.OK, Status.SINGULAR, Status.NON_FINITE]
    assert_array_equal(np.concatenate(x), [2, np.nan, np.nan, np.nan])


def test_packed_form_gives_a_packed_x(c, rng):
    a, b = ragged_systems(rng, [2, 0, 5, 33], (2,))
    values, rhs, offsets = packed(a, b)
    expected = np.concatenate(c.solve_ragged(a, b))
    for bounds in (offsets.tolist(), offsets.astype(">u2"), c.upload(offsets, dtype="int32")):
        assert_array_equal(c.solve_ragged(values, rhs, offsets=bounds), expected)


def test_chain_fetches_a_list_and_passes_on_a_packed_x(c):
    j = c.chain()
    x = j.solve_ragged([[[2]], 4 * I2], [[2], [8, 12]])
    assert x.shape == (3,)
    parts, sums, kept = j.run(x, j.segment_reduce("sum", x, [0, 1, 3]), keep=x)
    assert [part.tolist() for part in parts] == [[1], [2, 3]]
    assert (sums.tolist(), kept.numpy().tolist()) == ([1, 5], [1, 2, 3])


@pytest.mark.parametrize(
    ("a", "b", "offsets", "message"),
    [
        ([I2, I2], [[1, 2]], None, "b has 1 members; expected 2"),
        (
            [I2, np.ones((2, 3))],
            [[1, 2]] * 2,
            None,
            r"a\[1\] has shape \[2, 3\]; expected a square",
        ),
        ([I2, I2], [[1, 2], [1]], None, r"b\[1\] has shape \[1\]; expected \[2\]"),
        ([I2, I2], [I2, [1, 2]], None, r"b\[1\] has shape \[2\]; expected \[2, 2\]"),
        ([I2], [1.0], None, r"b\[0\] has shape \[\]; expected \[2\]"),
        ([I2], [np.ones((2, 2, 2))], None, r"b\[0\] has shape \[2, 2, 2\]"),
        ([I2, I2.astype("f2")], [[1, 2]] * 2, None, "a is float16"),
        ([I2.astype(str)], [[1, 2]], None, "a has dtype <U"),
        ([I2], [np.ma.masked_equal([1, 2], 1)], None, r"b\[0\] has masked elements"),
        (I2.ravel(), np.ones(2), None, "if it is packed, pass offsets"),
        (I2, np.ones(2), [0, 2], "expected a vector of the matrices"),
        (I2.ravel(), np.ones((2, 1, 1)), [0, 2], r"expected \[rows\] or \[rows, k\]"),
        (I2.ravel(), np.ones(2), [], r"expected \[systems \+ 1\]"),
        (I2.ravel(), np.ones(2), [0.0, 2.0], "offsets is float64; expected integers"),
    ],
)
def test_refusal_says_what_is_wrong(client, a, b, offsets, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        client.solve_ragged(a, b, offsets=offsets)


def test_resident_members_must_be_packed(c):
    with pytest.raises(solvent.InvalidArgument, match=r"a\[0\] is <solvent.Remote.*with offsets"):
        c.solve_ragged([c.upload(I2)], [[1, 2]])


@pytest.mark.parametrize("offsets", [[0, 3], [1, 2], [0, 2, 1, 2], [0, 1, 2]], ids=str)
def test_offsets_that_do_not_fit_are_refused(c, offsets):
    for bounds in (offsets, c.upload(offsets)):
        with pytest.raises(solvent.InvalidArgument) as refusal:
            c.solve_ragged(I2.ravel(), np.ones(2), offsets=bounds)
        assert refusal.value.reason == "BAD_OFFSETS"
