"""Where the tries of an RPC may go: anywhere, to one replica, or to the owner of its arrays."""

from __future__ import annotations

import abc
import time
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, TypeVar

from solvent import _errors, _tuning
from solvent._errors import LEAVING, Error, Mishap, Unavailable, mishap_of
from solvent._rpc.recovery import Recovery
from solvent._rpc.retry import CHANCE
from solvent._rpc.scope import Scope

if TYPE_CHECKING:
    from solvent._rpc.leases import Lease
    from solvent._rpc.replica import Replica
    from solvent._rpc.session import Session

_T = TypeVar("_T")


class Route(abc.ABC):
    """It holds nothing of any one RPC, so any number may take it at once.

    Attributes:
        is_work: Whether its RPCs are the caller's: they count as load, and await a server.
        names_arrays: Whether a job cannot run but on the server that it was meant for.
    """

    is_work = True
    names_arrays = False

    @abc.abstractmethod
    def choose(self, tried: Collection[Replica] = ()) -> Replica:
        """The replica for the next try: if it can be, one that is ready and not among `tried`."""

    @abc.abstractmethod
    def replicas(self) -> Sequence[Replica]:
        """Those that work may be dealt to now. At least one."""

    def has_other(self, tried: Collection[Replica]) -> bool:
        """Whether it leads to a ready replica beside those."""
        return False

    def can_leave(self, replica: Replica, scope: Scope) -> bool:
        """Whether it leads to another replica, ready or not."""
        return False

    def explain(self, error: Error, scope: Scope) -> None:  # noqa: B027
        """Raises what `error` means on this route, if that is more than it says."""

    def send(
        self,
        scope: Scope,
        attempt: Callable[[Replica], _T],
        *,
        is_job: bool = False,
        begun: tuple[Replica, str] | None = None,
    ) -> _T:
        """Repeats `attempt` until it succeeds, or is not to be tried again.

        `begun` is the replica and the run of a first try that is already under way.
        """
        recovery = None
        while True:
            if begun:  # Even if the call has been cancelled, its reply may name arrays to release.
                (replica, run), begun = begun, None
            else:
                scope.raise_if_failed()
                replica = recovery.next_replica() if recovery else self.choose()
                run = replica.run
            room_was_lent = bool(scope.room.borrowers)
            calls = replica.calls if self.is_work else []
            try:
                calls.append(None)
                try:
                    result = attempt(replica)
                finally:
                    calls.pop()
            except Error as error:
                recovery = recovery or Recovery(self, scope, is_job=is_job)
                if not recovery.allows_retry(error, replica, run, room_was_lent=room_was_lent):
                    raise
            else:
                scope.note_success()
                is_due = scope.last_success - replica.heard_at > _tuning.LONE_POLL_SECONDS
                if replica.is_down or (is_due and self.is_work):  # It may be another run by now.
                    replica.session.lookout.poll(replica)
                return result


class Anywhere(Route):
    """To the ready replica with the least load.

    Args:
        keeps: The RPC makes arrays, or names a device. It then goes where the client's arrays are.
        suits: Which replicas will do, if any does.
    """

    def __init__(
        self,
        session: Session,
        *,
        keeps: bool = False,
        suits: Callable[[Replica], bool] | None = None,
    ) -> None:
        self._session = session
        self._fleet = session.fleet
        self._keeps = keeps
        self._suits = suits

    def choose(self, tried: Collection[Replica] = ()) -> Replica:
        if self._fleet.sole:
            return self._fleet.sole
        replicas = self.replicas()
        replicas = [x for x in replicas if x not in tried] or replicas
        if self._keeps:
            return self._fleet.choose_home(replicas)
        stale = time.monotonic() - _tuning.STALE_SECONDS
        return min(replicas, key=lambda x: (x.heard_at < stale, x.load, CHANCE.random()))

    def replicas(self) -> Sequence[Replica]:
        if self._fleet.sole:
            return (self._fleet.sole,)
        self._session.lookout.keep_watch()
        replicas = self._suitable()
        return (
            [x for x in replicas if x.is_ready]
            or [x for x in replicas if not x.is_down]
            or [x for x in replicas if x.run and not x.is_unlisted]
            or replicas
        )

    def has_other(self, tried: Collection[Replica]) -> bool:
        return any(x.is_ready and x not in tried for x in self._suitable())

    def can_leave(self, replica: Replica, scope: Scope) -> bool:
        return self._fleet.has_several or self.finds_other(replica, scope)

    def finds_other(self, replica: Replica, scope: Scope) -> bool:
        """`has_other`, by the latest news if need be."""
        if not self._fleet.sole and not self.has_other([replica]):
            self._session.lookout.survey(scope.seconds_up_to(_tuning.ROLL_CALL_SECONDS), grace=0)
        return self.has_other([replica])

    def _suitable(self) -> Sequence[Replica]:
        replicas = self._fleet.replicas
        return (self._suits and list(filter(self._suits, replicas))) or replicas


