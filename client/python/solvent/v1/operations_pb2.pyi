# mypy: ignore-errors
from solvent.v1 import array_pb2 as _array_pb2
from solvent.v1 import reductions_pb2 as _reductions_pb2
from solvent.v1 import solvers_pb2 as _solvers_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CastOptions(_message.Message):
    __slots__ = ["dtype"]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    dtype: _array_pb2.Dtype
    def __init__(self, dtype: _Optional[_Union[_array_pb2.Dtype, str]] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ["cast", "factor", "inputs", "lstsq", "outputs", "reduce", "segment_reduce", "solve", "solve_factored", "solve_ragged", "solve_tridiagonal", "topk", "vecdot"]
    CAST_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    LSTSQ_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    REDUCE_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_REDUCE_FIELD_NUMBER: _ClassVar[int]
    SOLVE_FACTORED_FIELD_NUMBER: _ClassVar[int]
    SOLVE_FIELD_NUMBER: _ClassVar[int]
    SOLVE_RAGGED_FIELD_NUMBER: _ClassVar[int]
    SOLVE_TRIDIAGONAL_FIELD_NUMBER: _ClassVar[int]
    TOPK_FIELD_NUMBER: _ClassVar[int]
    VECDOT_FIELD_NUMBER: _ClassVar[int]
    cast: CastOptions
    factor: _solvers_pb2.FactorOptions
    inputs: _containers.RepeatedScalarFieldContainer[str]
    lstsq: _solvers_pb2.LstsqOptions
    outputs: _containers.RepeatedScalarFieldContainer[str]
    reduce: _reductions_pb2.ReduceOptions
    segment_reduce: _reductions_pb2.SegmentReduceOptions
    solve: _solvers_pb2.SolveOptions
    solve_factored: _solvers_pb2.SolveFactoredOptions
    solve_ragged: _solvers_pb2.SolveRaggedOptions
    solve_tridiagonal: _solvers_pb2.SolveTridiagonalOptions
    topk: _reductions_pb2.TopkOptions
    vecdot: _reductions_pb2.VecdotOptions
    def __init__(self, inputs: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Iterable[str]] = ..., solve: _Optional[_Union[_solvers_pb2.SolveOptions, _Mapping]] = ..., reduce: _Optional[_Union[_reductions_pb2.ReduceOptions, _Mapping]] = ..., factor: _Optional[_Union[_solvers_pb2.FactorOptions, _Mapping]] = ..., solve_factored: _Optional[_Union[_solvers_pb2.SolveFactoredOptions, _Mapping]] = ..., solve_ragged: _Optional[_Union[_solvers_pb2.SolveRaggedOptions, _Mapping]] = ..., solve_tridiagonal: _Optional[_Union[_solvers_pb2.SolveTridiagonalOptions, _Mapping]] = ..., lstsq: _Optional[_Union[_solvers_pb2.LstsqOptions, _Mapping]] = ..., segment_reduce: _Optional[_Union[_reductions_pb2.SegmentReduceOptions, _Mapping]] = ..., vecdot: _Optional[_Union[_reductions_pb2.VecdotOptions, _Mapping]] = ..., topk: _Optional[_Union[_reductions_pb2.TopkOptions, _Mapping]] = ..., cast: _Optional[_Union[CastOptions, _Mapping]] = ...) -> None: ...
