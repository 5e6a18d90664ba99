"""A result's bits do not depend on what else is in the batch, or on which worker runs it."""

import numpy as np
import pytest

from harness.reductions import reduce_every_way
from harness.systems import odd_count_copied_to_device

SOME = slice(1, 4)


@pytest.mark.parametrize("k", [1, 5])
def test_small_system_alone_and_in_any_batch(client, rng, dtype, k):
    # Larger systems go to a library, which promises the error bound alone.
    for n in range(1, 33):
        count = max(5, odd_count_copied_to_device(n, k, dtype))
        a = rng.standard_normal((count, n, n)).astype(dtype)
        b = rng.standard_normal((count, n, k)).astype(dtype)
        # A neighbour that needs scaling, or fails, must not change the others' arithmetic.
        a[0] *= np.finfo(dtype).smallest_normal
        a[2] = np.nan
        x, _ = client.solve_ex(a, b)
        for part in (1, count - 1, SOME):
            assert client.solve_ex(a[part], b[part]).x.tobytes() == x[part].tobytes(), (n, part)


def assert_same_bits_in_parts(stub, x):
    """Reduces x along its second axis: whole, and for parts of its first."""
    whole = reduce_every_way(stub, x, axis=1)
    for part in (slice(1, 2), slice(-1, None), SOME):
        for name, result in reduce_every_way(stub, x[part], axis=1).items():
            assert result.tobytes() == whole[name][part].tobytes(), (name, part)
    return whole


def ill_conditioned(rng, shape, dtype):
    """Values whose sum along the second axis nearly cancels, so that any reordering shows."""
    x = rng.standard_normal(shape) * np.exp2(rng.integers(0, 80, shape))
    half = shape[1] // 2
    x[:, half : 2 * half] = -rng.permuted(x[:, :half], axis=1)
    x[:, 2 * half :] = 1
    return x.astype(dtype)


@pytest.mark.parametrize(
    ("count", "length"), [(20_001, 3), (2001, 31), (301, 257), (41, 4099), (5, 70_001)]
)
def test_row_alone_and_in_any_batch(stub, rng, dtype, count, length):
    x = ill_conditioned(rng, (count, length), dtype)
    x[2] = np.finfo(dtype).max  # A neighbour that must be recomputed scaled.
    whole = assert_same_bits_in_parts(stub, x)
    for name, result in reduce_every_way(stub, x[1]).items():
        assert result.tobytes() == whole[name][1].tobytes(), name


@pytest.mark.parametrize("shape", [(501, 7, 5), (21, 300, 33), (5, 9001, 3)], ids=str)
def test_columns_alone_and_in_any_batch(stub, rng, dtype, shape):
    assert_same_bits_in_parts(stub, ill_conditioned(rng, shape, dtype))