class At(Route):
    """To one replica, as if there were no other."""

    def __init__(self, replica: Replica) -> None:
        self.replica = replica

    def choose(self, tried: Collection[Replica] = ()) -> Replica:
        if self.is_work:  # Or nothing would notice it leaving its name.
            self.replica.session.lookout.keep_watch()
        return self.replica

    def replicas(self) -> Sequence[Replica]:
        return (self.replica,)


class Errand(At):
    """For connecting and housekeeping."""

    is_work = False


class Owner(At):
    """To the replica that holds `leases`. It is not waited for once it cannot have them.

    No array is written off for good, in case the news was wrong.
    """

    names_arrays = True

    def __init__(self, replica: Replica, leases: Sequence[Lease]) -> None:
        super().__init__(replica)
        self._leases = leases

    def choose(self, tried: Collection[Replica] = ()) -> Replica:
        replica = super().choose()
        if replica.is_gone:  # Its connection could take a minute to say so.
            raise self._lost("no longer answers")
        return replica

    def explain(self, error: Error, scope: Scope) -> None:
        replica = self.replica
        if error.reason == "WRONG_REPLICA":
            raise self._explain_stranger(error, scope) from None
        if error.reason == "DRAINING":
            raise _errors.OwnerDraining(
                f"the replica at {replica.address} is shutting down and takes no new job; until it "
                "exits, numpy() can still read the arrays that it holds",
                reason=error.reason,
            ) from None
        if _nobody_listens(error) or (replica.is_unlisted and _is_absence(error)):
            try:  # A channel repeats its last failure until it has reconnected.
                replica.check(scope.seconds_up_to(_tuning.ROLL_CALL_SECONDS))
            except Error as again:
                if _nobody_listens(again) or replica.is_gone:
                    raise self._lost("no longer answers") from None

    def _explain_stranger(self, error: Error, scope: Scope) -> Error:
        replica = self.replica
        try:
            if not replica.is_proxy and replica.call_roll(scope) >= {x.run for x in self._leases}:
                replica.is_proxy = True
        except Error:
            scope.raise_if_failed()
        if not replica.is_proxy:
            return self._lost("has restarted")
        return _errors.WrongReplica(
            f"a resident array's handle reached the wrong replica: {replica.address} is a proxy "
            "that shares calls among several, and only the one that made an array has it. Connect "
            "to the replicas themselves, by a list of their addresses or a name that resolves to "
            f"them, or pass NumPy arrays ({error})",
            reason=error.reason,
        )

    def _lost(self, fate: str) -> Error:
        return _errors.ArrayLost(
            f"a resident array went with the replica at {self.replica.address}, which {fate}; "
            "make it again",
            reason="ARRAY_LOST",
        )


class Borrowed(Owner):
    """For arrays that a call is making, and can do without or make elsewhere.

    Where `Owner` would wait, or fail the call, this raises one of `LACKS_DEVICE`.
    """

    def explain(self, error: Error, scope: Scope) -> None:
        if error.reason == "UNKNOWN_DEVICE":  # The name came from another run.
            raise _errors.DeviceDown(str(error), reason="DEVICE_DOWN") from None
        if error.reason in LEAVING:
            raise self._lost("is shutting down") from None
        if _is_absence(error) and self.replica.session.anywhere.has_other([self.replica]):
            raise self._lost("does not answer") from None
        super().explain(error, scope)


def _is_absence(error: Error) -> bool:
    return mishap_of(error) is not Mishap.REFUSED


def _nobody_listens(error: Error) -> bool:
    return isinstance(error, Unavailable) and error._nobody_listens
