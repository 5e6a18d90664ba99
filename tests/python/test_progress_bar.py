"""The bar shows for a long call on a terminal, and at no other time."""

import contextlib
import fcntl
import os
import pty
import signal
import struct
import termios
import threading

import programs
import pytest

from harness.load import wait_until
from harness.settings import PATIENCE

EVERY_CALL_IS_LONG = "solvent._tuning.PROGRESS_DELAY_SECONDS = 0\n"
NO_CALL_IS_LONG = "solvent._tuning.PROGRESS_DELAY_SECONDS = 3600\n"
UPLOAD = "c.upload(np.ones(MIB))\n"
SAY_IF_IMPORTED = "print('tqdm' in sys.modules)"


@contextlib.contextmanager
def terminal():
    """A terminal's descriptor, and what has been written to it: all of it, after the block."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    screen = bytearray()

    def read():
        with contextlib.suppress(OSError):  # How the other side's end shows.
            while data := os.read(ours, 4096):
                screen.extend(data)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield theirs, screen
    finally:
        os.close(theirs)
        reader.join(PATIENCE)
        os.close(ours)


def run_on_terminal(server, program):
    with terminal() as (stderr, screen), programs.started(server, program, stderr) as process:
        output = programs.finish(process)
    return output, screen.decode()


@pytest.mark.parametrize(
    "call",
    [
        UPLOAD,
        "c.upload(np.ones(MIB), progress=False).numpy()",
        "c.sum(np.ones((1024, 1024)), axis=1)",
    ],
)
def test_long_transfer_shows_its_bytes(server, call):
    pytest.importorskip("tqdm")
    _, screen = run_on_terminal(server, EVERY_CALL_IS_LONG + call)
    assert "solvent: transferring" in screen
    assert "/8.39M" in screen or "/8.40M" in screen


def test_long_job_shows_the_servers_progress(start_server):
    pytest.importorskip("tqdm")
    program = """
        j = c.chain()
        x, y = np.ones((400, 1, 400)), np.ones((400, 400))
        try:
            j.run(*[j.sum(j.vecdot(x, y)) for _ in range(100)])
        except KeyboardInterrupt:
            pass
    """
    server = start_server()
    with terminal() as (stderr, screen), programs.started(server, program, stderr) as process:
        wait_until(lambda: b"solvent: computing" in screen or process.poll() is not None, "the bar")
        assert process.poll() is None, screen.decode()
        process.send_signal(signal.SIGINT)
        programs.finish(process)


@pytest.mark.parametrize(
    "program",
    [
        NO_CALL_IS_LONG + UPLOAD,
        EVERY_CALL_IS_LONG + "c = solvent.connect(progress=False)\n" + UPLOAD,
        EVERY_CALL_IS_LONG + "c.upload(np.ones(MIB), progress=False)\n",
    ],
    ids=["short", "off for the client", "off for the call"],
)
def test_no_bar_and_no_import(server, program):
    assert run_on_terminal(server, program + SAY_IF_IMPORTED) == ("False\n", "")


def test_no_bar_on_a_pipe(server):
    assert programs.run(server, EVERY_CALL_IS_LONG + UPLOAD + SAY_IF_IMPORTED) == "False\n"


def test_transfer_works_without_tqdm(server):
    program = "sys.modules['tqdm'] = None\n" + EVERY_CALL_IS_LONG + UPLOAD + "print('done')"
    assert run_on_terminal(server, program) == ("done\n", "")
