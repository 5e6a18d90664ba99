"""Each operation gives the same bits eagerly, on resident arrays, chained, as a future and cut."""

import numpy as np
import pytest
from grpc import StatusCode
from relay import JOBS
from samples import assert_close, dominant, normal, offsets_of, packed, ragged_systems

import solvent
from harness.load import wait_until_idle
from harness.settings import PATIENCE
from harness.stub import assert_same_bits


def ragged_case(rng, count):
    orders = rng.integers(0, 9, count)
    arrays = {
        "a": normal(rng, (orders**2).sum()),
        "b": normal(rng, (orders.sum(), 2)),
        "offsets": offsets_of(orders),
    }
    arrays["a"][-1] = np.nan
    return "solve_ragged_ex", arrays, {}


def segments_case(op, dtype):
    def case(rng, count):
        offsets = 5 + offsets_of(rng.integers(0, 60, count))
        values = (100 * normal(rng, offsets[-1] + 7)).astype(dtype)
        return "segment_reduce", {"values": values, "offsets": offsets}, {"op": op}

    return case


def dense_case(method, dtype, shapes, **options):
    """In `shapes`, -1 is the axis that grows."""

    def case(rng, count):
        sized = {name: [count if n < 0 else n for n in shape] for name, shape in shapes.items()}
        return method, {name: normal(rng, shape, dtype) for name, shape in sized.items()}, options

    return case


CASES = {
    "complex": dense_case("solve_ex", "c16", {"a": (-1, 4, 4), "b": (4,)}),
    "cholesky": dense_case("solve_ex", "f8", {"a": (-1, 2, 2), "b": (2, 9)}, assume_a="pos"),
    "diagnose": dense_case("solve_ex", "f8", {"a": (-1, 5, 5), "b": (-1, 5, 1)}, diagnose=True),
    "ragged": ragged_case,
    "tridiagonal": dense_case(
        "solve_tridiagonal_ex",
        "f8",
        {"lower": (8,), "diag": (-1, 9), "upper": (2, 1, 8), "b": (-1, 9)},
    ),
    "lstsq": dense_case("lstsq_ex", "f8", {"a": (-1, 7, 3), "b": (-1, 7, 1)}, refine=True),
    "axes": dense_case("var", "f8", {"x": (-1, 3, 4, 5)}, axis=(1, 3), keepdims=True),
    "no axes": dense_case("norm", "c8", {"x": (-1, 20)}, axis=()),
    "vecdot": dense_case("vecdot", "c8", {"x": (-1, 9, 3), "y": (9, 1)}, axis=-2),
    "topk": dense_case("topk", "f4", {"x": (-1, 20, 3)}, k=4, axis=1),
    "segment sum": segments_case("sum", "f8"),
    "segment var": segments_case("var", "f4"),
    "segment argmin": segments_case("argmin", "i4"),
}


def arrays_of(result):
    if isinstance(result, solvent.SolveResult):
        result = (*result, result.backward_error, result.rcond)
    return [x for x in (result if isinstance(result, tuple) else [result]) if x is not None]


def assert_same(result, expected, kind=np.ndarray):
    for actual, wanted in zip(arrays_of(result), arrays_of(expected), strict=True):
        assert type(actual) is kind
        assert_same_bits(np.asarray(actual), wanted)


@pytest.mark.parametrize("count", [5, 30_001], ids=["small", "cut"])
@pytest.mark.parametrize("case", CASES)
def test_every_route_gives_the_same_bits(c, rng, case, count):
    method, local, options = CASES[case](rng, count)
    call = getattr(c, method)
    expected = call(**local, **options)
    assert (c.last_report.pieces > 1) == (count > 5)
    assert_same(c.submit(call, **local, **options).result(PATIENCE), expected)

    resident = {name: c.upload(x) for name, x in local.items()}
    assert_same(call(**resident, **options), expected, solvent.RemoteArray)
    assert c.last_report.pieces == 1

    j = c.chain()
    assert_same(
        j.run(getattr(j, method)(**local | dict([resident.popitem()]), **options)), expected
    )
    assert_same(j.run(keep=[getattr(j, method)(**local, **options)]), expected, solvent.RemoteArray)


def operations(relay):
    return [step.WhichOneof("operation") for call in relay.of(*JOBS) for step in call.job.steps]


@pytest.fixture
def one_matrix(rng):
    """A matrix, and right-hand sides of 30 times its size."""
    a = dominant(rng, (300, 300))
    a = a + a.T
    b = normal(rng, (9000, 300, 1))
    return a, b, np.linalg.solve(a, b[..., 0].T).T[..., np.newaxis]


@pytest.mark.parametrize("assume_a", ["gen", "pos"])
def test_broadcast_matrix_is_sent_and_factored_once(relay, relayed, observer, one_matrix, assume_a):
    a, b, x = one_matrix
    given = a if assume_a == "gen" else np.tril(a)
    assert_close(relayed.solve(given, b, assume_a=assume_a), x)
    first, *rest = operations(relay)
    assert (first, set(rest)) == ("factor", {"solve_factored"})
    assert relayed.last_report.pieces == 1 + len(rest) > 8
    assert len(relayed.last_report.devices) == 2
    assert relay.sent_bytes() < 1.01 * (a.nbytes + b.nbytes)
    assert observer.describe().resident_arrays == 0


