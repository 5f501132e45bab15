"""Rolling windows. A term that has left a window leaves nothing behind."""

import math
import operator
from typing import Any, Unpack

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from ._calls import check_sum, pointer
from ._gpu import in_kind, on_gpu
from ._native import lib
from ._terms import SumOptions, as_parts, c_lanes, c_operation, c_options, result_type


def _roll(
    operation: str, x: ArrayLike, window: int, axis: int, options: SumOptions, ddof: float = 0
) -> Any:
    if isinstance(window, bool) or operator.index(window) < 1:
        raise ValueError(f"the window must be a number of terms, at least 1, not {window!r}")
    parts = as_parts(x, options)
    axis = normalize_axis_index(axis, parts.ndim - 1)
    parts = np.moveaxis(parts, axis, -2)
    *outer, terms, each = parts.shape
    results, lanes = np.empty((*outer, terms)), c_lanes(parts.reshape(*outer, terms * each))
    code, chosen = c_operation(operation), c_options(options, parts=each, ddof=ddof)
    arguments = lanes[0], math.prod(outer), min(window, terms + 1), chosen
    check_sum(lib.py_roll_lanes(pointer(results), code, *arguments))
    rounded = results.astype(result_type(options, parts), copy=False)
    return in_kind(np.moveaxis(rounded, -1, axis), on_gpu(x))


def rolling_sum(x: ArrayLike, window: int, *, axis: int = 0, **options: Unpack[SumOptions]) -> Any:
    """For each term, the sum of the `window` that end with it. The first `window` - 1 are NaN."""
    return _roll("sum", x, window, axis, options)


def rolling_mean(x: ArrayLike, window: int, *, axis: int = 0, **options: Unpack[SumOptions]) -> Any:
    """The mean of each window of `rolling_sum`."""
    return _roll("mean", x, window, axis, options)


def rolling_var(
    x: ArrayLike, window: int, ddof: float = 0, *, axis: int = 0, **options: Unpack[SumOptions]
) -> Any:
    """The variance of each window of `rolling_sum`. pandas' default is ddof=1."""
    return _roll("var", x, window, axis, options, ddof)


def rolling_std(
    x: ArrayLike, window: int, ddof: float = 0, *, axis: int = 0, **options: Unpack[SumOptions]
) -> Any:
    """The standard deviation of each window of `rolling_sum`. pandas' default is ddof=1."""
    return _roll("std", x, window, axis, options, ddof)
