"""Sums that take their terms in pieces."""

from copy import copy
from typing import Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._calls import CData, c_type, check_sum, pointer
from ._gpu import on_gpu
from ._gpu_sums import add_all
from ._native import ffi, lib
from ._sums import Grid
from ._terms import (
    SumOptions,
    alike_in_parts,
    as_pair,
    as_parts,
    as_terms,
    c_array,
    c_operation,
    c_options,
    c_rounding,
    check_pair,
    result_type,
    scalar,
)


class _Accumulator:
    """Neither the division of the terms nor the order of merging changes a bit.

    Give each thread its own.
    """

    _kind: ClassVar[str]
    _saved_bytes: ClassVar[int] = lib.RS_STATE_BYTES
    _state: CData

    def _call(self, verb: str, *arguments: object) -> None:
        status = getattr(lib, f"{self._kind}_{verb}")(self._state, *arguments)
        check_sum(status or lib.RS_OK)  # None, from a function that cannot fail

    def merge(self, other: Self) -> Self:
        """Adds the terms of another, which stays as it is."""
        if not isinstance(other, _Accumulator) or other._kind != self._kind:
            raise TypeError(f"cannot merge a {type(other).__name__} into {type(self).__name__}")
        self._call("merge", ffi.new(f"{self._kind} *", other._state[0]))
        return self

    def __add__(self, other: Self) -> Self:
        return copy(self).merge(other)

    def __radd__(self, start: object) -> Self:
        """For the 0 with which Python's sum starts."""
        return copy(self) if start == 0 else NotImplemented

    def to_bytes(self) -> bytes:
        """The same terms give the same bytes, on every machine and from C."""
        memory = ffi.new("char[]", self._saved_bytes)
        return bytes(ffi.buffer(memory, getattr(lib, f"{self._kind}_save")(memory, self._state)))

    @classmethod
    def from_bytes(cls, saved: bytes) -> Self:
        loaded = cls.__new__(cls)
        loaded.__setstate__(saved)
        return loaded

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, saved: bytes) -> None:
        self._state, memory = ffi.new(f"{self._kind} *"), ffi.from_buffer(saved)
        self._call("load", memory, len(memory))


class _Sum(_Accumulator):
    _add_on_gpu: ClassVar[Any] = None

    def add(self, x: ArrayLike, *, threads: int | None = None) -> Self:
        """Adds every element."""
        if self._add_on_gpu and (array := on_gpu(x)) and array.holds_floats:
            add_all(self._add_on_gpu, self._state, array)
            return self
        parts = as_parts(x) if self._kind == "rs_exact" else as_terms(x)[..., None]
        terms = parts.reshape(-1)
        self._call("add", c_array(terms), c_options({"threads": threads}))
        self._state.terms -= terms.size - terms.size // parts.shape[-1]
        return self

    def value(self, dtype: DTypeLike = np.float64) -> Any:
        """The sum, rounded to any of the four float types."""
        return scalar(getattr(lib, f"{self._kind}_value")(self._state, c_type(dtype)), dtype)

    def __float__(self) -> float:
        return float(self.value())

    @property
    def terms(self) -> int:
        """How many were added."""
        return int(self._state.terms)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.terms} terms: {float(self)!r}>"


class ExactSum(_Sum):
    """Keeps every bit of every term."""

    _kind = "rs_exact"
    _add_on_gpu = lib.rs_cuda_exact_add

    def __init__(self) -> None:
        self._state = ffi.new("rs_exact *")

    def add_products(self, x: ArrayLike, y: ArrayLike, *, threads: int | None = None) -> Self:
        """Adds the dot product of two vectors, with no product rounded."""
        x, y = as_pair(x, y)
        self._call("add_products", c_array(x), c_array(y), c_options({"threads": threads}))
        return self

    def value(self, dtype: DTypeLike = np.float64, rounding: str = "nearest") -> Any:
        """The sum, correctly rounded to any of the four float types."""
        return scalar(lib.rs_exact_value(self._state, c_type(dtype), c_rounding(rounding)), dtype)


class BinnedSum(_Sum):
    """Keeps `folds` bins of 40 bits below the largest term."""

    _kind = "rs_binned"
    _add_on_gpu = lib.rs_cuda_binned_add

    def __init__(self, folds: int | None = None) -> None:
        self._state = ffi.new("rs_binned *")
        self._call("init", folds or 0)


class GridSum(_Sum):
    """Rounds each term to a grid, and refuses terms that would pass its bound."""

    _kind = "rs_gridded"

    def __init__(self, grid: Grid) -> None:
        self._state = ffi.new("rs_gridded *")
        self._call("init", tuple(grid))


class Moments(_Accumulator):
    """Keeps what the statistics of some terms, or of pairs, need. Its results take `dtype` and
    `rounding`, and are correctly rounded."""

    _kind = "rs_moments"
    _saved_bytes = lib.RS_MOMENTS_BYTES

    def __init__(self) -> None:
        self._state = ffi.new("rs_moments *")

    def add(self, x: ArrayLike, y: ArrayLike | None = None, **options: Unpack[SumOptions]) -> Self:
        """Adds every element of `x`, or the pairs of two vectors."""
        operands = alike_in_parts(*(as_parts(v, options) for v in ([x] if y is None else [x, y])))
        if y is not None:
            check_pair(operands[0].shape[:-1], operands[1].shape[:-1])
        flat = [parts.reshape(-1) for parts in operands]
        second = ffi.NULL if y is None else ffi.new("rs_array *", c_array(flat[1]))
        self._call("add", c_array(flat[0]), second, c_options(options, parts=operands[0].shape[-1]))
        return self

    def _value(self, operation: str, options: SumOptions, ddof: float = 0) -> Any:
        result, chosen = np.empty(()), c_options(options, ddof=ddof)
        check_sum(
            lib.rs_moments_value(pointer(result), self._state, c_operation(operation), chosen)
        )
        return result.astype(result_type(options, result))[()]

    @property
    def terms(self) -> int:
        """How many terms or pairs were added."""
        return int(self._state.x.terms)

    def sum(self, **options: Unpack[SumOptions]) -> Any:
        return self._value("sum", options)

    def mean(self, **options: Unpack[SumOptions]) -> Any:
        return self._value("mean", options)

    def var(self, ddof: float = 0, **options: Unpack[SumOptions]) -> Any:
        return self._value("var", options, ddof)

    def std(self, ddof: float = 0, **options: Unpack[SumOptions]) -> Any:
        return self._value("std", options, ddof)

    def cov(self, ddof: float = 1, **options: Unpack[SumOptions]) -> Any:
        return self._value("cov", options, ddof)

    def corr(self, **options: Unpack[SumOptions]) -> Any:
        return self._value("corr", options)

    def average(self, **options: Unpack[SumOptions]) -> Any:
        """The mean of `x`, with `y` as its weights."""
        return self._value("weighted-mean", options)

    def __repr__(self) -> str:
        return f"<Moments of {self.terms} terms: mean {self.mean()}, variance {self.var()}>"
