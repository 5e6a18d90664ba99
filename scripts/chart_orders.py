"""Draws the time of a solve against its order, from the JSON of `scripts/bench --solve-cliffs`."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

DTYPES = ("float32", "float64", "complex64", "complex128")
# Each side's field in the scan, its name, and its colour.
SIDES = (("ours_s", "Solvent", "#2a6fb0"), ("peer_s", "cuBLAS or cuSOLVER", "#c4622d"))
# The numbers of right-hand sides to draw, each with its style.
COLUMNS = ((1, "solid"), (16, "dashed"))
# Each row of panels: how it picks among the batches of a shape, and its label.
BATCHES = ((min, "One system, µs"), (max, "A full card, µs a system"))

Row = dict[str, Any]


def curve(rows: list[Row], dtype: str, k: int, pick: Any, side: str) -> dict[int, float]:
    """Microseconds a system, by order, in the batch that `pick` chooses."""
    solves = [row for row in rows if (row["step"], row["dtype"], row["k"]) == ("solve", dtype, k)]
    times = {}
    for n in sorted({row["n"] for row in solves}):
        chosen = pick((row for row in solves if row["n"] == n), key=lambda row: row["systems"])
        times[n] = 1e6 * chosen[side] / chosen["systems"]
    return times


def draw(rows: list[Row], path: Path) -> None:
    # Text stays text, and ids stay put, so that a change to the file is one to the figures.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "solvent", "font.size": 9})
    figure, panels = plt.subplots(
        len(BATCHES), len(DTYPES), figsize=(9, 5), sharex=True, sharey="row", layout="constrained"
    )
    for across, (pick, label) in zip(panels, BATCHES, strict=True):
        across[0].set(ylabel=label, yscale="log", xticks=[1, 32, 64, 96, 128])
        across[0].yaxis.set_major_formatter("{x:g}")
        for axes, dtype in zip(across, DTYPES, strict=True):
            for side, name, colour in SIDES:
                for k, style in COLUMNS:
                    times = curve(rows, dtype, k, pick, side)
                    line = {"color": colour, "linestyle": style, "linewidth": 1}
                    axes.plot(times.keys(), times.values(), label=f"{name}, k = {k}", **line)
            axes.minorticks_off()
            axes.grid(color="#e4e4e4")
            axes.spines[["top", "right"]].set_visible(False)
    for axes, dtype in zip(panels[0], DTYPES, strict=True):
        axes.set_title(dtype)
    figure.supxlabel(f"Order n, with k right-hand sides, on one {rows[0]['device']}", size=9)
    figure.legend(handles=panels[0][0].lines, loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path, help="the file that --json wrote")
    default = Path(__file__).resolve().parents[1] / "docs/orders.svg"
    parser.add_argument("--output", type=Path, default=default, help="docs/orders.svg by default")
    arguments = parser.parse_args()
    draw([json.loads(line) for line in arguments.scan.read_text().splitlines()], arguments.output)


if __name__ == "__main__":
    main()
