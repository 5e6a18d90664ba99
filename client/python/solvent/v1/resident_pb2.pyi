# mypy: ignore-errors
from solvent.v1 import array_pb2 as _array_pb2
from solvent.v1 import job_pb2 as _job_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CreateArrayRequest(_message.Message):
    __slots__ = ["dtype", "idempotency_key", "job", "shape"]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    dtype: _array_pb2.Dtype
    idempotency_key: str
    job: _job_pb2.JobOptions
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, dtype: _Optional[_Union[_array_pb2.Dtype, str]] = ..., shape: _Optional[_Iterable[int]] = ..., job: _Optional[_Union[_job_pb2.JobOptions, _Mapping]] = ..., idempotency_key: _Optional[str] = ...) -> None: ...

class CreateArrayResponse(_message.Message):
    __slots__ = ["array", "report"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    array: _array_pb2.ResidentArray
    report: _job_pb2.JobReport
    def __init__(self, array: _Optional[_Union[_array_pb2.ResidentArray, _Mapping]] = ..., report: _Optional[_Union[_job_pb2.JobReport, _Mapping]] = ...) -> None: ...

class ReadArrayRequest(_message.Message):
    __slots__ = ["handle", "length", "offset"]
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    handle: str
    length: int
    offset: int
    def __init__(self, handle: _Optional[str] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class ReadArrayResponse(_message.Message):
    __slots__ = ["data"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ReleaseArraysRequest(_message.Message):
    __slots__ = ["handles"]
    HANDLES_FIELD_NUMBER: _ClassVar[int]
    handles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, handles: _Optional[_Iterable[str]] = ...) -> None: ...

class ReleaseArraysResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class RenewArraysRequest(_message.Message):
    __slots__ = ["handles"]
    HANDLES_FIELD_NUMBER: _ClassVar[int]
    handles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, handles: _Optional[_Iterable[str]] = ...) -> None: ...

class RenewArraysResponse(_message.Message):
    __slots__ = ["lease_seconds", "missing_handles"]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MISSING_HANDLES_FIELD_NUMBER: _ClassVar[int]
    lease_seconds: float
    missing_handles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, lease_seconds: _Optional[float] = ..., missing_handles: _Optional[_Iterable[str]] = ...) -> None: ...

class SealArrayRequest(_message.Message):
    __slots__ = ["handle"]
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    handle: str
    def __init__(self, handle: _Optional[str] = ...) -> None: ...

class SealArrayResponse(_message.Message):
    __slots__ = ["array"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    array: _array_pb2.ResidentArray
    def __init__(self, array: _Optional[_Union[_array_pb2.ResidentArray, _Mapping]] = ...) -> None: ...

class WriteArrayRequest(_message.Message):
    __slots__ = ["data", "handle", "offset"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    handle: str
    offset: int
    def __init__(self, handle: _Optional[str] = ..., offset: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class WriteArrayResponse(_message.Message):
    __slots__ = ["written_bytes"]
    WRITTEN_BYTES_FIELD_NUMBER: _ClassVar[int]
    written_bytes: int
    def __init__(self, written_bytes: _Optional[int] = ...) -> None: ...
