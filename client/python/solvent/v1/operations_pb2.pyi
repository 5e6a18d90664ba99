# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
NORM_ORDER_INFINITY: NormOrder
NORM_ORDER_ONE: NormOrder
NORM_ORDER_TWO: NormOrder
NORM_ORDER_UNSPECIFIED: NormOrder
REDUCE_OP_ARGMAX: ReduceOp
REDUCE_OP_ARGMIN: ReduceOp
REDUCE_OP_MAX: ReduceOp
REDUCE_OP_MEAN: ReduceOp
REDUCE_OP_MIN: ReduceOp
REDUCE_OP_NORM: ReduceOp
REDUCE_OP_STD: ReduceOp
REDUCE_OP_SUM: ReduceOp
REDUCE_OP_UNSPECIFIED: ReduceOp
REDUCE_OP_VAR: ReduceOp
SYSTEM_STATUS_NEAR_SINGULAR: SystemStatus
SYSTEM_STATUS_NON_FINITE: SystemStatus
SYSTEM_STATUS_NOT_POSITIVE_DEFINITE: SystemStatus
SYSTEM_STATUS_OK: SystemStatus
SYSTEM_STATUS_RANK_DEFICIENT: SystemStatus
SYSTEM_STATUS_SINGULAR: SystemStatus

class ReduceOptions(_message.Message):
    __slots__ = ["axes", "ddof", "keepdims", "op", "ord"]
    AXES_FIELD_NUMBER: _ClassVar[int]
    DDOF_FIELD_NUMBER: _ClassVar[int]
    KEEPDIMS_FIELD_NUMBER: _ClassVar[int]
    OP_FIELD_NUMBER: _ClassVar[int]
    ORD_FIELD_NUMBER: _ClassVar[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    ddof: float
    keepdims: bool
    op: ReduceOp
    ord: NormOrder
    def __init__(self, op: _Optional[_Union[ReduceOp, str]] = ..., axes: _Optional[_Iterable[int]] = ..., keepdims: bool = ..., ddof: _Optional[float] = ..., ord: _Optional[_Union[NormOrder, str]] = ...) -> None: ...

class SolveOptions(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Step(_message.Message):
    __slots__ = ["inputs", "outputs", "reduce", "solve"]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    REDUCE_FIELD_NUMBER: _ClassVar[int]
    SOLVE_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedScalarFieldContainer[str]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    reduce: ReduceOptions
    solve: SolveOptions
    def __init__(self, inputs: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Iterable[str]] = ..., solve: _Optional[_Union[SolveOptions, _Mapping]] = ..., reduce: _Optional[_Union[ReduceOptions, _Mapping]] = ...) -> None: ...

class SystemStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class ReduceOp(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class NormOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
