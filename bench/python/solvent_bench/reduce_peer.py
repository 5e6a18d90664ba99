"""Times PyTorch's reductions on the device, for reduce_cliffs.cc.

Saves each case's median as `seconds`, and a row of its results in double precision as `samples`.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from solvent_bench.torch_peer import torch

_REPETITIONS = 5
_HOLD_CYCLES = 100_000

_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": torch.sum,
    "var": partial(torch.var, correction=0),
    "norm": torch.linalg.vector_norm,
    "min": torch.amin,
    "argmin": lambda x, dim: torch.argmin(x, *dim),
}


@cache
def _values(dtype_name: str, count: int) -> Any:
    """What FillRandom in device_tools.cu gives for the seed 0."""
    dtype = getattr(torch, dtype_name)
    if dtype.is_complex:
        parts = "float32" if dtype == torch.complex64 else "float64"
        return _values(parts, 2 * count).view(dtype)

    def mix(bits: Any, shift: int) -> Any:
        return bits ^ ((bits >> shift) & ((1 << (64 - shift)) - 1))

    bits = torch.arange(1, count + 1, device="cuda") * (0x9E3779B97F4A7C15 - 2**64)
    bits = mix(bits, 30) * (0xBF58476D1CE4E5B9 - 2**64)
    bits = mix(bits, 27) * (0x94D049BB133111EB - 2**64)
    return (mix(bits, 31).double() * 2.0 ** (-63 if dtype.is_floating_point else -40)).to(dtype)


def _time(work: Callable[[], Any]) -> float:
    work()
    events = []
    for _ in range(_REPETITIONS):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # The device waits here while the host enqueues, so the host's time is left out.
        torch.cuda._sleep(_HOLD_CYCLES)
        start.record()
        work()
        end.record()
        events.append((start, end))
    torch.cuda.synchronize()
    return median(float(start.elapsed_time(end)) for start, end in events) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("samples", type=int, help="evenly spaced, from the first to the last")
    parser.add_argument("cases", nargs="+", help="such as 'var float32 5x7x9 0,2'")
    args = parser.parse_args()

    # As ours are: events on the default stream are quicker.
    torch.cuda.set_stream(torch.cuda.Stream())
    cases = [case.split() for case in args.cases]
    most = max(math.prod(map(int, shape.split("x"))) for _, _, shape, _ in cases)
    seconds, samples = [], []
    for reduction, dtype, shape, axes in cases:
        lengths = [int(length) for length in shape.split("x")]
        x = _values(dtype, most)[: math.prod(lengths)].view(lengths)
        reduce = partial(_REDUCTIONS[reduction], dim=[int(axis) for axis in axes.split(",")])
        seconds.append(_time(partial(reduce, x)))
        results = reduce(x.to(torch.promote_types(x.dtype, torch.float64))).flatten()
        places = [i * (len(results) - 1) // (args.samples - 1) for i in range(args.samples)]
        samples.append(results[places].cpu().numpy())
    np.save(args.folder / "seconds.npy", seconds)
    np.save(args.folder / "samples.npy", np.array(samples, np.complex128))
    print(sum(seconds))


if __name__ == "__main__":
    main()
