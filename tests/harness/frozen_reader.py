"""A client process that freezes in the middle of a download, as a suspended laptop does."""

import contextlib
import os
import signal
import subprocess
import sys

import grpc


@contextlib.contextmanager
def frozen_reader(address, download):
    """Yields once the process has stopped: a function that thaws it and gives the call's code."""
    command = [sys.executable, __file__, address, download.method]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def thaw():
            process.send_signal(signal.SIGCONT)
            return grpc.StatusCode[process.stdout.read().decode().strip()]

        try:
            with process.stdin:
                process.stdin.write(download.request.SerializeToString())
            state = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            assert state.si_code == os.CLD_STOPPED, "the reader ended before its first bytes"
            yield thaw
        finally:
            process.kill()


def _read_and_freeze(address, method):
    # With so wide a window, what holds the server up is the socket and not flow control.
    options = [("grpc.http2.lookahead_bytes", 1 << 28), ("grpc.http2.bdp_probe", 0)]
    with grpc.insecure_channel(address, options) as channel:
        start = channel.unary_stream(f"/solvent.v1.ComputeService/{method}")
        call = start(sys.stdin.buffer.read(), timeout=600)
        next(message for message in call if len(message) > 1000)
        os.kill(os.getpid(), signal.SIGSTOP)
        with contextlib.suppress(grpc.RpcError):
            for _ in call:
                pass
        print(call.code().name)


if __name__ == "__main__":
    _read_and_freeze(*sys.argv[1:])
