# mypy: ignore-errors
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
MATRIX_KIND_GENERAL: MatrixKind
MATRIX_KIND_POSITIVE_DEFINITE: MatrixKind
MATRIX_KIND_UNSPECIFIED: MatrixKind
SYSTEM_STATUS_NEAR_SINGULAR: SystemStatus
SYSTEM_STATUS_NON_FINITE: SystemStatus
SYSTEM_STATUS_NOT_POSITIVE_DEFINITE: SystemStatus
SYSTEM_STATUS_OK: SystemStatus
SYSTEM_STATUS_RANK_DEFICIENT: SystemStatus
SYSTEM_STATUS_SINGULAR: SystemStatus

class FactorOptions(_message.Message):
    __slots__ = ["assume_a"]
    ASSUME_A_FIELD_NUMBER: _ClassVar[int]
    assume_a: MatrixKind
    def __init__(self, assume_a: _Optional[_Union[MatrixKind, str]] = ...) -> None: ...

class LstsqOptions(_message.Message):
    __slots__ = ["refine"]
    REFINE_FIELD_NUMBER: _ClassVar[int]
    refine: bool
    def __init__(self, refine: bool = ...) -> None: ...

class SolveFactoredOptions(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class SolveOptions(_message.Message):
    __slots__ = ["assume_a", "diagnose"]
    ASSUME_A_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSE_FIELD_NUMBER: _ClassVar[int]
    assume_a: MatrixKind
    diagnose: bool
    def __init__(self, assume_a: _Optional[_Union[MatrixKind, str]] = ..., diagnose: bool = ...) -> None: ...

class SolveRaggedOptions(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class SolveTridiagonalOptions(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class SystemStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class MatrixKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
