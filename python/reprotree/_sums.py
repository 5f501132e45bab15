"""Sums of arrays. Floats are summed in their own type, and any other number as float64."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike

from . import _gpu_sums
from ._calls import CData, Floats, check_sum, pointer
from ._gpu import in_kind, on_gpu
from ._native import ffi, lib
from ._terms import (
    SumOptions,
    Terms,
    alike_in_parts,
    as_parts,
    as_terms,
    c_array,
    c_lanes,
    c_operation,
    c_options,
    check_pair,
    is_exact,
    result_type,
)

Axes: TypeAlias = int | Sequence[int] | None


def summed_axes(axis: Axes, ndim: int) -> list[int]:
    return sorted(normalize_axis_tuple(range(ndim) if axis is None else axis, ndim))


def options_in_parts(operation: str, parts: Terms, options: SumOptions, ddof: float = 0) -> CData:
    """To a sum, parts are just more terms, and so any method can take them."""
    count = 1 if operation == "sum" and not options.get("skip_nan") else parts.shape[-1]
    if count > 1 and not is_exact(options):
        raise ValueError(f"only the exact method has a {operation} of integers beyond 2^53")
    return c_options(options, parts=count, ddof=ddof)


def reduce_parts(
    operation: str,
    operands: Sequence[Terms],
    axis: Axes,
    keepdims: bool,
    options: SumOptions,
    ddof: float = 0,
) -> Any:
    """Of one array, or of two of one shape."""
    operands = alike_in_parts(*operands)
    first, chosen = operands[0], options_in_parts(operation, operands[0], options, ddof)
    axes = summed_axes(axis, first.ndim - 1)
    if lib.rs_method_is_reproducible(chosen.method):
        axes.sort(key=lambda a: -abs(first.strides[a]))  # the order that needs no copy
    kept = [a for a in range(first.ndim - 1) if a not in axes]
    results = np.empty([first.shape[a] for a in kept])
    shape = [*results.shape, math.prod(first.shape[a] for a in [*axes, -1])]
    lanes = [c_lanes(parts.transpose([*kept, *axes, -1]).reshape(shape)) for parts in operands]
    x, y, code = lanes[0][0], lanes[-1][0], c_operation(operation)
    check_sum(lib.py_reduce_lanes(pointer(results), code, x, y, results.size, chosen))
    rounded = results.astype(result_type(options, *operands), copy=False)
    return (np.expand_dims(rounded, axes) if keepdims else rounded)[()]


def _reduce(operation: str, x: ArrayLike, axis: Axes, keepdims: bool, options: SumOptions) -> Any:
    array = on_gpu(x)
    if array and operation != "norm" and _gpu_sums.has_kernels(array, options):
        axes = summed_axes(axis, len(array.shape))
        if len(axes) == len(array.shape):
            function = lib.rs_cuda_sum if operation == "sum" else lib.rs_cuda_mean
            total = _gpu_sums.total(function, array, options)
            return in_kind(np.expand_dims(total, axes)[()] if keepdims else total, array)
        if operation == "sum" and _gpu_sums.has_lane_kernels(array, options):
            return _gpu_sums.sum_along(array, axes, keepdims, options)
    return in_kind(reduce_parts(operation, [as_parts(x, options)], axis, keepdims, options), array)


def sum(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """The sum, by default exact and then rounded once."""
    return _reduce("sum", x, axis, keepdims, options)


def mean(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """The mean, by default exact and then rounded once."""
    return _reduce("mean", x, axis, keepdims, options)


def norm(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """The Euclidean norm, by default exact and then rounded once."""
    return _reduce("norm", x, axis, keepdims, options)


def nansum(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """`sum` with skip_nan=True."""
    return _reduce("sum", x, axis, keepdims, options | {"skip_nan": True})


def nanmean(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """`mean` with skip_nan=True."""
    return _reduce("mean", x, axis, keepdims, options | {"skip_nan": True})


def cumsum(x: ArrayLike, axis: int | None = None, **options: Unpack[SumOptions]) -> Terms | Any:
    """The running sums along an axis, or else of the flattened array. Each is a sum of its own."""
    array = on_gpu(x)
    if array and axis is None and _gpu_sums.has_kernels(array, options):
        return _gpu_sums.cumsum(array, options)
    if array and axis is not None and _gpu_sums.has_lane_kernels(array, options):
        return _gpu_sums.cumsum_along(array, normalize_axis_index(axis, len(array.shape)), options)
    parts = as_parts(x, options)
    if options.pop("skip_nan", False):
        parts = np.where(np.isnan(parts[..., :1]), parts.dtype.type(0), parts)
    each = parts.shape[-1]
    parts = parts.reshape(-1, each) if axis is None else parts
    axis = normalize_axis_index(axis or 0, parts.ndim - 1)
    parts = np.moveaxis(parts, axis, -2)
    sums = np.empty((*parts.shape[:-2], parts.shape[-2] * each))
    lanes, count = c_lanes(parts.reshape(sums.shape)), math.prod(sums.shape[:-1])
    check_sum(lib.py_scan_lanes(pointer(sums), lanes[0], count, c_options(options)))
    rounded = sums[..., each - 1 :: each].astype(result_type(options, parts), copy=False)
    return in_kind(np.moveaxis(rounded, -1, axis), array)


def dot(x: ArrayLike, y: ArrayLike, **options: Unpack[SumOptions]) -> Any:
    """The dot product of two vectors. The exact method rounds no product."""
    x, y = as_parts(x, options), as_parts(y, options)
    check_pair(x.shape[:-1], y.shape[:-1])
    return reduce_parts("dot", [x, y], None, False, options)


class Grid(NamedTuple):
    """Multiples of 2^exponent, of which no sum has more than 2^bits in magnitude."""

    exponent: int
    bits: int

    @property
    def step(self) -> float:
        return math.ldexp(1, self.exponent)


def grid_from_c(grid: CData) -> Grid:
    return Grid(grid.exponent, grid.bits)


def grid_for(x: ArrayLike, **options: Unpack[SumOptions]) -> Grid:
    """The finest grid on which every subset of the terms adds exactly."""
    terms, grid = as_terms(x).reshape(-1), ffi.new("rs_grid *")
    check_sum(lib.rs_grid_for(grid, c_array(terms), c_options(options)))
    return grid_from_c(grid)


def _each_value(function: str, x: ArrayLike) -> Floats:
    values = np.array(as_terms(x), np.float64, order="C")
    lib.py_each_value(pointer(values), values.size, ffi.addressof(lib, function))
    return values[()]


def exp(x: ArrayLike) -> Floats:
    """Within 1 ulp, and unlike NumPy's the same on every machine."""
    return _each_value("rs_exp", x)


def log(x: ArrayLike) -> Floats:
    """Within 1 ulp, and unlike NumPy's the same on every machine."""
    return _each_value("rs_log", x)