def test_systems_of_a_broadcast_matrix_are_named(c, one_matrix):
    a, b, _ = one_matrix
    b[8765, 3] = np.inf
    with pytest.raises(solvent.LinAlgError, match=r"1 of 9000 systems: \[8765\] is NON_FINITE"):
        c.solve(a, b)
    statuses = c.solve_ex(0 * a, b).status
    assert np.bincount(statuses).tolist() == [0, 0, 8999, 0, 0, 1]


def test_broadcast_matrix_is_solved_even_if_nothing_can_stay_resident(relay, relayed, one_matrix):
    a, b, x = one_matrix

    def refuse_to_keep(call):
        if call.method == "CreateArray" or (call.method in JOBS and call.job.keep):
            return StatusCode.RESOURCE_EXHAUSTED, "RESIDENT_LIMIT"
        return None

    relay.intercept = refuse_to_keep
    assert_close(relayed.solve(a, b), x)


@pytest.mark.parametrize(("method", "options"), [("lstsq", {}), ("solve", {"diagnose": True})])
def test_pieces_that_must_each_factor_outweigh_the_matrix(c, one_matrix, method, options):
    a, b, x = one_matrix
    assert_close(getattr(c, method)(a, b[:4000], **options), x[:4000])
    assert 1 < c.last_report.pieces <= 1 + 2 * b[:4000].nbytes / (4 * a.nbytes)


def test_factorisation_solves_for_more_than_its_device_holds(c, rng):
    f, b = c.factor(dominant(rng, (3, 4, 4))), normal(rng, (3, 4, 1))
    count = c.devices()[0].pool_limit_bytes // b.nbytes // 2 + 1
    x = f.solve(np.broadcast_to(b, (count, *b.shape)))
    assert c.last_report.devices == (f.device,)
    assert (x == f.solve(b)).all()


def test_factors_may_take_most_of_the_resident_share(relay, relayed, observer):
    """So the matrices cannot be resident beside them."""
    a = np.broadcast_to(2 * np.eye(32), (2100, 32, 32))
    refusal = (StatusCode.RESOURCE_EXHAUSTED, "RESIDENT_LIMIT")
    relay.intercept = lambda call: refusal if relay.of("RunStream") == [call] else None
    with relayed.factor(a) as f:
        assert (f.solve(np.ones(32)) == 0.5).all()
    wait_until_idle(observer)


def test_ragged_lists_are_cut_around_a_large_member(c, rng):
    a, b = ragged_systems(rng, [*[20] * 1500, 700, 0, *[3] * 1500])
    xs = c.solve_ragged(a, b)
    assert c.last_report.pieces > 1
    for x, matrix, rhs in zip(xs, a, b, strict=True):
        assert_close(x, np.linalg.solve(matrix, rhs))
    a[-2] = np.zeros((3, 3))
    with pytest.raises(solvent.LinAlgError, match=r"1 of 3002 systems: \[3000\] is SINGULAR"):
        c.solve_ragged(a, b)


def test_segments_of_more_than_a_device_holds(c, rng):
    lengths = rng.integers(0, 40, 600_000)
    values = np.broadcast_to(1.0, lengths.sum())
    assert values.nbytes > c.devices()[0].pool_limit_bytes
    assert (c.segment_reduce("sum", values, offsets_of(lengths)) == lengths).all()


@pytest.mark.parametrize("wrong", [0, -1, 2**40])
def test_bad_offset_of_a_large_job_is_named_by_its_place_in_the_whole(c, wrong):
    offsets = np.arange(300_001)
    offsets[280_000] = wrong
    ones = np.ones(300_000)
    with pytest.raises(solvent.InvalidArgument, match=r"offsets\[28000[01]\]"):
        c.segment_reduce("sum", ones, offsets)
    with pytest.raises(solvent.InvalidArgument, match=r"offsets\[28000[01]\]"):
        c.solve_ragged(ones, ones.copy(), offsets=offsets)


@pytest.mark.parametrize("extra", [-1, 1])
def test_large_ragged_values_of_the_wrong_length_are_refused(c, rng, extra):
    values, b, offsets = packed(*ragged_systems(rng, [20] * 2000))
    with pytest.raises(solvent.InvalidArgument) as refusal:
        c.solve_ragged(np.resize(values, len(values) + extra), b, offsets=offsets)
    assert refusal.value.reason == "BAD_OFFSETS"


def test_vecdot_whose_axes_do_not_line_up_goes_whole(c, rng):
    x, y = normal(rng, (300, 9, 300)), normal(rng, (300, 9))
    assert_close(c.vecdot(x, y, axis=1), np.vecdot(x, y, axis=1))
    assert c.last_report.pieces == 1
