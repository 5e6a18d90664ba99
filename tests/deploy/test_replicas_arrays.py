"""A resident array stays with its replica, works with those on others, and ends with it."""

import concurrent.futures
import signal
import time

import numpy as np
import pytest
from replica_calls import assert_same, make_devices_seem_slow, sweep, sweep_arguments, systems

import n_body
import solvent
from harness.arrays import Arrays
from harness.gate import Gate
from harness.load import wait_until
from harness.replicas import Names, Replicas
from harness.settings import PATIENCE
from harness.stub import MIB, Stub, assert_same_bits, reason_of, start_call
from solvent import _tuning
from solvent._rpc import replica, scope
from solvent.v1.resident_pb2 import CreateArrayRequest


@pytest.fixture(scope="module")
def three():
    with Replicas(3, devices="cpu:0,cpu:1") as replicas:
        yield replicas


@pytest.fixture
def c(three):
    with solvent.connect(three.addresses, timeout=PATIENCE) as connected:
        connected.replicas()
        yield connected
    three.wait_until_idle()


@pytest.fixture
def pauses(monkeypatch):
    """Those that the client makes before it tries again."""
    made, real = [], scope.Scope.pause
    monkeypatch.setattr(scope.Scope, "pause", lambda *args: made.append(args[1]) or real(*args))
    return made


