"""Times one solve by the Python client and by the peer. Prints both medians, then the device."""

from __future__ import annotations

import argparse
import sys
from statistics import median

import solvent
from solvent_bench import peer
from solvent_bench.servers import Server, start_solventd
from solvent_bench.timing import Systems, time_call

# The count of systems and their order: as stated, and with --small.
_CASES = {
    "remote_bulk_python": ((32_768, 32), (2048, 32)),
    "remote_large_python": ((1, 8192), (1, 1024)),
}
# The peer takes seconds, so it is called once in a round. One more round warms both up.
_ROUNDS = 3
_OUR_CALLS_PER_ROUND = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=_CASES)
    parser.add_argument("--solventd", required=True)
    parser.add_argument("--peer", choices=["cupy", "numpy"], default="cupy")
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()

    with (
        Server([sys.executable, "-m", peer.__name__, arguments.peer]) as peer_server,
        start_solventd(arguments.solventd) as our_server,
    ):
        systems = Systems(*_CASES[arguments.case][arguments.small])
        a, b = systems.a, systems.b
        peer_solve = peer.connect(peer_server.wait_for_address())
        with solvent.connect(our_server.wait_for_address()) as client:
            device = client.devices()[0]
            if arguments.peer == "cupy" and device.kind != "cuda":
                sys.exit("solventd has no GPU, and the peer has")
            ours, theirs = [], []
            for _ in range(1 + _ROUNDS):
                for _ in range(_OUR_CALLS_PER_ROUND):
                    ours.append(time_call(lambda: client.solve(a, b), systems.check))
                theirs.append(time_call(lambda: peer_solve(a, b), systems.check))

    print(median(ours[_OUR_CALLS_PER_ROUND:]), median(theirs[1:]), device.model)


if __name__ == "__main__":
    main()
