"""`solve` and `solve_ex` take what numpy.linalg.solve takes, and report bad systems."""

import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import assert_close, normal

import solvent
from solvent import Status
from solvent.v1 import solvers_pb2

# Exact in every dtype, bool included, with an exact solution.
A = np.array([[1, 1], [0, 1]])
B = np.array([[1, 0], [1, 1]])
SINGULAR = np.ones((2, 2))
NEAR_SINGULAR = np.array([[1, 1], [1, 1 + 2**-52]])


def test_result_dtype_is_numpys_for_every_pair_of_inputs(client):
    dtypes = [
        "?",
        "i1",
        "u2",
        "i4",
        "i8",
        "u8",
        "f4",
        "f8",
        "c8",
        "c16",
        ">f4",
        ">f8",
        ">i4",
        ">c8",
    ]
    for a_dtype, b_dtype in itertools.product(dtypes, repeat=2):
        a, b = A.astype(a_dtype), B.astype(b_dtype)
        assert_array_equal(client.solve(a, b), np.linalg.solve(a, b), strict=True)


def test_lists_and_tuples(client):
    assert_array_equal(client.solve([[2, 0], (0, 4.0)], (2, 2)), np.array([1, 0.5]), strict=True)


@pytest.mark.parametrize(
    "rearrange",
    [
        pytest.param(np.asfortranarray, id="fortran"),
        pytest.param(lambda x: np.repeat(x, 2, axis=-1)[..., ::2], id="strided"),
        pytest.param(lambda x: x[::-1, ::-1].copy()[::-1, ::-1], id="reversed"),
        pytest.param(lambda x: x.astype(">f8"), id="big-endian"),
    ],
)
def test_layout_in_memory_does_not_matter(client, rng, rearrange):
    a, b = rng.standard_normal((4, 3, 3)), rng.standard_normal((4, 3, 2))
    assert_array_equal(client.solve(rearrange(a), rearrange(b)), client.solve(a, b), strict=True)


def test_broadcast_view(client):
    x = client.solve(np.broadcast_to(A, (3, 2, 2)), [3, 1])
    assert_array_equal(x, [[2, 1]] * 3)


def test_results_are_writable(client):
    x, status = client.solve_ex([A], B)
    assert x.flags.writeable
    assert status.flags.writeable


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (A, B.astype(np.clongdouble), "b has dtype complex256"),
        (A.astype(np.float16), B, "a is float16"),
        (A.astype(np.longdouble), B, "a has dtype float128"),
        (A.astype(str), B, "a has dtype <U"),
        (A, None, "b has dtype object"),
        ([[1, 2], [3]], B, "a is not an array"),
        (A, np.ma.masked_equal(B, 0), "b has masked elements"),
    ],
)
def test_input_that_cannot_be_solved_is_named(client, a, b, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        client.solve_ex(a, b)


@pytest.mark.parametrize(("a", "b"), [(2.0, [1.0]), ([[2.0]], 1.0), ([2.0], [1.0]), ([], [])])
def test_too_few_axes_are_refused(client, a, b):
    with pytest.raises(solvent.InvalidArgument) as refusal:
        client.solve(a, b)
    assert refusal.value.reason == "BAD_SHAPE"


def test_solve_ex_unpacks_and_has_names(client):
    result = client.solve_ex([[A, SINGULAR, NEAR_SINGULAR]], [1, 1])
    x, status = result
    assert x is result.x
    assert status is result.status
    expected = np.array([[Status.OK, Status.SINGULAR, Status.NEAR_SINGULAR]], np.uint8)
    assert_array_equal(status, expected, strict=True)


def test_one_singular_system_raises_numpys_error_too(client):
    with pytest.raises(np.linalg.LinAlgError, match="the system: it is SINGULAR") as failure:
        client.solve(SINGULAR, B)
    assert isinstance(failure.value, solvent.Error)


def test_error_names_the_failed_systems_and_keeps_every_status(client):
    a = [[A, SINGULAR], [np.full((2, 2), np.nan), NEAR_SINGULAR]]
    with pytest.raises(solvent.LinAlgError) as failure:
        client.solve(a, B)
    for error in (failure.value, pickle.loads(pickle.dumps(failure.value))):
        assert "2 of 4 systems: [0, 1] is SINGULAR, [1, 0] is NON_FINITE;" in str(error)
        assert error.status.tolist() == [[0, 2], [5, 1]]


def test_error_names_only_the_first_few_of_many(client):
    with pytest.raises(solvent.LinAlgError, match=r"\[4\] is SINGULAR, and 995 more"):
        client.solve([SINGULAR] * 1000, B)


def test_near_singular_system_warns_at_the_callers_line_and_returns_x(client):
    with pytest.warns(solvent.NearSingularWarning, match=r"1 of 2 systems: \[1\]") as caught:
        x = client.solve([A, NEAR_SINGULAR], [1, 1])
    assert [warning.filename for warning in caught] == [__file__]
    assert_array_equal(x, [[0, 1], [1, 0]])


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", ">c16"])
def test_positive_definite_reads_only_the_lower_triangle(client, rng, dtype):
    root = normal(rng, (7, 5, 5), dtype)
    a = (root @ root.conj().swapaxes(-1, -2) + 5 * np.eye(5)).astype(dtype)
    b = normal(rng, 5, dtype)
    lower = np.where(np.tri(5, dtype=bool), a, np.nan).astype(dtype)
    assert_close(client.solve(lower, b, assume_a="pos"), np.linalg.solve(a, b))


def test_indefinite_matrix_is_named(client):
    with pytest.raises(solvent.LinAlgError, match=r"1 of 2 systems: \[1\] is NOT_POSITIVE_DEF"):
        client.solve([[[4, 2], [2, 5]], [[1, 2], [2, 1]]], [1, 1], assume_a="pos")


@pytest.mark.parametrize("assume_a", ["sym", None, ["pos"]])
def test_unknown_kind_of_matrix_is_refused(client, assume_a):
    with pytest.raises(solvent.InvalidArgument, match='expected "gen" or "pos"'):
        client.solve(A, B, assume_a=assume_a)


def test_diagnose_adds_figures_and_still_unpacks(client):
    a = np.array([np.eye(2), SINGULAR], "f4")
    plain, result = client.solve_ex(a, a[0]), client.solve_ex(a, a[0], diagnose=True)
    assert (plain.backward_error, plain.rcond) == (None, None)
    x, status = result
    assert_array_equal(x, plain.x, strict=True)
    assert status.tolist() == [Status.OK, Status.SINGULAR]
    assert_array_equal(result.backward_error, np.array([0, np.nan]), strict=True)
    assert_array_equal(result.rcond, np.array([1.0, 0]), strict=True)
    assert type(client.solve_ex(A, B, diagnose=True).rcond) is np.float64


def test_diagnose_warns_of_what_the_pivots_hide(client):
    growing = np.eye(60) - np.tri(60, k=-1)  # Wilkinson's matrix.
    growing[:, -1] = 1
    b = np.cos(np.arange(60))
    client.solve(growing, b)
    with pytest.warns(solvent.NearSingularWarning):
        client.solve(growing, b, diagnose=True)


def test_status_matches_the_wire():
    ours = {f"SYSTEM_STATUS_{status.name}": status.value for status in Status}
    assert ours == dict(solvers_pb2.SystemStatus.items())
