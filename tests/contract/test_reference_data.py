"""Matrices from real applications, and NIST's certified statistics."""

import json
from fractions import Fraction

import numpy as np
import pytest

from harness.matrix_market import read_matrix
from harness.systems import assert_solves
from solvent import Status


@pytest.fixture(scope="module")
def index(data_dir):
    return json.loads((data_dir / "index.json").read_text())


@pytest.fixture
def matrix(data_dir, index):
    def read(name):
        entry = index["matrices"][name]
        a = read_matrix(data_dir / entry["file"])
        assert (list(a.shape), np.count_nonzero(a)) == (entry["shape"], entry["nonzeros"])
        return a

    return read


@pytest.mark.parametrize(
    "name",
    [
        "494_bus",
        "LFAT5",
        "Trefethen_20",
        "arc130",
        "bcsstk01",
        "bcsstk02",
        "can___24",
        "west0067",
        "west0479",
    ],
)
def test_real_matrix(client, matrix, dtype, name):
    a = matrix(name).astype(dtype)
    b = a.sum(axis=1)
    x, status = client.solve_ex(a, b)
    # Some have condition numbers past 1 / eps of float32, where a warning is fair.
    assert status <= (Status.OK if dtype == np.float64 else Status.NEAR_SINGULAR)
    assert_solves(a, b, x)


def test_matrix_that_is_singular_to_working_precision(client, matrix):
    a = matrix("cryg2500")
    b = a.sum(axis=1)
    x, status = client.solve_ex(a, b)
    assert status <= Status.NEAR_SINGULAR
    assert_solves(a, b, x)


def test_singular_matrix(client, matrix, dtype):
    a = matrix("Ragusa16").astype(dtype)
    x, status = client.solve_ex(a, a.sum(axis=1))
    assert status == Status.SINGULAR
    assert np.isnan(x).all()


@pytest.mark.parametrize("name", ["Lew", "Michelso", "NumAcc1", "NumAcc2", "NumAcc4"])
def test_nist_univariate_set(client, data_dir, index, name):
    entry = index["strd_univariate"][name]
    x = np.loadtxt(data_dir / entry["csv"])
    for statistic, result in (("mean", client.mean(x)), ("std", client.std(x, ddof=1))):
        certified = Fraction(entry["certified_text"][statistic])
        # Rounding the data to float64 leaves this many digits; a method may lose half of one.
        digits = entry["digits"][f"exact_on_csv_{statistic}"] - 0.5
        assert abs(Fraction(result) / certified - 1) <= 10**-digits, statistic
