"""Every reduction, its answer in long double, and how near a device must come."""

import math
import warnings

import numpy as np

from harness.stub import from_wire, reduce_options, reduce_step, run_request, run_step

# A reduction's name here, and its operation and options on the wire.
REDUCTIONS = {
    **{op: (op, {}) for op in ("sum", "mean", "var", "std", "min", "max", "argmin", "argmax")},
    "norm1": ("norm", {"ord": "NORM_ORDER_ONE"}),
    "norm2": ("norm", {"ord": "NORM_ORDER_TWO"}),
    "norm_inf": ("norm", {"ord": "NORM_ORDER_INFINITY"}),
}

# In units of eps, whatever the length; the rest are exact. Plain summation drifts past these
# within a few thousand elements.
_TOLERANCES = {"sum": 2, "mean": 2, "norm1": 2, "norm2": 2, "var": 8, "std": 8}


DTYPES = ("float32", "float64", "complex64", "complex128", "int32", "int64")


def reductions_of(dtype):
    """Those of REDUCTIONS that take this dtype."""
    if np.dtype(dtype).kind != "c":
        return REDUCTIONS
    return {name: how for name, how in REDUCTIONS.items() if how[0] in ("sum", "mean", "norm")}


def sample(rng, shape, dtype):
    """Values whose mean is not zero, so that a lost element and a drifting sum both show."""
    dtype = np.dtype(dtype)
    if dtype.kind == "i":
        # An int32 sum soon passes 32 bits, and an int64 one 53.
        bound = 2**29 if dtype.itemsize == 4 else 2**39
        return rng.integers(-bound, 3 * bound, shape, dtype)
    x = rng.uniform(-1, 3, shape)
    return np.asarray(x + 1j * rng.uniform(-3, 1, shape) if dtype.kind == "c" else x, dtype)


def reduce(stub, op, x, **options):
    return run_step(stub, [x], 1, reduce=reduce_options(op, **options))[0]


def reduce_every_way(stub, x, axis=None, keepdims=False, dtype=None):
    """The result of every reduction, by name, from one job so that x is sent once.

    A resident x needs its `dtype` given.
    """
    axes = [] if axis is None else np.atleast_1d(axis).tolist()
    over = {"axes": axes, "no_axes": axis == (), "keepdims": keepdims}
    names = reductions_of(x.dtype if dtype is None else dtype)
    steps = [reduce_step(op, "x", name, **over, **options) for name, (op, options) in names.items()]
    outputs = stub.Run(run_request({"x": x}, steps, list(names))).outputs
    return {name: from_wire(outputs[name]) for name in names}


def assert_every_reduction(stub, x, axis=None, keepdims=False):
    assert_reductions_of(x, reduce_every_way(stub, x, axis, keepdims), axis, keepdims)


def assert_reductions_of(x, results, axis, keepdims=False):
    """Each of `results`, by name, is that reduction of x."""
    references = _references(x, axis=axis, keepdims=keepdims)
    for name, result in results.items():
        exact, scale = references[name]
        what = f"{name} of {x.dtype}{list(x.shape)} along {axis}"
        assert result.dtype == result_dtype(name, x.dtype), what
        if result.dtype.kind != "i" and name in _TOLERANCES:
            assert_near(result, exact, _TOLERANCES[name], scale=scale, what=what)
        elif x.dtype.kind == "c":  # A modulus is rounded.
            assert_near(result, exact, 2, what=what)
        else:
            assert result.shape == exact.shape, what
            np.testing.assert_array_equal(result, exact.astype(result.dtype), err_msg=what)


def result_dtype(name, dtype):
    dtype = np.dtype(dtype)
    if name in ("min", "max"):
        return dtype
    if name.startswith("arg") or (name, dtype.kind) == ("sum", "i"):
        return np.dtype(np.int64)
    if dtype.kind == "i":
        return np.dtype(np.float64)
    return np.finfo(dtype).dtype if name.startswith("norm") else dtype


def assert_near(actual, exact, tolerance, *, scale=None, what="the result"):
    """`actual` is within `tolerance` eps of `exact`, or is the NaN or infinity that it rounds to.

    The error is relative to `scale`, by default the magnitude of `exact`.
    """
    if np.iscomplexobj(actual):
        scale = np.abs(exact) if scale is None else scale
        for part in (np.real, np.imag):
            assert_near(part(actual), part(exact), tolerance, scale=scale, what=what)
        return
    actual, exact = np.asarray(actual), np.asarray(exact, np.longdouble)
    assert actual.shape == exact.shape, what
    info = np.finfo(actual.dtype)
    with np.errstate(all="ignore"):
        rounded = exact.astype(actual.dtype)
        scale = np.abs(exact) if scale is None else scale
        near = np.abs(actual - exact) <= tolerance * info.eps * scale + info.smallest_subnormal
    same = (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
    wrong = ~np.where(np.isfinite(rounded), near, same)
    assert not wrong.any(), (
        f"{what}: {wrong.sum()} wrong; at {np.argwhere(wrong)[0]} "
        f"came {actual[wrong][0]!r} for {exact[wrong][0]!r}"
    )


def _references(x, axis, keepdims):
    """For each reduction its answer, and what its error is relative to if not to that."""
    axes = range(x.ndim) if axis is None else sorted(a % x.ndim for a in np.atleast_1d(axis))
    kept = [a for a in range(x.ndim) if a not in axes]
    shape = [1 if a in axes else n for a, n in enumerate(x.shape) if keepdims or a in kept]
    count = math.prod(x.shape[a] for a in axes)
    # Long double holds every int64, and so every sum of integers that never leaves that range.
    wide = np.result_type(x.dtype, np.longdouble)
    rows = x.transpose([*kept, *axes]).reshape([*shape, count]).astype(wide, order="C")
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        moduli = np.abs(rows)
        total, magnitude = rows.sum(-1), moduli.sum(-1)
        references = {
            "sum": (total, magnitude),
            "mean": (total / count, magnitude / count),
            "norm1": (magnitude, None),
            "norm2": (np.sqrt((rows.real**2 + rows.imag**2).sum(-1)), None),
            "norm_inf": (moduli.max(-1), None),
        }
        if x.dtype.kind == "c":
            return references
        # The variance ignores a shift, and this one keeps a large mean from costing digits.
        variance = (rows - rows.mean(-1, keepdims=True)).var(-1)
        extremes = {op: (getattr(rows, op)(-1), None) for op in ("min", "max", "argmin", "argmax")}
        return {**references, **extremes, "var": (variance, None), "std": (np.sqrt(variance), None)}
