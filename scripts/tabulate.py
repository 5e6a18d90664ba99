"""Rewrites the table of docs/performance.md from the file that `scripts/bench --json` wrote."""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
HEADER = (
    "| Command | Work | Peer | Ours, ms | Peer, ms | Ratio | Floor, ms | Share of floor | Card |\n"
    "|---|---|---|---:|---:|---:|---|---:|---|\n"
)
# The ceilings are from NVIDIA's data sheet for this card: bytes or operations a second.
CARD = "H200"
CEILINGS = {"memory": 4.8e12, "float32": 67e12, "float64": 34e12, "tensor": 67e12, "PCIe": 64e9}
GIB = 2**30


@dataclass(frozen=True)
class Case:
    work: str
    peer: str
    # What any method must ask of each ceiling. With none, the peer is the floor.
    needs: dict[str, float]


def lu_operations(order: int) -> float:
    return 2 / 3 * order**3 + 2 * order**2


def solves(count: int, order: int, dtype: str = "float64") -> Case:
    size, unit, products = {
        "float32": (4, "float32", 1),
        "float64": (8, "float64", 1),
        "complex128": (16, "float64", 4),
    }[dtype]
    needs = {
        "memory": count * (size * (order**2 + 2 * order) + 1),
        unit: count * products * lu_operations(order),
    }
    return Case(f"{count:,} systems", "cuBLAS", needs)


def sweep(lines: int) -> Case:
    count = 224 * 16**lines
    # Points that differ in one equation can share the rest of the elimination.
    needs = {"float64": count * 2 * lines**2}
    return Case(f"A pass of DSL spectrum balancing: {count:,} systems", "PyTorch", needs)


def reduction(work: str, more_bytes: float = 0) -> Case:
    return Case(work, "CUB", {"memory": 2 * GIB + more_bytes})


def small_call(work: str, peer: str = "Empty gRPC calls") -> Case:
    return Case(work, peer, {})


def bulk(client: str, peer: str) -> Case:
    return Case(f"32,768 systems of 32 from {client}", peer, {"PCIe": 32_768 * 8 * (32**2 + 32)})


CASES = {
    "solve_f64_n4": solves(4_194_304, 4),
    **{f"solve_f64_n{n}": solves(GIB // (8 * n * n), n) for n in (6, 8, 16, 20, 32, 64, 128)},
    "solve_f64_n4096": Case("One system", "cuSOLVER", {"tensor": lu_operations(4096)}),
    "solve_f32_n8": solves(2_097_152, 8, "float32"),
    "solve_f32_n32": solves(131_072, 32, "float32"),
    "solve_c128_n16": solves(262_144, 16, "complex128"),
    "cholesky_f64_n16": Case(
        "524,288 systems", "cuSOLVER", {"memory": 524_288 * (8 * (16 * 17 / 2 + 32) + 1)}
    ),
    "ragged_f64": Case(
        "1,000,000 systems, n uniform in 2 to 32",
        "cuBLAS, once an order, sorted beforehand",
        {"memory": 1e6 * mean(8 * (n * n + 2 * n) + 9 for n in range(2, 33))},
    ),
    "tridiagonal_f64": Case(
        "65,536 dominant systems of 512", "cuSPARSE", {"memory": 65_536 * 512 * 5 * 8}
    ),
    "sum_f32": reduction("Sum of 2 GiB"),
    "sum_f64": reduction("Sum of 2 GiB"),
    "var_f32": reduction("Variance of 2 GiB"),
    "argmin_f32": reduction("Index of the least of 2 GiB"),
    "rows16_f32": reduction("Sums of 2 GiB along an axis of 16", 2 * GIB / 16),
    "segments_short": reduction("Sums of 2 GiB in segments of 0 to 32", 2 * GIB / 64 * 12),
    "segments_skewed": reduction("Sums of 2 GiB in segments of 1 to 2^26, log-uniform"),
    "sweep_4_lines": sweep(4),
    "sweep_5_lines": sweep(5),
    "march_f64": Case(
        "4,096 problems of 999 nodes, 1,000 steps",
        "A product and cuSPARSE, each step",
        {"float64": 4096 * 999 * 1000 * 10},
    ),
    "pairwise_f32": Case("Forces among 65,536 bodies", "PyTorch", {"float32": 65_536**2 * 20}),
    "remote_latency": small_call("One 16 x 16 solve at a time"),
    "remote_latency_polling": small_call("The same", "The same, to a polling server"),
    "remote_rate": small_call("The same, 256 in flight on 8 connections"),
    "remote_bulk": bulk("C++", "The same bytes on 8 gRPC streams"),
    "remote_bulk_raw": bulk("C++", "The same, with no protobuf or copy"),
    "remote_bulk_python": bulk("Python", "A unary grpcio server around CuPy"),
    "remote_large_python": Case(
        "One system of 8,192 from Python", "The same", {"PCIe": 8 * (8192**2 + 8192)}
    ),
}


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def row(name: str, result: dict[str, Any]) -> str:
    case, ours, peer = CASES[name], result["ours_s"], result["peer_s"]
    if CARD not in result["device"]:
        raise SystemExit(f"{name} ran on {result['device']}, but the ceilings are an {CARD}'s")
    floors = ((amount / CEILINGS[ceiling], ceiling) for ceiling, amount in case.needs.items())
    floor, ceiling = max(floors, default=(peer, "peer"))
    cells = (
        f"`scripts/bench {name}`",
        case.work,
        case.peer,
        figure(1e3 * ours),
        figure(1e3 * peer),
        figure(peer / ours),
        f"{figure(1e3 * floor)}, {ceiling}",
        f"{floor / ours:.0%}",
        CARD,
    )
    return f"| {' | '.join(cells)} |\n"


def table(lines: list[str]) -> str:
    results = {result["case"]: result for result in map(json.loads, lines)}
    if missing := [name for name in CASES if name not in results]:
        raise SystemExit(f"the file has no result for {', '.join(missing)}")
    return HEADER + "".join(row(name, results[name]) for name in CASES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="one file, or several to join")
    files = parser.parse_args().results
    new = table([line for file in files for line in file.read_text().splitlines()])
    page, tables = re.subn(re.escape(HEADER) + r"(\|.*\n)*", lambda _: new, PAGE.read_text())
    if tables != 1:
        raise SystemExit(f"{PAGE} has {tables} tables with this script's header, not one")
    PAGE.write_text(page)


if __name__ == "__main__":
    main()
