"""The arithmetic of large transfers, against plain NumPy and protobuf. No server."""

import numpy as np
import pytest

import solvent
from solvent._arrays import FLOAT64, gather, scatter
from solvent._job.cutting import Batched, cut, traffic
from solvent._job.framing import Sink, frame, unframe
from solvent._job.graph import Local
from solvent.v1.resident_pb2 import WriteArrayRequest
from solvent.v1.service_pb2 import RunStreamResponse

MIB = 2**20


def test_any_range_of_any_layout(rng):
    for _ in range(300):
        shape = rng.integers(1, 6, rng.integers(1, 5))
        x = rng.standard_normal(shape).transpose(rng.permutation(len(shape)))[::-1]
        start, stop = sorted(rng.integers(0, x.size + 1, 2))
        run = np.empty(stop - start)
        gather(x, start, run)
        assert run.tolist() == x.ravel()[start:stop].tolist()

        expected = x.flatten()
        expected[start:stop] = -run
        scatter(-run, start, x)
        assert x.ravel().tolist() == expected.tolist()


@pytest.mark.parametrize("count", [1, 15, 16, 2047, 2048, 2**18])
def test_frames_are_what_protobuf_reads_and_writes(count):
    x = np.arange(count + 3, dtype=">i4")
    data = x[3:].astype("<f8").tobytes()
    wire = frame(WriteArrayRequest(handle="h", offset=2**40), Local(x, FLOAT64), 3, count + 3)
    assert wire == WriteArrayRequest(handle="h", offset=2**40, data=data).SerializeToString()

    reply = RunStreamResponse(output="x", data=data, result={"report": {"device": "d"}})
    unknown_field = bytes([15 << 3, 1])
    for wire in (reply.SerializeToString(), unknown_field + reply.SerializeToString()):
        message, view = unframe(RunStreamResponse, wire)
        assert (message.output, message.result.report.device, view) == ("x", "d", data)


def test_sink_takes_split_elements_and_refuses_a_wrong_length():
    wire, result = memoryview(np.arange(6.0).tobytes()), np.zeros((2, 3), "i2", order="F")
    sink = Sink(result, FLOAT64)
    for start in range(0, len(wire), 5):
        with pytest.raises(solvent.InternalError, match="do not add up"):
            sink.require_full()
        sink.write(wire[start : start + 5])
    sink.require_full()
    assert result.tolist() == [[0, 1, 2], [3, 4, 5]]
    with pytest.raises(solvent.InternalError, match="more bytes"):
        sink.write(wire[:8])


def test_pieces_cover_the_batch_once_and_fit(rng):
    for _ in range(300):
        batch = tuple(rng.integers(1, 12, rng.integers(1, 4)).tolist())
        axes = tuple(length if rng.random() < 0.6 else 1 for length in batch)
        arrays = [Batched(axes[rng.integers(len(batch)) :], 100), Batched(batch, 10)]
        pieces = cut(batch, arrays, goal_bytes=400, most_bytes=900)
        covered, moved = np.zeros(batch, int), 0
        for piece in pieces.pieces():
            covered[piece] += 1
            size = sum(np.empty(a.axes)[a.part(piece)].size * a.unit_bytes for a in arrays)
            assert size <= pieces.piece_bytes <= 900
            moved += size
        assert (covered == 1).all()
        assert (moved, len(list(pieces.pieces()))) == (traffic(pieces, arrays), pieces.piece_count)


def test_cut_follows_the_large_operand():
    a, b, x = Batched((1, 4096), 8192), Batched((16, 1), 256), Batched((16, 4096), 256)
    assert cut((16, 4096), [a, b, x], 8 * MIB, 100 * MIB).tile == (16, 512)


def test_cutting_stops_before_it_multiplies_the_traffic():
    arrays = [Batched((2, 1), 32 * MIB), Batched((4096,), 16384), Batched((2, 4096), 16384)]
    pieces = cut((2, 4096), arrays, 8 * MIB, 1024 * MIB)
    assert pieces.piece_count > 1
    assert traffic(pieces, arrays) <= 1.25 * 256 * MIB


def test_operand_too_large_for_a_piece_is_not_repeated_for_every_unit():
    arrays = [Batched((), 200 * MIB), Batched((100_000,), 40_000), Batched((100_000,), 40_000)]
    pieces = cut((100_000,), arrays, 16 * MIB, 128 * MIB)
    assert 232 * MIB <= pieces.piece_bytes <= 264 * MIB


def test_axes_of_a_resident_input_stay_whole():
    b = Batched((64, 64), MIB)
    assert cut((64, 64), [b], 128 * MIB, 128 * MIB, [Batched((64, 1), 8)]).tile == (64, 2)
    assert cut((64, 64), [b], MIB, MIB, [b]).piece_count == 1
