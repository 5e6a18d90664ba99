"""The replicas that a client knows."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from solvent import _tuning
from solvent._errors import Error, InvalidArgument, cancelled
from solvent._rpc.addresses import Target
from solvent._rpc.connection import Connection
from solvent._rpc.credentials import Credentials
from solvent._rpc.leases import Lease
from solvent._rpc.replica import Replica
from solvent._rpc.retry import CHANCE

if TYPE_CHECKING:
    from solvent._rpc.session import Session


class Fleet:
    """Thread-safe. Its lists are replaced and never changed, so that reading takes no lock.

    Attributes:
        known: One for each address.
        replicas: Of those, one for each server, however many addresses it has.
        sole: The only replica there can ever be, for a client of one address that is no name.
        has_several: Whether more than one of the replicas has ever answered.
        is_plural: Whether a device's own name does not say where it is.
    """

    def __init__(
        self, session: Session, targets: Sequence[Target], credentials: Credentials, channels: int
    ) -> None:
        self.targets = targets
        self.known: Sequence[Replica] = ()
        self.replicas: Sequence[Replica] = ()
        self.has_several = self.is_plural = False
        self._home: Replica | None = None  # Where the latest new arrays were sent, and when.
        self._home_at = 0.0
        self._session = session
        self._credentials = credentials
        self._channels = channels
        self._lock = threading.RLock()
        self._addresses: dict[Target, Sequence[str]] = dict.fromkeys(targets, ())
        # A replica that has been forgotten lasts for as long as something refers to it.
        self._opened: weakref.WeakSet[Replica] = weakref.WeakSet()
        self._closed = False
        for target in targets:
            credentials.require_safe(target.given)
            if not target.is_name:
                self.update(target, [target.given])
        self.sole = self.known[0] if len(targets) == 1 and self.known else None

    def choose_home(self, replicas: Sequence[Replica]) -> Replica:
        """The one of `replicas` for new arrays: beside the others, or else the least loaded."""
        with self._lock:
            home = self._home
            # The first arrays may still be on their way, or between two of their RPCs.
            is_recent = time.monotonic() - self._home_at < _tuning.HOME_SECONDS
            is_awaited = home and (home.calls or is_recent)
            holders = [x for x in replicas if x.leases.count]
            if not home or home not in (holders or replicas) or not (holders or is_awaited):
                choices = holders or replicas
                home = min(choices, key=lambda x: (x.load, x is not self._home, CHANCE.random()))
            self._home, self._home_at = home, time.monotonic()
            return home

    def __str__(self) -> str:
        return ",".join(target.given for target in self.targets)

    def update(self, target: Target, addresses: Sequence[str]) -> None:
        """Notes what `target` stands for now."""
        for address in addresses:
            self._credentials.require_safe(address)
        with self._lock:
            if self._closed:
                raise self.closed_error()
            self._addresses[target] = addresses
            listed = {address for each in self._addresses.values() for address in each}
            for replica in self.known:
                replica.is_unlisted = replica.address not in listed
            # One that drains leaves its name, and still serves its arrays.
            kept = [x for x in self.known if not x.is_unlisted or x.calls or x.leases.count]
            old = {replica.address for replica in kept}
            new = [self._open(target, address) for address in addresses if address not in old]
            self.known = (*kept, *new)
            self.regroup()

    def regroup(self) -> None:
        """Of the addresses where one run answers, the first that is in use stands for all."""
        with self._lock:
            speakers: dict[str, Replica] = {}
            for replica in sorted(self.known, key=lambda x: (x.is_down, x.is_unlisted)):
                speakers.setdefault(replica.run or replica.address, replica)
            self.replicas = [x for x in self.known if x in speakers.values()]
            self.has_several = sum(bool(x.run) for x in self.replicas) > 1
            self.is_plural = self.has_several or len(self.targets) > 1

    def at(self, address: str, device: str) -> Replica:
        """The replica that the caller's `device` names."""
        for replica in self.known:
            if replica.address == address:
                return replica
        raise InvalidArgument(
            f"device is {device!r}, but the replicas are now "
            + ", ".join(replica.address for replica in self.replicas),
            reason="UNKNOWN_DEVICE",
        )

    def owner_of(self, lease: Lease) -> Replica:
        """It is another client's if the array is, and this one does not know that server."""
        if lease.replica in self.replicas:
            return lease.replica
        return next((x for x in self.replicas if x.run == lease.run), lease.replica)

    def closed_error(self) -> Error:
        return cancelled(f"the connection to {self} is closed")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            replicas = list(self._opened)
        try:
            for replica in replicas:
                replica.leases.close()
        finally:
            for replica in replicas:
                replica.connection.close()

    def _open(self, target: Target, address: str) -> Replica:
        name = target.given if target.is_name else None
        connection = Connection(address, name, self._credentials, self._channels)
        replica = Replica(self._session, address, connection)
        self._opened.add(replica)
        return replica
