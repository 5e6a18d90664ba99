"""Draws the README's chart, docs/speed.svg, from the table of docs/performance.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
# Each bar's case, its work, and its peer.
BARS = (
    ("sweep_4_lines", "Sweep of 4 x 4 systems", "PyTorch"),
    ("pairwise_f32", "N-body forces", "PyTorch"),
    ("march_f64", "PDE time steps", "cuSPARSE"),
    ("solve_f64_n4", "Batched solve, n = 4", "cuBLAS"),
    ("cholesky_f64_n16", "Batched Cholesky, n = 16", "cuSOLVER"),
    ("solve_f64_n16", "Batched solve, n = 16", "cuBLAS"),
    ("solve_f64_n32", "Batched solve, n = 32", "cuBLAS"),
    ("tridiagonal_f64", "Batched tridiagonal solve", "cuSPARSE"),
    ("solve_f64_n128", "Batched solve, n = 128", "cuBLAS"),
    ("solve_f64_n4096", "One solve, n = 4,096", "cuSOLVER"),
    ("sum_f64", "Compensated sum", "CUB's plain sum"),
)


def ratios() -> dict[str, str]:
    """Each case's ratio as the page gives it, in the sixth column."""
    page = (DOCS / "performance.md").read_text()
    return dict(
        re.findall(r"^\| `scripts/bench (\w+)` \|(?:[^|]*\|){4} ([\d.]+) \|", page, re.MULTILINE)
    )


def main() -> None:
    # Text stays text, and ids stay put, so that a change to the file is one to the figures.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "solvent", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7.5, 3.4), layout="constrained")
    figures = ratios()
    values = [float(figures[case]) for case, _, _ in BARS]
    colours = ["#2a6fb0" if value >= 1 else "#c4622d" for value in values]
    axes.barh([work for _, work, _ in BARS], [value - 1 for value in values], left=1, color=colours)
    for row, (case, _, peer) in enumerate(BARS):
        right = 1.05 * max(values[row], 1)
        axes.text(right, row, f"{figures[case]}x {peer}", va="center", gid=case)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(0.8, 3 * max(values)), ylim=(len(BARS) - 0.4, -0.6))
    axes.set_xticks([1, 3, 10, 30, 100], ["1x", "3x", "10x", "30x", "100x"])
    axes.set_xlabel("Speed against the peer on one H200, with the data on the device (log scale)")
    axes.minorticks_off()
    axes.tick_params(left=False)
    axes.spines[["left", "top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
