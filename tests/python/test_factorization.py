"""A factorisation is made once, stays on its device, and solves as `solve` does."""

import pickle

import numpy as np
import pytest
from samples import SOLVER_DTYPES, assert_close, awkward, dominant, normal

import solvent
from harness.load import wait_until_idle
from harness.settings import PATIENCE
from solvent import Status

A = np.array([[2.0, 1], [1, 3]])
SINGULAR = np.ones((2, 2))


@pytest.mark.parametrize("dtype", SOLVER_DTYPES)
@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((5, 5), (5,)),
        ((3, 5, 5), (5, 2)),
        ((3, 1, 5, 5), (4, 5, 1)),
        ((150, 150), (2, 150, 3)),
        ((0, 5, 5), (5,)),
        ((2, 0, 0), (0, 3)),
    ],
    ids=str,
)
def test_solves_as_numpy_does(c, rng, dtype, a_shape, b_shape):
    a, b = dominant(rng, a_shape, dtype), normal(rng, b_shape, dtype)
    with c.factor(awkward(a)) as f:
        assert (f.shape, f.dtype, f.status.shape) == (a.shape, a.dtype, a.shape[:-2])
        assert_close(f.solve(awkward(b)), np.linalg.solve(a, b))


def test_cholesky(c):
    assert_close(c.factor(np.tril(A), assume_a="pos").solve([3, 4]), np.ones(2))
    with pytest.raises(solvent.LinAlgError, match="NOT_POSITIVE_DEFINITE"):
        c.factor(-A, assume_a="pos")


def test_x_is_where_b_is(c):
    device = c.devices()[1].name
    for f in (c.factor(A, device=device), c.factor(c.upload(A.astype(int), device=device))):
        assert f.device == f.report.device == device
        assert type(f.solve([3, 4])) is type(c.solve(f, [3, 4])) is np.ndarray
        x, status = f.solve_ex(c.upload([3, 4]))
        assert (x.device, status.device) == (device, device)
        assert_close(x.numpy(), np.ones(2))


def test_factor_raises_and_keeps_nothing(c, observer):
    message = r"cannot factor 1 of 2 systems: \[1\] is SINGULAR; factor_ex"
    with pytest.raises(solvent.LinAlgError, match=message) as failure:
        c.factor([A, SINGULAR])
    wait_until_idle(observer)
    assert failure.value.status.tolist() == [Status.OK, Status.SINGULAR]
    with pytest.warns(solvent.NearSingularWarning):
        c.factor([[1, 1], [1, 1 + 2**-52]])


def test_factor_ex_passes_statuses_to_the_solves(c):
    f = c.factor_ex([A, SINGULAR])
    x, status = f.solve_ex([3, 4])
    assert f.status.tolist() == status.tolist() == [Status.OK, Status.SINGULAR]
    assert_close(x[0], np.ones(2))
    assert np.isnan(x[1]).all()
    with pytest.raises(solvent.LinAlgError, match=r"\[1\] is SINGULAR; solve_ex"):
        f.solve([3, 4])


@pytest.mark.parametrize("factored", SOLVER_DTYPES)
@pytest.mark.parametrize("given", [*SOLVER_DTYPES, "int32"])
def test_b_is_widened_but_never_narrowed(c, factored, given):
    a, b = A.astype(factored), np.array([3, 4], given)
    f, expected = c.factor(a), np.linalg.solve(a, b)
    for rhs in (b, c.upload(b)):
        if expected.dtype == factored:
            assert_close(np.asarray(f.solve(rhs)), expected)
        else:
            with pytest.raises(solvent.InvalidArgument, match=f"factor a as {expected.dtype}"):
                f.solve(rhs)


def test_release_frees_all_of_it(c, observer):
    with c.factor(A) as f:
        assert observer.describe().resident_arrays > 0
    assert observer.describe().resident_arrays == 0
    f.release()
    assert repr(f) == "<solvent.Factorization float64 (2, 2) released>"
    with pytest.raises(solvent.ArrayNotFound, match="has been released"):
        f.solve([3, 4])


def test_made_in_a_chain_and_kept(relay, relayed):
    j = relayed.chain()
    f = j.factor(A)
    assert (f.shape, f.dtype, f.status.shape) == (A.shape, A.dtype, ())
    x, status, kept = j.run(f.solve(j.solve(f, [10, 15])), f.status, keep=f)
    assert [step.WhichOneof("operation") for step in relay.calls[0].job.steps] == [
        "factor",
        *2 * ["solve_factored"],
    ]
    assert_close(x, np.ones(2))
    assert status == kept.status == Status.OK
    assert_close(kept.solve([3, 4]), np.ones(2))


def test_made_earlier_and_used_in_a_chain(relay, relayed):
    f, j = relayed.factor(A), relayed.chain()
    relay.calls.clear()
    assert j.run(j.sum(f.solve(j.solve(f, [10, 15])))) == pytest.approx(2)
    assert relay.methods() == ["Run"]


def test_chain_raises_for_factor_but_not_for_factor_ex(c):
    j = c.chain()
    assert j.run(j.factor_ex(SINGULAR).solve_ex([1, 1]).status) == Status.SINGULAR
    with pytest.raises(solvent.LinAlgError, match="cannot factor"):
        j.run(j.factor(SINGULAR).solve_ex([1, 1]).status)


def test_futures(c):
    f = c.submit(c.factor, A).result(PATIENCE)
    assert_close(c.submit(f.solve, [3, 4], priority="high").result(PATIENCE), np.ones(2))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c, j, f: c.factor(np.ones((2, 3))), "expected square matrices"),
        (lambda c, j, f: c.factor(A, assume_a="lu"), "assume_a is 'lu'"),
        (lambda c, j, f: f.solve([1, 2, 3]), r"b has shape \[3\]; expected \[2\]"),
        (lambda c, j, f: c.solve(f, [1, 2], diagnose=True), "diagnose needs the matrices"),
        (lambda c, j, f: j.run(j.factor(A)), r"pass it as run\(keep"),
        (lambda c, j, f: c.solve(j.factor(A), [1, 2]), "has no value yet"),
        (lambda c, j, f: c.sum(f), "x has dtype object"),
    ],
)
def test_misuse_says_what_is_wrong(c, misuse, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        misuse(c, c.chain(), c.factor(A))


def test_cannot_be_pickled(c):
    with pytest.raises(TypeError, match="belongs to its client"):
        pickle.dumps(c.factor(A))
