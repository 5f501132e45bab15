"""Sums that take their terms in pieces."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._calls import CData, c_type, check_sum
from ._gpu import on_gpu
from ._gpu_sums import add_all
from ._native import ffi, lib
from ._sums import Grid
from ._terms import as_pair, as_terms, c_array, c_options, c_rounding, scalar


class _Accumulator:
    """Neither the division of the terms nor the order of merging changes a bit.

    Give each thread its own.
    """

    _kind: ClassVar[str]
    _add_on_gpu: ClassVar[Any] = None
    _state: CData

    def _call(self, verb: str, *arguments: object) -> None:
        status = getattr(lib, f"{self._kind}_{verb}")(self._state, *arguments)
        check_sum(status or lib.RS_OK)  # None, from a function that cannot fail

    def add(self, x: ArrayLike, *, threads: int | None = None) -> Self:
        """Adds every element."""
        if self._add_on_gpu and (array := on_gpu(x)) and array.holds_floats:
            add_all(self._add_on_gpu, self._state, array)
            return self
        terms = as_terms(x).reshape(-1)
        self._call("add", c_array(terms), c_options({"threads": threads}))
        return self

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

    def value(self, dtype: DTypeLike = np.float64) -> np.floating[Any]:
        """The sum, rounded to float64 or float32."""
        return scalar(getattr(lib, f"{self._kind}_value")(self._state, c_type(dtype)), dtype)

    def __float__(self) -> float:
        return float(self.value())

    @property
    def terms(self) -> int:
        """How many were added."""
        return int(self._state.terms)

    def to_bytes(self) -> bytes:
        """The same terms give the same bytes, on every machine and from C."""
        memory = ffi.new("char[]", lib.RS_STATE_BYTES)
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

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.terms} terms: {float(self)!r}>"


class ExactSum(_Accumulator):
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

    def value(self, dtype: DTypeLike = np.float64, rounding: str = "nearest") -> np.floating[Any]:
        """The sum, correctly rounded to float64 or float32."""
        return scalar(lib.rs_exact_value(self._state, c_type(dtype), c_rounding(rounding)), dtype)


class BinnedSum(_Accumulator):
    """Keeps `folds` bins of 40 bits below the largest term."""

    _kind = "rs_binned"
    _add_on_gpu = lib.rs_cuda_binned_add

    def __init__(self, folds: int | None = None) -> None:
        self._state = ffi.new("rs_binned *")
        self._call("init", folds or 0)


class GridSum(_Accumulator):
    """Rounds each term to a grid, and refuses terms that would pass its bound."""

    _kind = "rs_gridded"

    def __init__(self, grid: Grid) -> None:
        self._state = ffi.new("rs_gridded *")
        self._call("init", tuple(grid))