def test_new_arrays_join_the_old_and_calls_follow_them(c, three):
    last = c.upload([1.0], device=f"{three.addresses[-1]}/cpu:1")
    made = [c.submit(c.upload, np.ones(size)) for size in (1, 2, MIB // 4)]
    made += [c.submit(c.random, 3), c.submit(c.factor, np.eye(2)), c.submit(c.sum, last)]
    made += [c.submit(c.upload, [1.0], device=device) for device in ("cpu:0", last.device)]
    assert {future.result(PATIENCE).replica for future in made} == {last.replica}
    assert [x.result().device for x in made[-2:]] == [f"{last.replica}/cpu:0", last.device]


def test_first_arrays_go_together(c):
    uploads = [c.submit(c.upload, np.ones(size)) for size in [1, MIB // 4] * 6]
    assert len({future.result(PATIENCE).replica for future in uploads}) == 1


def test_first_arrays_go_together_while_the_loads_change(c, rng, monkeypatch):
    def load(_):
        time.sleep(0.005)  # The other uploads choose meanwhile.
        return rng.random()

    monkeypatch.setattr(replica.Replica, "load", property(load))
    uploads = [c.submit(c.upload, np.ones(MIB // 4)) for _ in range(12)]
    assert len({future.result(PATIENCE).replica for future in uploads}) == 1


def test_array_goes_elsewhere_when_its_fellows_leave_no_room(c):
    x = np.broadcast_to(np.uint8(1), c.devices()[0].resident_limit_bytes * 2 // 3)
    first, second, third = (c.full(x.shape, x[0]) for _ in range(3))
    assert first.replica == second.replica != third.replica


@pytest.mark.parametrize("size", [4, MIB // 2])
def test_operands_on_different_replicas(c, three, rng, size):
    here, there, third = (f"{address}/cpu:1" for address in three.addresses)
    x, y = rng.standard_normal((2, size)), rng.standard_normal(size)
    large, small = c.upload(x, device=here), c.upload(y, device=there)
    total = small + large
    assert total.device == here
    assert_same_bits(total.numpy(), y + x)
    product = c.vecdot(large, small, device=third)
    assert product.device == third
    assert_same_bits(product.numpy(), c.vecdot(x, y))
    moved = large.to(there)
    assert moved.device == there
    assert_same_bits(moved.numpy(), x)


def test_factorization_solves_on_another_replica(c, three, rng):
    a, b = systems(rng, (5, 5)), rng.standard_normal((5, 1000))
    factors = c.factor(a, device=f"{three.addresses[0]}/cpu:0")
    x = factors.solve(c.upload(b, device=f"{three.addresses[1]}/cpu:0"))
    assert x.replica == three.addresses[1]
    assert_same_bits(x.numpy(), factors.solve(b))


def test_array_of_another_client(c, three):
    with solvent.connect(three.addresses[0]) as one, solvent.connect(three.addresses[1]) as other:
        r = one.upload([1.0, 2.0])
        assert [(float(x), x.replica) for x in (c.sum(r), other.sum(r))] == [
            (3, address) for address in three.addresses[:2]
        ]


def test_sweep_of_resident_inputs_stays_with_them(three, rng, monkeypatch):
    make_devices_seem_slow(monkeypatch)
    arguments = sweep_arguments(rng)
    with solvent.connect(three.addresses, timeout=PATIENCE) as c:
        expected, a0 = sweep(c, **arguments), c.upload(arguments["a0"])
        found = sweep(c, **arguments | {"a0": a0})
        assert c.last_report.pieces > 1
        assert {c.last_report.replica, *(x.replica for x in found)} == {a0.replica}
        assert_same(found, expected)


def test_leases_are_renewed_with_each_owner():
    with Replicas(2, array_ttl="1s") as replicas, solvent.connect(replicas.addresses) as c:
        arrays = [c.upload([1.0], device=f"{address}/cpu:0") for address in replicas.addresses]
        with Stub(replicas.addresses[0]) as stub:
            for _ in range(2):  # Arrays that nobody renews are the clock.
                Arrays(stub).reserve(256)
                wait_until(lambda: stub.describe().resident_arrays < 2, "an expiry")
        assert [float(r) for r in arrays] == [1, 1]


@pytest.mark.parametrize("count", [1, 2], ids=["alone", "one of two"])
@pytest.mark.parametrize("fate", ["no longer answers", "has restarted"])
def test_array_is_lost_at_once_with_its_replica(pauses, count, fate):
    with Replicas(count) as replicas, solvent.connect(replicas.addresses) as c:
        r = c.upload(np.ones(MIB // 4))
        replicas.kill(r.replica)
        if fate == "has restarted":
            replicas.start(r.replica)
        for use in (
            lambda: c.sum(r),
            lambda: c.submit(c.sum, r).result(PATIENCE),
            lambda: c.vecdot(r, np.ones(MIB // 4)),
            r.numpy,
        ):
            with pytest.raises(solvent.ArrayLost, match=f"at {r.replica}, which {fate}") as loss:
                use()
            assert loss.value.reason == "ARRAY_LOST"
        # One or two follow a try on a connection whose end gRPC had not yet seen.
        assert sum(pauses) < 0.1
        if replicas.live:
            assert float(c.upload([2.0])) == 2


def test_array_is_lost_while_its_owner_is_silent_and_has_left_its_name(monkeypatch):
    """As when a node dies, and nothing is left to refuse a connection."""
    quick = {"POLL": 0.02, "RESOLVE": 0.05, "ROLL_CALL": 0.3, "SILENCE": 0.2}
    for name, seconds in quick.items():
        monkeypatch.setattr(_tuning, f"{name}_SECONDS", seconds)
    names = Names(monkeypatch)

    def error_of_a_use():
        total = c.submit(c.sum, r)
        concurrent.futures.wait([total], timeout=0.1)
        return "unanswered" if total.cancel() else total.exception()

    with Replicas(2) as replicas:
        owner, other = names["solvent.test"] = replicas.addresses
        with solvent.connect(f"solvent.test:{replicas.port}") as c:
            r = c.upload([1.0, 2.0], device=f"{owner}/cpu:0")
            replicas.live[owner].send(signal.SIGSTOP)
            try:
                names["solvent.test"] = [other]
                wait_until(lambda: isinstance(error_of_a_use(), solvent.ArrayLost), "the loss")
                with pytest.raises(solvent.ArrayLost, match=f"{owner}, which no longer answers"):
                    r.numpy()
            finally:
                replicas.live[owner].send(signal.SIGCONT)
            wait_until(lambda: error_of_a_use() is None, "its return")


def test_job_under_way_loses_its_array():
    with Replicas(2) as replicas, solvent.connect(replicas.addresses, timeout=PATIENCE) as c:
        r = c.upload([1.0])
        gate = Gate(r.replica)
        total = c.submit(c.sum, r)
        wait_until(gate.waiting, "the job")
        replicas.kill(r.replica)
        assert isinstance(total.exception(PATIENCE), solvent.ArrayLost)


@pytest.mark.parametrize("count", [1, 2], ids=["alone", "one of two"])
def test_job_for_a_draining_owner_runs_elsewhere_or_leaves_time_to_read(count):
    with (
        Replicas(count, drain_timeout="1h") as replicas,
        solvent.connect(replicas.addresses, timeout=PATIENCE) as c,
    ):
        r = c.upload(np.arange(4.0))
        gate = Gate(r.replica)  # Its calls keep the server from exiting.
        replicas.drain(r.replica)
        with Stub(r.replica) as stub:
            # Until the refusals begin, the array is too large instead.
            huge = CreateArrayRequest(dtype="DTYPE_UINT8", shape=[1 << 40])
            wait_until(
                lambda: reason_of(start_call(stub.CreateArray, huge).exception()) == "DRAINING",
                "a refusal",
            )
        for call in (
            lambda: c.sum(r),
            lambda: c.submit(c.sum, r).result(PATIENCE),
            lambda: c.vecdot(r, np.ones((MIB // 16, 4)))[0],
        ):
            if count == 1:
                with pytest.raises(solvent.Unavailable, match="can still read"):
                    call()
            else:
                total = call()
                assert (float(total), total.replica == r.replica) == (6, False)
        assert r.numpy().tolist() == [0, 1, 2, 3]
        gate.open()
        replicas.live.pop(r.replica).wait()


def test_n_body_example_goes_on_from_a_checkpoint_when_its_replica_is_killed(monkeypatch):
    start, lines = n_body.two_clusters(100), []

    def kill_the_owner_once(line):
        lines.append(line.split(":")[0])
        if lines[-1] == "t = 1.40" and len(replicas.live) == 2:
            (owner,) = (x.address for x in c.replicas() if x.description.resident_arrays)
            replicas.kill(owner)

    with Replicas(2) as replicas, solvent.connect(replicas.addresses, timeout=PATIENCE) as c:
        expected_x, expected_drifts = n_body.simulate(c, start, 170)
        replicas.wait_until_idle()
        monkeypatch.setattr(n_body, "print", kill_the_owner_once, raising=False)
        x, drifts = n_body.simulate(c, start, 170)
    assert lines[6:] == ["t = 1.40", "back to t = 1.00", *(f"t = 1.{n}0" for n in (2, 4, 6, 7))]
    assert_same_bits(x, expected_x)
    assert drifts == expected_drifts
