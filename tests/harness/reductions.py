"""Every reduction, its answer in long double, and how near a device must come."""

import warnings

import numpy as np

from harness.stub import from_wire, reduce_step, run_request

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


def reduce_every_way(stub, x, axis=None, keepdims=False):
    """The result of every reduction, by name, from one job so that x is sent once."""
    axes = [] if axis is None else [axis]
    steps = [
        reduce_step(op, "x", name, axes=axes, keepdims=keepdims, **options)
        for name, (op, options) in REDUCTIONS.items()
    ]
    outputs = stub.Run(run_request({"x": x}, steps, list(REDUCTIONS))).outputs
    return {name: from_wire(outputs[name]) for name in REDUCTIONS}


def assert_every_reduction(stub, x, axis=None, keepdims=False):
    results = reduce_every_way(stub, x, axis, keepdims)
    for name, (exact, scale) in _references(x, axis=axis, keepdims=keepdims).items():
        what = f"{name} of {x.dtype}{list(x.shape)} along {axis}"
        assert results[name].dtype == (np.int64 if name.startswith("arg") else x.dtype), what
        if name in _TOLERANCES:
            assert_near(results[name], exact, _TOLERANCES[name], scale=scale, what=what)
        else:
            assert results[name].shape == exact.shape, what
            np.testing.assert_array_equal(results[name], exact, err_msg=what)


def assert_near(actual, exact, tolerance, *, scale=None, what="the result"):
    """`actual` is within `tolerance` eps of `exact`, or is the NaN or infinity that it rounds to.

    The error is relative to `scale`, by default the magnitude of `exact`.
    """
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


def _references(x, **over):
    """For each reduction its answer, and what its error is relative to if not to that."""
    wide = x.astype(np.longdouble)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        total, magnitude = wide.sum(**over), np.abs(wide).sum(**over)
        count = x.size if over["axis"] is None else x.shape[over["axis"]]
        # The variance ignores a shift, and this one keeps a large mean from costing digits.
        variance = (wide - wide.mean(axis=over["axis"], keepdims=True)).var(**over)
        return {
            "sum": (total, magnitude),
            "mean": (total / count, magnitude / count),
            "var": (variance, None),
            "std": (np.sqrt(variance), None),
            "min": (x.min(**over), None),
            "max": (x.max(**over), None),
            "argmin": (x.argmin(**over), None),
            "argmax": (x.argmax(**over), None),
            "norm1": (magnitude, None),
            "norm2": (np.sqrt(np.square(wide).sum(**over)), None),
            "norm_inf": (np.abs(x).max(**over), None),
        }
