"""Jobs past the message limit, the host budget and the devices' memory."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import programs
import pytest
from grpc import StatusCode
from relay import JOBS

import solvent
from harness.load import holdings, wait_until, wait_until_idle
from harness.server import Server
from harness.settings import PATIENCE
from harness.stub import MIB, Stub, assert_same_bits, from_wire, reduce_request, solve_request
from harness.systems import assert_solves, random_matrices, random_systems
from solvent._rpc import scope

LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "big-endian": lambda x: x.astype(">f8"),
    "integer": lambda x: x.astype("i2"),
}


@pytest.fixture(scope="module")
def whole(small_flags):
    """A raw stub of a roomy server with the same kind of device: it runs each job uncut."""
    device = small_flags["devices"].split(",")[0]
    with Server(devices=device) as server, Stub(server.address) as stub:
        yield stub


@pytest.mark.parametrize(
    ("a_batch", "b_shape"),
    [
        ((9001,), (9001, 8, 2)),
        ((9001,), (8,)),
        ((), (40_001, 8, 1)),
        ((3, 7001), (3, 1, 8, 1)),
        ((1, 7001), (5, 1, 8, 1)),
        ((211, 1), (199, 8, 1)),
        ((2, 1, 3001), (3, 1, 8, 3)),
    ],
    ids=str,
)
def test_cut_solve_has_the_bits_of_the_whole(c, whole, rng, dtype, a_batch, b_shape):
    a, b = random_matrices(rng, a_batch, 8, dtype), rng.standard_normal(b_shape).astype(dtype)
    if a_batch:
        a[(-1,) * len(a_batch)] = 0
    expected = whole.Solve(solve_request(a, b))
    result = c.solve_ex(a, b)
    assert result.report.pieces > 1 or dtype == "float32"
    assert_same_bits(result.x, from_wire(expected.x))
    assert_same_bits(result.status, from_wire(expected.status))


@pytest.mark.parametrize("op", ["sum", "var", "argmax", "norm"])
def test_cut_reduction_has_the_bits_of_the_whole(c, whole, rng, op):
    x = rng.standard_normal((3, 401, 131, 5))
    for axis, is_cut in [(0, False), (1, True), (2, True), (-1, True), (None, False)]:
        for keepdims in (False, True):
            axes = [] if axis is None else [axis]
            expected = whole.Reduce(reduce_request(op, x, axes=axes, keepdims=keepdims))
            actual = getattr(c, op)(x, axis=axis, keepdims=keepdims)
            assert_same_bits(np.asarray(actual), from_wire(expected.result))
            assert (c.last_report.pieces > 1) == is_cut


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_in_memory_does_not_matter(c, rng, layout):
    x = rng.integers(-1000, 1000, (301, 53, 47)).astype(float)
    given = LAYOUTS[layout](x)
    assert_same_bits(c.upload(given, dtype=float).numpy(), x)
    assert_same_bits(c.mean(given, axis=1), c.mean(x, axis=1))
    assert c.var(given) == c.var(x)


def test_large_integer_results_have_numpys_dtype(c, rng):
    x = rng.integers(-100, 100, (400_000, 2), dtype="i1")
    assert_same_bits(c.sum(x, axis=1), x.sum(axis=1))
    assert_same_bits(c.min(x, axis=1), x.min(axis=1))
    wide = x.astype("i8")
    wide[-1] = 2**62
    with pytest.raises(solvent.InvalidArgument) as refusal:
        c.sum(wide, axis=1)
    assert refusal.value.reason == "INTEGER_OVERFLOW"


def test_errors_name_systems_of_the_whole_batch(c):
    a = np.tile(np.eye(2), (2, 100_000, 1, 1))
    a[0, 7], a[1, 99_999] = 0, np.nan
    names = r"2 of 200000 systems: \[0, 7\] is SINGULAR, \[1, 99999\] is NON_FINITE"
    with pytest.raises(solvent.LinAlgError, match=names):
        c.solve(a, [1, 1])


def test_batch_larger_than_all_the_devices_spreads_over_them(c):
    devices = c.devices()
    rows = np.arange(sum(device.pool_limit_bytes for device in devices) // 8192 + 999.0)
    sums = c.sum(np.broadcast_to(rows[:, np.newaxis], (len(rows), 1024)), axis=1)
    assert_same_bits(sums, 1024 * rows)
    report = c.last_report
    assert report.devices == tuple(sorted(device.name for device in devices))
    assert report.pieces == sum(d.finished_jobs for d in c.devices()) - sum(
        d.finished_jobs for d in devices
    )
    assert min(report.compute_seconds, report.transfer_seconds, report.launch_jobs) > 0


def test_connections_open_lazily_and_share_one_client_id(relay):
    with solvent.connect(relay.address, connections=2) as c:
        c.sum(np.ones(MIB // 4))
        assert len({call.peer for call in relay.calls}) == 1

        def wait_for_a_second_connection(_):
            wait_until(lambda: len({call.peer for call in relay.calls}) > 1, "another connection")

        relay.intercept = wait_for_a_second_connection
        c.sum(np.broadcast_to(1.0, (8192, 1024)), axis=1)
    assert len({call.peer for call in relay.calls}) == 2
    assert relay.most_at_once <= 4 < len(relay.of("RunStream"))
    assert len({call.job.job.client_id for call in relay.of(*JOBS)} - {""}) == 1


def test_large_shared_operand_is_sent_once_and_used_on_both_devices(relay, relayed, observer, rng):
    a, b = random_matrices(rng, (96,), 1, "float64"), rng.standard_normal((1, 1, 40_000))
    x = relayed.solve(a, b)
    np.testing.assert_allclose(x, b / a, rtol=4 * np.finfo(float).eps)
    assert relayed.last_report.pieces >= 8
    assert len(relayed.last_report.devices) == 2
    assert relay.sent_bytes() < 1.1 * (a.nbytes + b.nbytes)
    assert observer.describe().resident_arrays == 0


def test_shared_operand_goes_with_the_pieces_if_it_cannot_be_resident(relay, relayed, rng):
    a, b = random_matrices(rng, (96,), 1, "float64"), rng.standard_normal((1, 1, 40_000))
    expected = relayed.solve(a, b)
    refusal = (StatusCode.RESOURCE_EXHAUSTED, "RESIDENT_LIMIT")
    relay.intercept = lambda call: refusal if call.method == "CreateArray" else None
    assert_same_bits(relayed.solve(a, b), expected)
    assert relayed.last_report.pieces > 1


def test_one_large_system_is_striped_and_released(relay, relayed, observer, rng):
    a, b = random_systems(rng, (), 1500, 1, "float64")
    assert_solves(a, b, relayed.solve(a, b))
    assert observer.describe().resident_arrays == 0
    assert len(relay.of("WriteArray")) > 1
    (job,) = relay.of(*JOBS)
    assert job.sent_bytes < 2 * b.nbytes


def test_array_past_the_resident_share_takes_one_stream(relay, relayed):
    size = relayed.devices()[0].resident_limit_bytes // 8 + 1000
    assert relayed.sum(np.broadcast_to(1.0, size)) == size
    assert relay.methods() == ["Describe", "CreateArray", "RunStream"]


def test_striped_job_that_finds_no_room_takes_one_stream(relay, relayed):
    refusal = (StatusCode.RESOURCE_EXHAUSTED, "NO_ROOM")
    relay.intercept = lambda call: refusal if relay.of("RunStream") == [call] else None
    assert relayed.sum(np.broadcast_to(1.0, 2 * MIB)) == 2 * MIB
    assert relay.methods()[-3:] == ["RunStream", "ReleaseArrays", "RunStream"]


def test_temporary_arrays_of_one_call_do_not_fail_another(relay, relayed):
    device = relayed.devices()[0]
    size = device.pool_limit_bytes * 6 // 10 // 8

    def hold_the_first_until_the_second_has_retried(call):
        if call.method == "SealArray" and len(relay.of("SealArray")) == 1:
            wait_until(lambda: len(relay.of("RunStream")) > 1, "a refusal and a retry")

    relay.intercept = hold_the_first_until_the_second_has_retried
    x = np.broadcast_to(1.0, size)
    futures = [relayed.submit(relayed.sum, x, device=device.name) for _ in range(2)]
    assert [future.result(PATIENCE) for future in futures] == [size, size]


@pytest.mark.parametrize("call", ["sum", "solve"])
def test_what_no_device_could_hold_is_refused_before_it_is_read(c, call):
    terabytes = np.broadcast_to(np.int64(1), (2**20, 2**20))
    arguments = [terabytes, terabytes.T] if call == "solve" else [terabytes]
    with pytest.raises(solvent.ResourceExhausted, match="--device-memory") as refusal:
        getattr(c, call)(*arguments)
    assert str(len(arguments) * 2**43) in str(refusal.value)
    assert refusal.value.reason == "JOB_TOO_LARGE"


def test_first_error_cancels_the_other_pieces(relay, relayed, closed_gate):
    first = threading.Lock()

    def fail_one_once_another_waits(_):
        if first.acquire(blocking=False):
            wait_until(closed_gate.waiting, "another piece")
            return StatusCode.INTERNAL, "DEVICE_FAULT"
        return None

    relay.intercept = fail_one_once_another_waits
    with pytest.raises(solvent.InternalError):
        relayed.sum(np.broadcast_to(1.0, (2**17, 1024)), axis=1)
    wait_until(lambda: not closed_gate.waiting(), "the pieces' cancellation")
    assert len(relay.calls) <= 16


def test_failure_to_convert_a_chunk_reaches_the_caller(c, observer):
    with pytest.raises(RuntimeWarning, match="overflow"):  # Warnings are errors in this suite.
        c.upload(np.full(MIB, 1e300), dtype="float32")
    wait_until_idle(observer)


def test_one_deadline_covers_every_piece(relay, monkeypatch):
    # By the client's clock each piece takes ten minutes, and the batch has 32 of them.
    clock = SimpleNamespace(monotonic=lambda: 600 * len(relay.of("RunStream")))
    monkeypatch.setattr(scope, "time", clock)
    with (
        solvent.connect(relay.address, timeout=3600, connections=1) as c,
        pytest.raises(solvent.DeadlineExceeded, match="timeout of 3600 s"),
    ):
        c.sum(np.broadcast_to(1.0, (8192, 1024)), axis=1)
    assert len(relay.of("RunStream")) >= 6


def test_many_large_transfers_at_once_on_a_tiny_budget(small_flags, start_server):
    server = start_server(**small_flags | {"queue_memory": "8MiB", "queue_jobs": 4})

    def transfer(seed):
        x = np.random.default_rng(seed).integers(0, 100, (640, 1024)).astype(float)
        with solvent.connect(server.address, timeout=PATIENCE) as c:
            with c.upload(x) as r:
                assert_same_bits(r.numpy(), x)
            assert_same_bits(c.sum(x, axis=1), x.sum(axis=1))
            assert c.sum(x) == x.sum()

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(transfer, range(10)))
    with Stub(server.address) as stub:
        wait_until_idle(stub)


@pytest.mark.parametrize(
    ("make", "call"),
    [
        ("np.ones((32768, 1024), '>f8', order='F')", "c.sum(x, axis=1)"),
        ("np.ones((32768, 1024), 'i8')", "c.sum(x)"),
        ("np.ones((32768, 1024))[::-1]", "c.upload(x)"),
        ("c.upload(np.broadcast_to(1.0, 32 * MIB))", "x.numpy()"),
        ("np.broadcast_to(1.0, (32 * MIB, 1))", "c.max(x, axis=1)"),
    ],
)
def test_client_holds_no_second_copy_of_256_mib(start_server, make, call):
    # Sampled, because ru_maxrss starts from that of the parent process.
    program = f"""
        import concurrent.futures

        def resident():
            with open("/proc/self/statm") as statm:
                return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

        c = solvent.connect(connections=2)
        x = {make}
        before = peak = resident()
        call = concurrent.futures.ThreadPoolExecutor().submit(lambda: {call})
        while not call.done():
            concurrent.futures.wait([call], timeout=0.001)
            peak = max(peak, resident())
        held = call.result().nbytes if isinstance(call.result(), np.ndarray) else 0
        print((peak - before - held) // MIB)
    """
    assert int(programs.run(start_server(), program)) < 100


def available_memory():
    with open("/proc/meminfo") as meminfo:
        fields = dict(line.split(":") for line in meminfo)
    available = int(fields["MemAvailable"].split()[0]) * 1024
    try:
        with open("/sys/fs/cgroup/memory.max") as limit:
            return min(available, int(limit.read()))
    except (OSError, ValueError):  # No limit.
        return available


@pytest.mark.parametrize("device", ["cpu:0", pytest.param("cuda:0", marks=pytest.mark.gpu)])
def test_5_gib_go_up_and_come_back(start_server, device):
    if device == "cpu:0" and available_memory() < 14 * 2**30:
        pytest.skip("5 GiB on a CPU device and 5 GiB in the client need 14 GiB of free memory")
    server = start_server(devices=device, device_memory="7GiB", max_message_size="4MiB")
    # Each row is the one before, moved on by one: no two chunks are alike, and it takes 1 MiB.
    rows, columns = 5 * 1024 + 1, 2**17 + 1
    x = np.lib.stride_tricks.sliding_window_view(np.arange(rows + columns - 1.0), columns)
    assert x.nbytes > 5 * 2**30
    with solvent.connect(server.address) as c, Stub(server.address) as stub:
        with c.upload(x) as r:
            back = r.numpy()
        assert "resident_bytes" not in holdings(stub)
    assert back.shape == x.shape
    assert all(np.array_equal(got, sent) for got, sent in zip(back, x, strict=True))
