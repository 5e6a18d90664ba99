# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Optional as _Optional, Union as _Union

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

class ReduceOptions(_message.Message):
    __slots__ = ["axes", "ddof", "keepdims", "no_axes", "op", "ord"]
    AXES_FIELD_NUMBER: _ClassVar[int]
    DDOF_FIELD_NUMBER: _ClassVar[int]
    KEEPDIMS_FIELD_NUMBER: _ClassVar[int]
    NO_AXES_FIELD_NUMBER: _ClassVar[int]
    OP_FIELD_NUMBER: _ClassVar[int]
    ORD_FIELD_NUMBER: _ClassVar[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    ddof: float
    keepdims: bool
    no_axes: bool
    op: ReduceOp
    ord: NormOrder
    def __init__(self, op: _Optional[_Union[ReduceOp, str]] = ..., axes: _Optional[_Iterable[int]] = ..., keepdims: bool = ..., ddof: _Optional[float] = ..., ord: _Optional[_Union[NormOrder, str]] = ..., no_axes: bool = ...) -> None: ...

class SegmentReduceOptions(_message.Message):
    __slots__ = ["ddof", "op", "ord"]
    DDOF_FIELD_NUMBER: _ClassVar[int]
    OP_FIELD_NUMBER: _ClassVar[int]
    ORD_FIELD_NUMBER: _ClassVar[int]
    ddof: float
    op: ReduceOp
    ord: NormOrder
    def __init__(self, op: _Optional[_Union[ReduceOp, str]] = ..., ddof: _Optional[float] = ..., ord: _Optional[_Union[NormOrder, str]] = ...) -> None: ...

class TopkOptions(_message.Message):
    __slots__ = ["axis", "k", "smallest"]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    SMALLEST_FIELD_NUMBER: _ClassVar[int]
    axis: int
    k: int
    smallest: bool
    def __init__(self, k: _Optional[int] = ..., axis: _Optional[int] = ..., smallest: bool = ...) -> None: ...

class VecdotOptions(_message.Message):
    __slots__ = ["axis"]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    axis: int
    def __init__(self, axis: _Optional[int] = ...) -> None: ...

class ReduceOp(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class NormOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
