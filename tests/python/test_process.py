"""What becomes of jobs and arrays when a program is interrupted, killed, forked or ends."""

import os
import signal

import programs
import pytest

from harness.load import wait_until, wait_until_idle
from harness.settings import PATIENCE
from harness.stub import Stub

HOLD_ARRAYS = """
    arrays = [c.upload([1.0]), c.upload(np.ones(MIB))]
    print("ready")
    sys.stdin.read()
"""


@pytest.mark.parametrize(
    "call",
    [
        "c.sum([1.0])",
        "c.sum(np.ones(MIB // 4))",
        "c.sum(np.broadcast_to(1.0, (8192, 1024)), axis=1)",
        "asyncio.run(c.call_async(c.sum, [1.0]))",
    ],
)
def test_ctrl_c_cancels_every_job_and_the_client_lives_on(
    small_server, observer, closed_gate, call
):
    program = f"""
        import asyncio
        try:
            {call}
        except KeyboardInterrupt:
            print("interrupted")
            sys.stdin.read()
        print(c.sum([1.0, 2.0]))
    """
    with programs.started(small_server, program) as process:
        wait_until(closed_gate.waiting, "the job")
        finished = sum(device.finished_jobs for device in observer.describe().devices)
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "interrupted\n"
        wait_until(lambda: not closed_gate.waiting(), "the cancellation")
        assert sum(device.finished_jobs for device in observer.describe().devices) == finished
        closed_gate.open()
        assert programs.finish(process) == "3.0\n"


def test_client_survives_ctrl_c_at_any_moment(start_server):
    program = """
        import random
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        x = np.ones((512, 1024))
        r = c.upload(x)
        calls = [
            lambda: c.sum(x, axis=1),
            r.numpy,
            lambda: c.submit(c.sum, x[0]),
            lambda: [c.sum(x[0]) for _ in range(20)],
        ]
        for _ in range(100):
            for call in calls:
                try:
                    signal.setitimer(signal.ITIMER_REAL, random.uniform(0.0001, 0.003))
                    call()
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except KeyboardInterrupt:
                    pass
        print(calls[0]().sum(), calls[1]().sum(), calls[2]().result())
    """
    with programs.started(start_server(), program) as process:
        # Python reports an interrupt that lands in a finalizer, so stderr need not be empty.
        output, errors = process.communicate("", timeout=PATIENCE)
    assert (process.returncode, output) == (0, "524288.0 524288.0 1024.0\n"), errors


def test_exit_releases_everything(small_server, observer):
    with programs.started(small_server, HOLD_ARRAYS) as process:
        process.stdout.readline()
        assert observer.describe().resident_arrays == 2
        programs.finish(process)
    assert observer.describe().resident_arrays == 0


def test_exit_releases_an_array_whose_client_was_dropped(small_server, observer):
    programs.run(small_server, "solvent.connect().upload([1.0])")
    assert observer.describe().resident_arrays == 0


def test_exit_handlers_can_still_read_arrays(server):
    program = """
        import atexit
        atexit.register(lambda: print(float(c.sum(r))))
        r = c.upload([1.0, 2.0])
    """
    assert programs.run(server, program) == "3.0\n"


def test_exit_does_not_wait_for_futures(small_server, closed_gate):
    program = """
        futures = [c.submit(c.sum, np.ones((rows, 1024)), axis=1) for rows in (1, 1, 200, 2000)]
        sys.stdin.read()
    """
    with programs.started(small_server, program) as process:
        wait_until(lambda: closed_gate.waiting() >= 4, "the jobs")
        programs.finish(process)
    wait_until(lambda: not closed_gate.waiting(), "the cancellation")


@pytest.mark.parametrize("fate", ["stopped", "frozen"])
def test_exit_is_silent_when_the_server_has_gone(start_server, fate):
    server = start_server()
    with programs.started(server, HOLD_ARRAYS) as process:
        process.stdout.readline()
        if fate == "stopped":
            server.stop()
            programs.finish(process)
            return
        os.kill(server.pid, signal.SIGSTOP)
        try:
            programs.finish(process)
        finally:
            os.kill(server.pid, signal.SIGCONT)


def test_memory_of_a_killed_client_comes_back(start_server):
    server = start_server(array_ttl="1s")
    with programs.started(server, HOLD_ARRAYS) as process, Stub(server.address) as stub:
        process.stdout.readline()
        assert stub.describe().resident_arrays == 2
        process.kill()
        wait_until_idle(stub)


def test_forked_child_leaves_its_parents_arrays_alone(small_server, observer):
    program = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # Python's, of fork with threads.
        arrays = [c.upload([float(n)]) for n in range(3)]
        if os.fork() == 0:
            arrays[0].release()
            del arrays[1]
            try:
                c.sum([1.0])
            except solvent.Error as error:
                print(error)
            sys.exit()
        print(os.wait()[1], [float(r) for r in arrays])
    """
    with programs.started(small_server, program) as process:
        output, _ = process.communicate("", timeout=PATIENCE)  # gRPC may log a fork.
    assert output.splitlines() == [
        "this client was made before a fork; connect again in the child",
        "0 [0.0, 1.0, 2.0]",
    ]
