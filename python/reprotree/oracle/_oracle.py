"""One true result, and claims or functions to judge by it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from typing import Any, SupportsFloat, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from threadpoolctl import threadpool_limits

from .._calls import (
    FLOAT_TYPES,
    CData,
    c_type,
    callback,
    check_sum,
    create,
    has_callback_failed,
    pointer,
    text,
    view,
)
from .._gpu import on_host
from .._native import ffi, lib
from .._terms import (
    SumOptions,
    Terms,
    as_pair,
    as_terms,
    c_array,
    c_operation,
    c_options,
    c_rounding,
    result_type,
)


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
    """What a function gave for the terms in several runs. Results are compared by their bits."""

    runs: int
    distinct_results: int
    correctly_rounded: int
    first: float  # for the order given
    least: float
    greatest: float
    worst_ulps: float
    bound_held: bool
    varies_with: tuple[str, ...] = ()  # "order", "threads" or "batch size"


def require_mpfr() -> None:
    if not hasattr(lib, "rs_oracle_create_with"):
        raise RuntimeError("the oracle needs MPFR; install it, and build reprotree again")


def _members(record: Any, struct: CData) -> dict[str, Any]:
    return {
        field.name: getattr(struct, field.name)
        for field in fields(record)
        if hasattr(struct, field.name)
    }


@callback(error=math.nan)
def on_candidate(x: CData, y: CData, user: CData) -> float:
    if has_callback_failed():
        return math.nan
    function, types = ffi.from_handle(user)
    arrays = zip((x, y), types, strict=False)
    return float(function(*(view(own.data, own.count, dtype).copy() for own, dtype in arrays)))


def _differ(results: Iterable[float]) -> bool:
    return len({np.float64(result).tobytes() for result in results}) > 1


class Oracle:
    """The true result of an operation.

    That is the "sum", "abs-sum", "mean", "norm", "var" or "std" of `x`. With `y`, it is their
    "dot" product, "cov" or "corr", or the "weighted-mean" of `x`.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike | None = None,
        *,
        operation: str | None = None,
        ddof: float = 0,
        skip_nan: bool = False,
    ) -> None:
        require_mpfr()
        operation = operation or ("sum" if y is None else "dot")
        code = c_operation(operation)
        if lib.rs_takes_pairs(code) != (y is not None):
            raise ValueError(f"{operation} takes {'two vectors' if y is None else 'one array'}")
        operands = [np.asanyarray(on_host(terms)) for terms in ([x] if y is None else [x, y])]
        self._widened = [terms.dtype for terms in operands if terms.dtype.name not in FLOAT_TYPES]
        given = [as_terms(*operands)] if y is None else as_pair(*operands)
        self._operands = [terms.flatten() for terms in given]  # copies, which cannot change
        first, last = c_array(self._operands[0]), c_array(self._operands[-1])
        arguments = code, first, ffi.addressof(last), c_options({"skip_nan": skip_nan}, ddof=ddof)
        self._handle = create("rs_oracle", lib.rs_oracle_create_with, *arguments)

    def value(self, dtype: DTypeLike | None = None, rounding: str = "nearest") -> float:
        """Correctly rounded, by default to the type of the terms."""
        code = c_type(result_type({"dtype": dtype}, *self._operands))
        return float(lib.rs_oracle_value(self._handle, code, c_rounding(rounding)))

    @property
    def decimal(self) -> Decimal:
        """With every digit of a sum or a dot product, and otherwise with 40."""
        digits = ffi.new("char[]", lib.rs_oracle_text(ffi.NULL, 0, self._handle) + 1)
        lib.rs_oracle_text(digits, len(digits), self._handle)
        return Decimal(text(digits))

    @property
    def condition(self) -> float:
        """The sum of the terms' magnitudes over the magnitude of their sum; NaN for a statistic."""
        return float(lib.rs_oracle_condition(self._handle))

    def judge(self, claim: SupportsFloat, **options: Unpack[SumOptions]) -> Verdict:
        """The claim's error, against the bound of the method that the options name."""
        verdict = ffi.new("rs_verdict *")
        check_sum(lib.rs_oracle_judge(verdict, self._handle, float(claim), c_options(options)))
        return Verdict(**_members(Verdict, verdict))

    def _shuffled(
        self, run: Callable[..., float], count: int, seed: int, chosen: CData
    ) -> list[float]:
        results: list[float] = []

        def keep(*operands: Terms) -> float:
            results.append(run(*operands))
            return results[-1]

        user = ffi.new_handle((keep, [terms.dtype for terms in self._operands]))
        arguments = lib.on_candidate, user, count, seed, chosen
        check_sum(lib.rs_oracle_audit(ffi.new("rs_audit *"), self._handle, *arguments))
        return results

    def _on_threads(self, run: Callable[..., float], count: int) -> float:
        with threadpool_limits(count):
            return run(*(terms.copy() for terms in self._operands))

    def _in_batch(self, function: Callable[..., Any], size: int) -> list[float]:
        x, *y = self._operands
        results = np.asarray(on_host(function(np.tile(x, (size, 1)), *(own.copy() for own in y))))
        if results.size != size:
            raise ValueError(
                f"for a batch of {size} rows the function gave shape {results.shape}; it must give "
                "a result for each row, as np.sum(x, axis=-1) and x @ y do"
            )
        return [float(result) for result in results.flat]

    def audit(
        self,
        function: Callable[..., Any],
        shuffles: int = 20,
        seed: int = 0,
        *,
        thread_counts: Iterable[int] = (),
        batch_sizes: Iterable[int] = (),
        max_error: float | None = None,
        max_ulps: float | None = None,
        **options: Unpack[SumOptions],
    ) -> Trials:
        """Judges `function(x)`, or `function(x, y)`, on the terms as given and then shuffled.

        Args:
            thread_counts: Runs it again with OpenMP and BLAS limited to each.
            batch_sizes: Gives it so many copies of `x` as rows, and judges the result of each.
            max_error: A bound of your own, which `bound_held` then tells of, and not the method's.
            max_ulps: Likewise, in units in the last place.
        """
        if self._widened:
            raise TypeError(
                f"the function would get float64 in place of {self._widened[0]}, and so other "
                "arithmetic would be judged; give the oracle floats"
            )
        counts, sizes, chosen = list(thread_counts), list(batch_sizes), c_options(options)
        if min([*counts, *sizes, shuffles + 1]) < 1:
            raise ValueError("threads and batches start at 1, and shuffles at 0")

        def run(*operands: Terms) -> float:
            return float(np.asarray(on_host(function(*operands))).item())

        by_order = self._shuffled(run, shuffles, seed, chosen)
        runs = {
            "order": by_order,
            "threads": [self._on_threads(run, count) for count in counts],
            "batch size": [result for size in sizes for result in self._in_batch(function, size)],
        }
        results, found = np.concatenate(list(runs.values())), ffi.new("rs_audit *")
        check_sum(
            lib.rs_oracle_summarise(found, self._handle, pointer(results), results.size, chosen)
        )
        causes = tuple(cause for cause, own in runs.items() if _differ([by_order[0], *own]))
        trials = Trials(**_members(Trials, found), varies_with=causes)
        if max_error is None and max_ulps is None:
            return trials
        worst = max(self.judge(result, **options).error for result in np.unique(results))
        limits = (worst, max_error), (trials.worst_ulps, max_ulps)
        return replace(trials, bound_held=all(most is None or own <= most for own, most in limits))
