"""The table of the performance page has every case, and its script does the sums right."""

import json
import re
import runpy

import pytest

from harness.settings import CHECKOUT

TABULATE = runpy.run_path(str(CHECKOUT / "scripts/tabulate.py"))


def cells(name, ours_s, peer_s, device="NVIDIA H200"):
    row = TABULATE["row"](name, {"ours_s": ours_s, "peer_s": peer_s, "device": device})
    return row.strip("| \n").split(" | ")[3:]


def test_the_page_has_every_case_of_the_benchmark():
    page = (CHECKOUT / "docs/performance.md").read_text()
    listed = re.findall(r"^\| `scripts/bench (\w+)`", page, re.MULTILINE)
    source = (CHECKOUT / "bench/cases.cc").read_text()
    assert sorted(listed) == sorted(set(re.findall(r'"([a-z]+\d*_\w+)"', source)))


def test_the_floor_is_the_slowest_ceiling():
    # 2 GiB at 4.8 TB/s, and 2/3 4096^3 + 2 4096^2 operations at 67 TFLOPS.
    assert cells("sum_f32", 1e-3, 2e-3) == ["1.00", "2.00", "2.00", "0.447, memory", "45%", "H200"]
    assert cells("solve_f64_n4096", 1e-2, 1e-2)[3:5] == ["0.684, tensor", "7%"]
    assert cells("remote_latency", 1e-4, 8e-5)[3:5] == ["0.0800, peer", "80%"]


def test_another_card_is_refused():
    with pytest.raises(SystemExit, match="ran on NVIDIA H100"):
        cells("sum_f32", 1, 1, "NVIDIA H100")


def test_a_missing_case_is_refused():
    with pytest.raises(SystemExit, match="no result for solve_f64_n4, "):
        TABULATE["table"]([json.dumps({"case": "sum_f32"})])
