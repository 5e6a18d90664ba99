"""A chain is the client's calls, sent as one request."""

import numpy as np
import pytest
from relay import JOBS

import solvent
from harness.load import wait_until_idle
from harness.stub import MIB, assert_same_bits
from harness.systems import random_systems

SINGULAR = np.ones((2, 2))
NEAR_SINGULAR = np.array([[1, 1], [1, 1 + 2**-52]])


@pytest.mark.parametrize(("count", "method"), [(1000, "Run"), (20_000, "RunStream")])
def test_solve_then_norm_is_one_call_and_only_the_scalar_comes_back(
    c, relay, relayed, rng, count, method
):
    a, b = random_systems(rng, (count,), 4, 1, "float64")
    j = relayed.chain()
    size = j.norm(j.solve(a, b))
    assert relay.calls == []
    value = j.run(size)
    assert type(value) is np.float64
    assert value == c.norm(c.solve(a, b))
    assert relay.methods() == [method]
    assert relay.calls[0].received_bytes < 300


def test_large_input_is_striped_ahead_of_the_one_job(c, relay, relayed, observer, rng):
    x = rng.standard_normal((2200, 1024))
    j = relayed.chain()
    assert j.run(j.max(j.sum(x, axis=1))) == c.sum(x, axis=1).max()
    assert len(relay.of(*JOBS)) == 1
    assert len(relay.of("WriteArray")) > 1
    wait_until_idle(observer)


def test_deferred_values_know_their_shape_and_dtype(c):
    j = c.chain()
    x, status = j.solve_ex(np.ones((5, 1, 3, 3), "f4"), np.ones((4, 3, 2), "f4"))
    values = [x, status, j.argmax(x, axis=1), j.var(x, axis=-1, keepdims=True), j.sum([1, 2])]
    assert [(value.shape, value.dtype.name) for value in values] == [
        ((5, 4, 3, 2), "float32"),
        ((5, 4), "uint8"),
        ((5, 3, 2), "int64"),
        ((5, 4, 3, 1), "float32"),
        ((), "int64"),
    ]
    for value, result in zip(values, j.run(*values), strict=True):
        assert (value.shape, value.dtype, value.ndim) == (result.shape, result.dtype, result.ndim)
        assert value.size == result.size


def test_only_the_steps_needed_are_sent_and_each_input_once(relay, relayed):
    a, b = np.eye(2) * 2, [2.0, 4.0]
    j = relayed.chain()
    j.solve(SINGULAR, np.zeros(2))
    x = j.solve(a, j.solve(a, b))
    assert j.run(j.sum(x), j.max(x), j.sum(b), j.sum(a)) == (1.5, 1, 6, 4)
    (call,) = relay.calls
    assert (len(call.job.steps), len(call.job.inputs)) == (6, 2)


def test_list_counts_as_it_was_at_each_call(c):
    j, numbers = c.chain(), [1.0, 2.0]
    before = j.sum(numbers)
    numbers[0] = 5.0
    assert j.run(before, j.sum(numbers), before) == (3, 7, 3)


def test_kept_results_follow_the_outputs(c, rng):
    a, b = random_systems(rng, (9,), 5, 1, "float32")
    expected = c.solve(a, b)
    j = c.chain()
    x = j.solve(c.upload(a), b)
    size, kept = j.run(j.norm(x), keep=[x])
    assert size == c.norm(expected)
    assert_same_bits(kept.numpy(), expected)
    assert_same_bits(j.run(keep=x).numpy(), expected)
    assert_same_bits(j.run(x), expected)


def test_run_takes_a_device_and_a_solve_result(c):
    j = c.chain()
    for device in c.devices():
        result = j.run(j.solve_ex([np.eye(2), SINGULAR], [1, 2]), device=device.name)
        assert (result.x[0].tolist(), result.status.tolist()) == ([1, 2], [0, 2])
        assert result.report.device == device.name


@pytest.mark.parametrize("count", [3, 100_000], ids=["unary", "streamed"])
def test_run_raises_and_warns_as_solve_does(c, observer, count):
    a = np.tile(np.eye(2), (count, 1, 1))
    j = c.chain()
    x = j.solve(a, [1, 1])
    a[2] = NEAR_SINGULAR
    with pytest.warns(solvent.NearSingularWarning, match=r"\[2\]") as caught:
        assert j.run(j.sum(x)) == 2 * count - 1
    assert [warning.filename for warning in caught] == [__file__]
    a[1] = SINGULAR
    with pytest.raises(solvent.LinAlgError, match=rf"1 of {count} systems: \[1\] is SINGULAR"):
        j.run(j.sum(x), keep=x)
    wait_until_idle(observer)


def test_results_are_converted_for_later_steps(c):
    j = c.chain()
    _, status = j.solve_ex([np.eye(2), SINGULAR, SINGULAR], [1, 2])
    indices = j.argmax([[0, 5], [7, 0], [1, 2]], axis=1)
    results = j.run(j.max(status), j.sum(status), j.solve(2 * np.eye(3, dtype="c8"), indices))
    assert [result.dtype.name for result in results] == ["uint8", "uint64", "complex128"]
    assert [result.tolist() for result in results] == [2, 4, [0.5, 0, 0.5]]


def test_large_output_of_a_small_request_is_streamed(c):
    j = c.chain()
    x = j.solve(np.ones((1024, 1, 1, 1)), np.arange(1024.0).reshape(-1, 1, 1))
    result, greatest = j.run(x, j.max(x))
    assert result.nbytes == 8 * MIB
    assert (result[:, :, 0, 0] == np.arange(1024)).all()
    assert greatest == 1023


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c, j, x: j.solve(np.eye(3), x), r"b has shape \[2\]; expected \[3\]"),
        (lambda c, j, x: j.run(), "needs an output"),
        (lambda c, j, x: j.run(np.ones(2)), "a chain's calls returned, not a ndarray"),
        (lambda c, j, x: j.run(x, keep=True), "not a bool"),
        (lambda c, j, x: c.sum(x), "pass it to its chain's calls"),
        (lambda c, j, x: np.asarray(x), "has no value yet"),
        (lambda c, j, x: bool(x), "has no value yet"),
        (lambda c, j, x: x == solvent.Status.OK, "has no value yet"),
        (lambda c, j, x: x != 0, "has no value yet"),
        (lambda c, j, x: c.vecdot(x, [1j, 1j]), "pass it to its chain's calls"),
        (lambda c, j, x: c.submit(j.sum, x), "submit its run"),
    ],
)
def test_misuse_says_what_is_wrong(client, misuse, message):
    j = client.chain()
    with pytest.raises(solvent.InvalidArgument, match=message):
        misuse(client, j, j.solve(np.eye(2), [1, 2]))


def test_options_of_the_job_go_to_run(client):
    with pytest.raises(TypeError, match=r"run\(\) takes priority"):
        client.chain().sum([1.0], priority="high")
