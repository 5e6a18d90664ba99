"""Every size and time that the client chooses. None of them changes a result."""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace

from solvent.v1 import service_pb2

MIB = 1 << 20

CONNECTIONS = 8
# The data in one message, unary or streamed.
CHUNK_BYTES = MIB
# A batch is cut until a piece's inputs and outputs take no more than this.
PIECE_BYTES = 16 * MIB
# While one piece computes, the other has the wire.
PIECES_PER_CONNECTION = 2
# Cutting stops before repeated operands raise the bytes moved by this factor.
MOST_TRAFFIC = 1.25
# An input of an uncut job is striped from this size on. Below, the extra calls cost more.
STRIPED_INPUT_BYTES = 16 * MIB
# The most bytes in one WriteArray or ReadArray call.
STRIPE_BYTES = 64 * MIB
# The most host memory that the server holds for such a call.
SERVER_RING_BYTES = 4 * MIB
# The most that it holds for a RunStream.
SERVER_STAGING_BYTES = 64 * MIB

# How many streaming futures of one priority run at a time. The rest wait their turn.
STREAMING_FUTURES = 16
# The threads that hand small futures their results and run their callbacks.
DELIVERY_THREADS = 4
IDLE_THREAD_SECONDS = 5.0
# The longest that Ctrl-C can go unnoticed during a transfer.
SIGNAL_CHECK_SECONDS = 0.1
# Three years. gRPC takes a deadline that overflows its clock for one that has passed.
LONGEST_TIMEOUT_SECONDS = 1e8

FIRST_BACKOFF_SECONDS = 0.005
LONGEST_BACKOFF_SECONDS = 0.5
# For how long a call with no deadline puts up with a full server.
RETRY_SECONDS = 60.0
# For how long any call waits for a server that has gone without saying so.
ABSENCE_SECONDS = 10.0
LONGEST_RECONNECT_SECONDS = 2
# How often an RPC is sent again after its connection broke.
MOST_BREAKS = 2
# For finding out whether the server outlived a broken connection.
ROLL_CALL_SECONDS = 5.0
# A Describe that fails sooner, for its caller's short timeout, shows nothing of the server.
SILENCE_SECONDS = 4.0
# So many calls through a proxy are taken to reach more than one of its servers.
PROXY_TRIES = 8

# While a client of several replicas is in use, it asks for their load, and resolves their names.
POLL_SECONDS = 1.0
RESOLVE_SECONDS = 5.0
# It goes on for so long after its last call.
WATCH_SECONDS = 10.0
# A replica that has not answered for so long is the last choice.
STALE_SECONDS = 3.0
# A replica that was chosen for the first arrays gets the next ones too, for so long.
HOME_SECONDS = 1.0
# Once one replica has answered, the rest are waited for: on connecting, and after a pause.
CONNECTING_GRACE_SECONDS = 1.0
WAKING_GRACE_SECONDS = 0.05
LOOKOUT_THREADS = 64
# A call is followed by a Describe if there has been none for so long, as with a lone address.
LONE_POLL_SECONDS = 5.0

# A quiet connection with a call open is pinged. The server allows a ping every 10 s, and has the
# same timeout for its own.
PING_SECONDS = 30
PING_TIMEOUT_SECONDS = 20
# An RPC reads the token's and the certificates' files if none has for so long.
REREAD_SECONDS = 0.25

RENEWALS_PER_LEASE = 3
# For renewals and releases. A lease outlasts a lost renewal, and ends a lost release.
HOUSEKEEPING_TIMEOUT_SECONDS = 10.0
CLOSING_TIMEOUT_SECONDS = 1.0
# For finding out whether a cancelled upload has left an array behind.
RECLAIM_SECONDS = 2.0

PROGRESS_DELAY_SECONDS = 1.0

# Guesses at a device's speed, on the low side.
CPU_OPERATIONS_PER_SECOND = 2e9
GPU_OPERATIONS_PER_SECOND = 2e12
ROUND_SECONDS = 1e-6
# A job that may compute for longer than this is streamed, however small.
LONG_SECONDS = 0.05
# With more computing than this for each byte moved, the transfers need not overlap it.
COMPUTE_BOUND_SECONDS_PER_BYTE = 1e-8

# The ranges of a grid that is shared among devices grow to this, and start and end at the next.
RANGE_SECONDS = 1.0
SHORTEST_RANGE_SECONDS = 0.02
# A range computes for some 20 times as long as its arrays take to move and to merge.
RANGE_SECONDS_PER_BYTE = 2e-7
# And for so many round trips, which counts if the server is far away.
ROUND_TRIPS_PER_RANGE = 4
# A short range is a poor measure of speed, so the next is at most this many times its size.
RANGE_GROWTH = 16
# No range is believed to have taken less.
LEAST_MEASURED_SECONDS = 1e-4
# From this size on, a resident input is copied to another device once, and not for each range.
COPIED_ONCE_BYTES = 64 * 1024
FREE_DEVICE_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Sizes:
    """The sizes above, made to fit a server."""

    chunk: int
    unary: int  # The most bytes each way in a unary job.
    piece: int
    largest_piece: int  # Fits on every device, with scratch and beside resident arrays.
    largest_staged: int  # The server takes such a job whole, and chooses its device late.
    largest_job: int  # Past this, no device could hold the arrays.
    host_share: int  # How much of the server's host budget one call sets out to use.
    operations_per_second: float  # Of its slowest device.

    @classmethod
    def for_server(cls, server: service_pb2.DescribeResponse) -> Sizes:
        devices = [device for device in server.devices if not device.lost] or server.devices
        pools = [device.pool_limit_bytes for device in devices]
        limits = server.limits
        chunk = min(CHUNK_BYTES, limits.max_message_bytes // 2)
        largest_staged = max(min(limits.max_queue_bytes // 8, SERVER_STAGING_BYTES), 1)
        piece = min(PIECE_BYTES, min(pools) // 16, largest_staged)
        all_gpus = all(device.kind == service_pb2.DEVICE_KIND_CUDA for device in devices)
        return cls(
            chunk=chunk,
            unary=min(chunk, piece),
            piece=piece,
            largest_piece=min(pools) // 8,
            largest_staged=largest_staged,
            largest_job=max(pools),
            host_share=limits.max_queue_bytes // 2,
            operations_per_second=(
                GPU_OPERATIONS_PER_SECOND if all_gpus else CPU_OPERATIONS_PER_SECOND
            ),
        )

    def shared_with(self, other: Sizes) -> Sizes:
        """Those that fit both servers. A job is too large only if it is for both."""
        least = Sizes(*map(min, astuple(self), astuple(other)))
        return replace(least, largest_job=max(self.largest_job, other.largest_job))

    def seconds(self, operations: int, rounds: int) -> float:
        return operations / self.operations_per_second + rounds * ROUND_SECONDS

    def piece_goal(self, total_bytes: int, connections: int) -> int:
        """A batch of a few pieces' size is cut finer, to use every connection."""
        return min(max(total_bytes // connections, 2 * self.chunk), self.piece)
