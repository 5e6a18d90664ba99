"""Dense linear solves and reductions on a pool of GPUs, from NumPy.

Example:

    with solvent.connect("127.0.0.1:50051") as c:
        x = c.solve([[2, 1], [1, 3]], [3, 4])
        length = c.norm(x)
"""

from solvent._client import Client, connect
from solvent._device import Device
from solvent._errors import (
    DeadlineExceeded,
    Error,
    InternalError,
    InvalidArgument,
    LinAlgError,
    NearSingularWarning,
    ResourceExhausted,
    Unavailable,
)
from solvent._solve import SolveResult, Status

__version__ = "0.1.0"

__all__ = [
    "Client",
    "DeadlineExceeded",
    "Device",
    "Error",
    "InternalError",
    "InvalidArgument",
    "LinAlgError",
    "NearSingularWarning",
    "ResourceExhausted",
    "SolveResult",
    "Status",
    "Unavailable",
    "connect",
]
