"""Runs a job that is too large for one message: in pieces if it can be cut, and else whole."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvent import _tuning
from solvent._errors import ResourceExhausted
from solvent._job.cutting import Batched, Cut, Piece, cut, traffic
from solvent._job.graph import Input, Local
from solvent._job.job import Job, Results
from solvent._job.transfer import Transfer
from solvent._report import Report, decode_report, merge_reports
from solvent._rpc.leases import Lease


def run_in_bulk(transfer: Transfer, job: Job) -> Results:
    with contextlib.ExitStack() as temporaries:
        return _BulkRun(transfer, job, temporaries).run()


class _BulkRun:
    def __init__(self, transfer: Transfer, job: Job, temporaries: contextlib.ExitStack) -> None:
        self._transfer = transfer
        self._job = job
        self._temporaries = temporaries
        self._sizes = transfer.session.sizes
        self._local = {name: x for name, x in job.inputs.items() if isinstance(x, Local)}
        self._batched = _batched_inputs(job)

    def run(self) -> Results:
        # Sent with every piece, these would be a large part of the traffic.
        shared = [
            name
            for name, batched in self._batched.items()
            if batched.is_shared and batched.unit_bytes > self._sizes.piece // 16
        ]
        pieces = self._cut(leaving_out=shared)
        self._require_fit(pieces, shared)
        self._job.verify()
        if pieces is None:
            return self._run_whole(self._large_inputs())
        resident = self._create(shared)
        if shared and not resident:
            pieces = self._cut(leaving_out=())
        return self._run_pieces(pieces, resident) if pieces else self._run_whole(())

    def _cut(self, leaving_out: Collection[str]) -> Cut | None:
        if not self._batched:
            return None
        (step,) = self._job.steps
        arrays = [batched for name, batched in self._batched.items() if name not in leaving_out]
        arrays += [
            Batched.of(output.shape, output.dtype.itemsize, len(output.shape) - len(step.batch))
            for output in step.outputs
        ]
        # A batch of a few pieces' size is cut finer, to use every connection.
        share = sum(array.bytes_in(step.batch) for array in arrays)
        share //= self._transfer.session.connection.most_channels
        goal = min(max(share, 2 * self._sizes.chunk), self._sizes.piece)
        pieces = cut(step.batch, arrays, goal, self._sizes.largest_piece)
        return pieces if pieces.piece_count > 1 else None

    def _require_fit(self, pieces: Cut | None, shared: Collection[str]) -> None:
        """Refuses what no device could hold, before anything is read or allocated for it."""
        if pieces is None:
            # The server may free a chain's inputs before it makes the outputs.
            needed = max(self._job.sent_bytes(), self._job.returned_bytes())
        else:
            needed = pieces.piece_bytes + sum(self._local[name].nbytes for name in shared)
        if needed > self._sizes.largest_job:
            raise ResourceExhausted(
                f"the job cannot be cut below {needed} bytes, and the largest device has "
                f"{self._sizes.largest_job}; split it, or raise the server's --device-memory",
                reason="JOB_TOO_LARGE",
            )

    def _large_inputs(self) -> list[str]:
        if self._transfer.session.connection.most_channels == 1:
            return []
        return [name for name, x in self._local.items() if x.nbytes >= _tuning.STRIPED_INPUT_BYTES]

    def _run_whole(self, to_stripe: Collection[str]) -> Results:
        job, outputs = self._job, self._allocate_outputs()
        response = None
        if striped := self._create(to_stripe):
            self._fill(striped)
            try:
                response = self._transfer.run(job, job.inputs | striped, outputs)
            except ResourceExhausted as refusal:
                if refusal.reason != "NO_ROOM":
                    raise
                # With its inputs in the stream, the job can wait for room, on any device.
                self._temporaries.close()
        if response is None:
            response = self._transfer.run(job, job.inputs, outputs)
        adopt = self._transfer.session.leases.adopt
        kept = {name: adopt(array) for name, array in response.kept.items()}
        return Results(outputs, kept, decode_report(response.report))

    def _run_pieces(self, pieces: Cut, shared: Mapping[str, Lease]) -> Results:
        transfer, job = self._transfer, self._job
        sent = {name: batched for name, batched in self._batched.items() if name not in shared}
        transfer.progress.expect(
            traffic(pieces, list(sent.values()))
            + sum(lease.nbytes for lease in shared.values())
            + job.fetched_bytes()
        )
        outputs = self._allocate_outputs()
        # A piece that is too large for the server to stage holds only a ring there.
        host_bytes = min(pieces.piece_bytes, self._sizes.largest_staged)
        lanes = transfer.lanes(pieces.piece_count, host_bytes, _tuning.PIECES_PER_CONNECTION)
        self._fill(shared)
        copies = self._copy_to_other_devices(shared, lanes)
        reports: list[Report] = []

        def run_piece(lane: int, piece: Piece) -> None:
            inputs: dict[str, Input] = dict(copies[lane % len(copies)])
            for name, batched in sent.items():
                whole = self._local[name]
                inputs[name] = Local(np.asarray(whole.array[batched.part(piece)]), whole.dtype)
            parts = {name: array[piece] for name, array in outputs.items()}
            reports.append(decode_report(transfer.run(job, inputs, parts, is_piece=True).report))

        transfer.scope.spread(run_piece, pieces.pieces(), lanes)
        return Results(outputs, {}, merge_reports(reports))

    def _allocate_outputs(self) -> dict[str, NDArray[Any]]:
        # A check that does not come back was all zeros.
        return {
            name: (np.zeros if name in self._job.checks else np.empty)(x.shape, x.result_dtype)
            for name, x in self._job.returned.items()
        }

    def _create(self, names: Collection[str]) -> dict[str, Lease]:
        """Room for all these inputs on the job's device, or for none if it is refused."""
        if not names:
            return {}
        borrowers = self._transfer.session.room.borrowers
        self._temporaries.callback(borrowers.discard, self._transfer.scope)
        borrowers.add(self._transfer.scope)

        device = self._transfer.settings.device
        if not device and self._job.resident_inputs:
            device = max(self._job.resident_inputs, key=lambda lease: lease.nbytes).device
        created: dict[str, Lease] = {}
        try:
            for name in names:
                created[name] = self._temporary(self._transfer.create(self._local[name], device))
                device = created[name].device
        except ResourceExhausted:
            self._temporaries.close()
            return {}
        return created

    def _fill(self, created: Mapping[str, Lease]) -> None:
        for name, lease in created.items():
            self._transfer.fill(lease, self._local[name])

    def _copy_to_other_devices(
        self, shared: Mapping[str, Lease], most: int
    ) -> list[Mapping[str, Lease]]:
        """`shared`, and a copy on each other device with room. A piece runs where its copy is."""
        copies = [shared]
        if not shared or self._transfer.settings.device:
            return copies
        home = next(iter(shared.values())).device
        others = [device for device in self._transfer.session.device_names if device != home]
        for device in others[: most - 1]:
            with contextlib.suppress(ResourceExhausted):
                copies.append(
                    {
                        name: self._temporary(self._transfer.copy(lease, device))
                        for name, lease in shared.items()
                    }
                )
        return copies

    def _temporary(self, lease: Lease) -> Lease:
        self._temporaries.callback(lease.release, self._transfer.scope)
        return lease


def _batched_inputs(job: Job) -> dict[str, Batched]:
    """The inputs as parts of a batch, or nothing if the job cannot be cut.

    A chain is one request, and the server can neither slice nor join resident arrays.
    """
    if len(job.steps) != 1 or job.keeps or job.resident_inputs or 0 in job.steps[0].batch:
        return {}
    (step,) = job.steps
    inputs: dict[str, Batched] = {}
    for operand, core_rank in zip(step.inputs, step.core_ranks, strict=True):
        batched = Batched.of(operand.shape, operand.dtype.itemsize, core_rank)
        if inputs.setdefault(job.name(operand), batched) != batched:
            return {}  # One array in two roles that are cut differently.
    return inputs
