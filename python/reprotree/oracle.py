"""An independent check of any sum, ours or yours. MPFR does all of its arithmetic."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, SupportsFloat, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._calls import (
    CData,
    c_type,
    callback,
    check_sum,
    choose,
    create,
    has_callback_failed,
    pointer,
    text,
    view,
)
from ._gpu import on_host
from ._native import ffi, lib
from ._terms import SumOptions, Terms, as_pair, as_terms, c_array, c_options, c_rounding

__all__ = ["Oracle", "Trials", "Verdict", "ill_conditioned", "ill_conditioned_pair"]


@dataclass(frozen=True)
class Verdict:
    """On one claim. Errors and bounds are rounded up."""

    error: float
    bound: float
    ulps: float
    bound_ulps: float
    correctly_rounded: bool
    bound_held: bool


@dataclass(frozen=True)
class Trials:
    """What a function gave for the terms in several orders. Results are compared by their bits."""

    runs: int
    distinct_results: int
    correctly_rounded: int
    first: float  # for the order given
    least: float
    greatest: float
    worst_ulps: float
    bound_held: bool


def _members(record: Any, struct: CData) -> dict[str, Any]:
    return {field.name: getattr(struct, field.name) for field in fields(record)}


@callback(error=math.nan)
def on_candidate(x: CData, y: CData, user: CData) -> float:
    if has_callback_failed():
        return math.nan
    function, operands = ffi.from_handle(user)
    copies = [
        view(
            array.data, array.count, np.float32 if array.type == lib.RS_FLOAT else np.float64
        ).copy()
        for array in (x, y)[:operands]
    ]
    return float(function(*copies))


class Oracle:
    """The true "sum", "abs-sum", "mean" or "norm" of `x`, or with `y` their dot product."""

    def __init__(
        self, x: ArrayLike, y: ArrayLike | None = None, *, operation: str | None = None
    ) -> None:
        operation = operation or ("sum" if y is None else "dot")
        code = choose("operation", operation, "rs_operation", "RS_")
        if (code == lib.RS_DOT) != (y is not None):
            raise ValueError("a dot product takes two vectors, and any other operation one")
        operands = [np.asanyarray(on_host(terms)) for terms in ([x] if y is None else [x, y])]
        if any(terms.dtype.kind == "f" and terms.dtype.itemsize < 4 for terms in operands):
            raise TypeError(
                "the oracle judges in float32 or float64, not float16; to judge a wider sum of "
                "these terms, convert them with astype"
            )
        self._widened = [terms.dtype for terms in operands if terms.dtype.kind != "f"]
        given = [as_terms(*operands)] if y is None else as_pair(*operands)
        self._operands = [terms.flatten() for terms in given]  # copies, which cannot change
        first, last = c_array(self._operands[0]), c_array(self._operands[-1])
        self._handle = create("rs_oracle", lib.rs_oracle_create, code, first, ffi.addressof(last))

    def value(self, dtype: DTypeLike | None = None, rounding: str = "nearest") -> float:
        """Correctly rounded, by default to the type of the terms."""
        code = c_type(np.result_type(*self._operands) if dtype is None else dtype)
        return float(lib.rs_oracle_value(self._handle, code, c_rounding(rounding)))

    @property
    def decimal(self) -> Decimal:
        """With every digit, or with 40 for a mean or a norm."""
        digits = ffi.new("char[]", lib.rs_oracle_text(ffi.NULL, 0, self._handle) + 1)
        lib.rs_oracle_text(digits, len(digits), self._handle)
        return Decimal(text(digits))

    @property
    def condition(self) -> float:
        """The sum of the terms' magnitudes over the magnitude of their sum."""
        return float(lib.rs_oracle_condition(self._handle))

    def judge(self, claim: SupportsFloat, **options: Unpack[SumOptions]) -> Verdict:
        """The claim's error, against the bound of the method that the options name."""
        verdict = ffi.new("rs_verdict *")
        check_sum(lib.rs_oracle_judge(verdict, self._handle, float(claim), c_options(options)))
        return Verdict(**_members(Verdict, verdict))

    def audit(
        self,
        function: Callable[..., SupportsFloat],
        shuffles: int = 20,
        seed: int = 0,
        **options: Unpack[SumOptions],
    ) -> Trials:
        """Judges `function(x)`, or `function(x, y)`, on the terms as given and then shuffled."""
        if self._widened:
            raise TypeError(
                f"the function would get float64 in place of {self._widened[0]}, and so other "
                "arithmetic would be judged; give the oracle float32 or float64 terms"
            )
        trials, user = ffi.new("rs_audit *"), ffi.new_handle((function, len(self._operands)))
        check_sum(
            lib.rs_oracle_audit(
                trials, self._handle, lib.on_candidate, user, shuffles, seed, c_options(options)
            )
        )
        return Trials(**_members(Trials, trials))


def ill_conditioned(
    count: int, condition: float, *, seed: int = 0, dtype: DTypeLike = np.float64
) -> Terms:
    """Terms whose sum has this condition number within a factor of 2, the same on any machine."""
    x = np.empty(count, dtype)
    check_sum(lib.rs_generate_sum(pointer(x), c_type(dtype), x.size, condition, seed))
    return x


def ill_conditioned_pair(
    count: int, condition: float, *, seed: int = 0, dtype: DTypeLike = np.float64
) -> tuple[Terms, Terms]:
    """The same for a dot product."""
    x, y = np.empty(count, dtype), np.empty(count, dtype)
    check_sum(lib.rs_generate_dot(pointer(x), pointer(y), c_type(dtype), x.size, condition, seed))
    return x, y
