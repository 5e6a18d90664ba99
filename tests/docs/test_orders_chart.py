"""The chart of time against order draws what a scan measured."""

import runpy
from xml.etree import ElementTree

import pytest

from harness.settings import CHECKOUT

CHART = runpy.run_path(str(CHECKOUT / "scripts/chart_orders.py"))
SCAN = [
    {"step": step, "dtype": dtype, "n": n, "k": k, "systems": systems, "device": "Test card"}
    | {"ours_s": scale * n * k * 1e-6, "peer_s": 1e-3}
    for step, scale in [("solve_factored", 1), ("solve", 2)]
    for dtype in CHART["DTYPES"]
    for n in (8, 2)
    for k in (1, 16)
    for systems in (10, 1, 100)
]


def test_a_curve_has_the_time_a_system_of_whole_solves():
    assert CHART["curve"](SCAN, "float64", 1, min, "ours_s") == pytest.approx({2: 4, 8: 16})
    assert CHART["curve"](SCAN, "float64", 16, max, "ours_s") == pytest.approx({2: 0.64, 8: 2.56})
    assert CHART["curve"](SCAN, "float64", 1, max, "peer_s") == pytest.approx({2: 10, 8: 10})


def test_the_drawing_names_each_dtype_and_the_card(tmp_path):
    CHART["draw"](SCAN, tmp_path / "orders.svg")
    text = "".join(ElementTree.parse(tmp_path / "orders.svg").getroot().itertext())
    for name in (*CHART["DTYPES"], "Test card"):
        assert name in text
