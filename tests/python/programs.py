"""Runs a user's program in a process of its own."""

import contextlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import solvent
from harness.settings import PATIENCE

_PREAMBLE = """\
import os, signal, sys
import numpy as np
import solvent
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
MIB = 2**20
c = solvent.connect()
"""


@contextlib.contextmanager
def started(server, source, stderr=subprocess.PIPE):
    """The program has a client `c` of `server`. It is killed if it outlives the block."""
    package = str(Path(solvent.__file__).parents[1])
    process = subprocess.Popen(
        [sys.executable, "-u", "-c", _PREAMBLE + textwrap.dedent(source)],
        env=os.environ | {"SOLVENT_SERVER": server.address, "PYTHONPATH": package},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, patience=PATIENCE):
    """Ends the program's input. It must exit with 0 and an empty stderr; returns its stdout."""
    output, errors = process.communicate("", timeout=patience)
    assert (process.returncode, errors or "") == (0, ""), f"status {process.returncode}: {errors}"
    return output


def run(server, source):
    with started(server, source) as process:
        return finish(process)
