"""What the methods need of a client or a chain."""

import abc
from typing import Any

from solvent._call import Call
from solvent._options import CallOptions


class Evaluator(abc.ABC):
    @abc.abstractmethod
    def _evaluate(self, result: object, options: CallOptions) -> Call[Any]:
        """What the caller gets for an operation's deferred `result`."""
