"""A result for each group of rows."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._calls import check_sum, pointer
from ._keys import find_groups
from ._native import ffi, lib
from ._sums import options_in_parts
from ._terms import SumOptions, Terms, as_parts, c_array, c_operation, result_type


def _by_group(
    operation: str, x: ArrayLike, keys: Any, options: SumOptions, ddof: float = 0
) -> tuple[Any, Terms]:
    parts = as_parts(x, options)
    if parts.ndim not in (2, 3):
        raise ValueError(f"expected a vector or rows by columns, not shape {parts.shape[:-1]}")
    groups, chosen = (
        find_groups(keys, len(parts)),
        options_in_parts(operation, parts, options, ddof),
    )
    codes = (
        groups.codes if chosen.parts == parts.shape[-1] else groups.codes.repeat(parts.shape[-1])
    )
    columns = parts[None] if parts.ndim == 2 else np.moveaxis(parts, 1, 0)
    results, code = np.empty((len(columns), groups.size)), c_operation(operation)
    for own, column in zip(results, columns, strict=True):
        terms = column.reshape(-1)
        arguments = c_array(terms), ffi.NULL, pointer(codes), groups.size, chosen
        check_sum(lib.rs_grouped(pointer(own), code, *arguments))
    rounded = results.take(groups.order, 1).astype(result_type(options, parts), copy=False)
    return groups.keys, rounded[0] if parts.ndim == 2 else rounded.T


def group_sum(x: ArrayLike, keys: Any, **options: Unpack[SumOptions]) -> tuple[Any, Terms]:
    """The distinct keys in order, and the sum of each one's terms.

    If `x` has columns, so have the sums. Several keys are a list of arrays or the columns of a
    frame, and come back as a tuple of arrays.
    """
    return _by_group("sum", x, keys, options)


def group_mean(x: ArrayLike, keys: Any, **options: Unpack[SumOptions]) -> tuple[Any, Terms]:
    """As `group_sum`."""
    return _by_group("mean", x, keys, options)


def group_var(
    x: ArrayLike, keys: Any, ddof: float = 0, **options: Unpack[SumOptions]
) -> tuple[Any, Terms]:
    """As `group_sum`. pandas' default is ddof=1."""
    return _by_group("var", x, keys, options, ddof)


def group_std(
    x: ArrayLike, keys: Any, ddof: float = 0, **options: Unpack[SumOptions]
) -> tuple[Any, Terms]:
    """As `group_sum`. pandas' default is ddof=1."""
    return _by_group("std", x, keys, options, ddof)
