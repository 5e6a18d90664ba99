"""Tridiagonal solves: both routes, every status, and the sizes at which the method changes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.refusals import refused
from harness.stub import assert_same_bits, from_wire, reduce_step, run_request, run_step
from solvent import Status
from solvent.v1 import operations_pb2

# Around the limits of a thread, a chunk, a piece and a tile on a GPU.
ORDERS = [*range(1, 10), 16, 17, 64, 65, 100, 511, 512, 513, 1024, 1025, 1536, 4099]
# One for each of a GPU's kernels.
FEW_ORDERS = [5, 70, 1100]


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request):
    return np.dtype(request.param)


def solve(stub, system):
    return run_step(stub, system, 2, solve_tridiagonal={})


def uniform(rng, shape, dtype):
    values = rng.uniform(-1, 1, shape)
    return (values + 1j * rng.uniform(-1, 1, shape) if dtype.kind == "c" else values).astype(dtype)


def general(rng, batch, n, dtype):
    """[lower, diag, upper, b], with no dominance at all."""
    return [uniform(rng, (*batch, length), dtype) for length in (n - 1, n, n - 1, n)]


def beside(lower, upper):
    """The sum, in each row, of the entries beside the diagonal."""
    zero = np.zeros((*lower.shape[:-1], 1), lower.dtype)
    return np.concatenate([zero, lower], -1) + np.concatenate([upper, zero], -1)


def dominant(rng, batch, n, dtype, margin=0.5):
    lower, diag, upper, b = general(rng, batch, n, dtype)
    size = beside(abs(lower), abs(upper)) * (1 + margin) + margin
    return [lower, diag / abs(diag) * size, upper, b]


def needs_swaps(rng, batch, n, dtype):
    """Well conditioned, but each pair of rows must change places."""
    lower, diag, upper, b = general(rng, batch, n, dtype)
    lower[..., ::2] += 5
    upper[..., ::2] -= 5
    diag[..., ::2] *= np.finfo(dtype).eps
    diag[..., n - n % 2 :] += 5
    return [lower, diag, upper, b]


def mixed(rng, count, n, dtype):
    """Every third system needs swaps."""
    system = dominant(rng, (count,), n, dtype)
    for part, other in zip(system, needs_swaps(rng, (count,), n, dtype), strict=True):
        part[1::3] = other[1::3]
    return system


def laplacian(n, dtype):
    return [np.full(length, value, dtype) for length, value in ((n - 1, -1), (n, 2), (n - 1, -1))]


def assert_solves(system, x):
    """Holds each system to |b - Ax| / (|A||x| + |b|) <= 4 min(n, 16) eps, in long double."""
    n = x.shape[-1]
    assert x.shape[:-1] == np.broadcast_shapes(*(part.shape[:-1] for part in system))
    assert x.dtype == system[1].dtype
    assert np.isfinite(x).all()

    info = np.finfo(x.dtype)
    wide = np.result_type(x, np.longdouble)
    lower, diag, upper, b, x = (
        np.broadcast_to(part.astype(wide), x.shape[:-1] + part.shape[-1:]) for part in (*system, x)
    )
    residual = abs(b - diag * x - beside(lower * x[..., :-1], upper * x[..., 1:])).max(-1)
    a_norm = (abs(diag) + beside(abs(lower), abs(upper))).max(-1)
    scale = a_norm * abs(x).max(-1) + abs(b).max(-1)
    # The promise is 4 n eps, which a wrong x would meet in a long float32 system. Among the
    # subnormals, even the exact x has an absolute error.
    bound = 4 * min(n, 16) * info.eps * scale + a_norm * info.smallest_subnormal
    assert (residual <= bound).all(), f"n = {n}: {np.argwhere(residual > bound)[:5].tolist()}"


def assert_ok(stub, system):
    x, status = solve(stub, system)
    assert_same_bits(status, np.zeros(x.shape[:-1], "uint8"))
    assert_solves(system, x)
    return x


def test_known_answer_that_needs_pivoting(stub, dtype):
    system = [np.array(part, dtype) for part in ([1, 1], [0, 0, 1], [1, 1], [2, 4, 5])]
    assert_array_equal(assert_ok(stub, system), [1, 2, 3])


def test_every_order_on_both_routes(stub, rng, dtype):
    for n in ORDERS:
        assert_ok(stub, mixed(rng, 4200 // n + 3, n, dtype))


@pytest.mark.parametrize("n", FEW_ORDERS[:2])
def test_agrees_with_lapack(stub, rng, dtype, n):
    lower, diag, upper, b = system = mixed(rng, 3, n, dtype)
    x = assert_ok(stub, system)
    for i in range(3):
        a = np.diag(lower[i], -1) + np.diag(diag[i]) + np.diag(upper[i], 1)
        expected = np.linalg.solve(a.astype("complex128"), b[i])
        assert_allclose(x[i], expected, atol=10 * np.finfo(dtype).eps * np.linalg.cond(a))


@pytest.mark.parametrize("n", FEW_ORDERS)
def test_any_conditioning(stub, rng, dtype, n):
    eps = np.finfo(dtype).eps
    systems = [general(rng, (3,), n, dtype)]
    for margin in (1e-2, np.sqrt(eps), 20 * eps):
        lower, diag, upper, b = dominant(rng, (3,), n, dtype, float(margin))
        systems += [[lower, diag, upper, b], [upper, diag, lower, b]]  # By rows, and by columns.
    system = [np.concatenate(parts) for parts in zip(*systems, strict=True)]
    x, status = solve(stub, system)
    assert set(status) <= {Status.OK, Status.NEAR_SINGULAR}
    assert_solves(system, x)


@pytest.mark.parametrize(("count", "n"), [(70_001, 1), (70_001, 3), (4201, 9)])
def test_many_systems(stub, rng, count, n):
    assert_ok(stub, mixed(rng, count, n, np.dtype("float32")))


def test_long_system(stub, rng, dtype):
    assert_ok(stub, dominant(rng, (), 140_001, dtype))


@pytest.mark.parametrize("n", [*FEW_ORDERS, 33_000])
def test_laplacian_with_a_fixed_end(stub, rng, dtype, n):
    lower, diag, upper = laplacian(n, dtype)
    diags = np.stack([diag] * 3)
    diags[1, 0] = diags[2, -1] = 1
    system = [lower, diags, upper, uniform(rng, n, dtype)]
    x, status = solve(stub, system)
    assert_solves(system, x)
    if n * n * np.finfo(dtype).eps < 1:  # Otherwise a warning would be fair.
        assert status.tolist() == [Status.OK] * 3


@pytest.mark.parametrize("n", [2, *FEW_ORDERS])
def test_neumann_laplacian_is_singular(stub, dtype, n):
    lower, diag, upper = laplacian(n, dtype)
    diag[[0, -1]] = 1
    x, status = solve(stub, [lower, diag, upper, np.ones(n, dtype)])
    assert status == Status.SINGULAR
    assert np.isnan(x).all()


@pytest.mark.parametrize("n", [3, *FEW_ORDERS])
@pytest.mark.parametrize("by", ["rows", "columns"])
def test_balanced_and_singular_is_never_ok(stub, rng, dtype, n, by):
    # Coefficients of all sizes, so that rounding hides the zero pivot.
    lower, upper = (-(10 ** rng.uniform(-2, 2, (8, n - 1))).astype(dtype) for _ in range(2))
    lower[:2] = upper[:2]
    lower[4:, n // 2 - 1] = 0  # Only the second half is singular.
    diag = -beside(lower, upper)
    diag[4:, : n // 2] *= 2
    if dtype.kind == "c":
        lower, diag, upper = lower * -1j, diag * 1j, upper * -1j
    if by == "columns":
        lower, upper = upper, lower
    _, status = solve(stub, [lower, diag, upper, np.zeros(n, dtype)])
    assert set(status) <= {Status.SINGULAR, Status.NEAR_SINGULAR}


@pytest.mark.parametrize("n", [2, *FEW_ORDERS])
def test_balanced_with_other_signs_is_not_singular(stub, rng, dtype, n):
    lower, diag, upper = laplacian(n, dtype)
    diag[[0, -1]] = 1
    upper[0] = 1
    assert_ok(stub, [lower, diag, upper, uniform(rng, n, dtype)])


@pytest.mark.parametrize("n", FEW_ORDERS)
def test_small_pivot_is_a_warning(stub, rng, dtype, n):
    lower, diag, upper, b = system = dominant(rng, (), n, dtype)
    lower[-2:], upper[-2:] = (0, 1), (0, 3)
    diag[-2:] = 1, 3 + 4 * np.finfo(dtype).eps
    b[-2:] = 1
    x, status = solve(stub, system)
    assert status == Status.NEAR_SINGULAR
    assert_solves(system, x)


@pytest.mark.parametrize("n", FEW_ORDERS)
def test_failures_leave_their_neighbours_alone(stub, rng, dtype, n):
    lower, diag, upper, b = system = mixed(rng, 25, n, dtype)
    sound = assert_ok(stub, system)

    expected = np.zeros(25, "uint8")
    for i, part in enumerate(system):
        part[4 * i + 1, 0] = np.nan
        part[4 * i + 3, -1] = np.inf
    expected[1:16:2] = Status.NON_FINITE
    lower[[17, 19], 1] = diag[[17, 19], 2] = upper[[17, 19], 2] = 0  # A row of zeros.
    b[19, -1] = np.nan
    expected[[17, 19]] = Status.SINGULAR, Status.NON_FINITE
    for part in (lower, diag, upper):  # x overflows.
        part[21] /= 1024
    b[21, -1] = np.finfo(dtype).max / 4
    expected[21] = Status.NON_FINITE

    x, status = solve(stub, system)
    assert_array_equal(status, expected)
    assert np.isnan(x[expected != 0].view(x.real.dtype)).all()
    assert_same_bits(x[expected == 0], sound[expected == 0])


@pytest.mark.parametrize("n", [1, *FEW_ORDERS])
def test_huge_tiny_and_subnormal_data(stub, rng, dtype, n):
    info = np.finfo(dtype)
    huge, tiny, subnormal = info.max / 8, info.smallest_normal, info.smallest_subnormal * 1024
    root = np.sqrt(huge)
    scales = [
        *((size, size) for size in (huge, root, 1 / root, tiny, subnormal)),
        *((1, huge / 2), (1, tiny), (1, subnormal), (1, 0), (huge, 1), (1 / root, subnormal)),
    ]
    of_a, of_b = np.repeat(np.array(scales, info.dtype).T, 2, axis=1)[..., np.newaxis]
    *a, b = mixed(rng, len(of_a), n, dtype)
    assert_ok(stub, [*(part * of_a for part in a), b / 2 * of_b])


@pytest.mark.parametrize("n", FEW_ORDERS)
def test_rows_of_very_different_sizes(stub, rng, dtype, n):
    lower, diag, upper, b = system = dominant(rng, (2,), n, dtype)
    reach = np.array([[10], [np.finfo(dtype).maxexp - 30]])
    size = np.exp2(np.round(rng.uniform(-1, 1, (2, n)) * reach)).astype(diag.real.dtype)
    x = assert_ok(stub, [lower * size[:, 1:], diag * size, upper * size[:, :-1], b * size])
    assert_solves(system, x)


@pytest.mark.parametrize("n", [1, *FEW_ORDERS])
def test_each_input_broadcasts(stub, rng, n):
    lower, diag, upper, b = general(rng, (2, 3, 2), n, np.dtype("float64"))
    diag[:, 0] += 4
    system = [lower[:, :1, :1], diag[0, :, :1], upper[0, 0], b[0, 0, 0]]
    x, status = solve(stub, system)
    dense = [np.broadcast_to(part, (2, 3, 2, part.shape[-1])) for part in system]
    assert_same_bits(x, assert_ok(stub, dense))
    assert_array_equal(status, np.zeros((2, 3, 2)))


def test_empty_batch(stub):
    system = [np.ones(2), np.ones((1 << 40, 0, 3)), np.ones((1, 2)), np.ones(3)]
    x, status = solve(stub, system)
    assert (x.shape, status.shape) == ((1 << 40, 0, 3), (1 << 40, 0))


@pytest.mark.parametrize(("count", "n"), [(2001, 5), (1101, 13), (41, 200), (7, 1100)])
def test_same_bits_alone_and_in_any_batch(stub, rng, dtype, count, n):
    system = mixed(rng, count, n, dtype)
    x = assert_ok(stub, system)
    parts = [0, 1, count - 1, slice(1, 4)]
    with ThreadPoolExecutor(len(parts)) as pool:  # At once, so that they may share a launch.
        results = pool.map(lambda part: solve(stub, [array[part] for array in system]), parts)
    for part, (alone, _) in zip(parts, results, strict=True):
        assert_same_bits(alone, x[part])


def test_resident_matrix_in_a_chain(arrays, rng):
    *a, b = mixed(rng, 31, 300, np.dtype("float64"))
    inputs = dict(zip("ldu", map(arrays.upload, a), strict=True), b=b)
    steps = [
        operations_pb2.Step(inputs=[*"ldu", rhs], outputs=[x, f"{x} status"], solve_tridiagonal={})
        for rhs, x in ("bx", "xy")
    ]
    request = run_request(inputs, [*steps, reduce_step("max", "y", "top")], ["x", "y", "top"])
    outputs = arrays.stub.Run(request).outputs
    x, y, top = (from_wire(outputs[name]) for name in ("x", "y", "top"))
    assert_solves([*a, b], x)
    assert_solves([*a, x], y)
    assert top == y.max()


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(2,), (), (2,), (3,)], "diag has shape []; expected [..., n] with n at least 1"),
        ([(0,), (0,), (0,), (0,)], "diag has shape [0]; expected [..., n] with n at least 1"),
        ([(3,), (3,), (2,), (3,)], "lower has shape [3]; expected [..., 2], since diag has"),
        ([(0,), (1,), (), (1,)], "upper has shape []; expected [..., 0]"),
        ([(2,), (3,), (2,), (3, 1)], "b has shape [3, 1]; expected [..., 3]"),
        ([(4, 2), (3,), (2,), (5, 3)], "b has shape [5, 3]; expected leading axes that broadcast"),
    ],
)
def test_bad_shape_is_refused(stub, shapes, message):
    with refused("BAD_SHAPE", message):
        solve(stub, [np.ones(shape) for shape in shapes])


def test_bad_dtype_is_refused(stub):
    system = [np.ones(length) for length in (2, 3, 2, 3)]
    with refused("BAD_DTYPE", "diag has dtype int64; expected float32"):
        solve(stub, [part.astype("int64") for part in system])
    for i, name in ((0, "lower"), (2, "upper"), (3, "b")):
        with refused("BAD_DTYPE", f"{name} has dtype float32; expected float64, as diag has"):
            solve(stub, [*system[:i], system[i].astype("float32"), *system[i + 1 :]])


def test_x_too_large_to_describe_is_refused(stub):
    with refused("SIZE_OVERFLOW", "x: "):
        solve(stub, [np.ones((1 << 30, 1, 0)), np.ones(1), np.ones((1 << 30, 0)), np.ones(1)])
