"""Sums of arrays. Floats are summed as floats, and every other type as float64."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from . import _gpu_sums
from ._calls import CData, Floats, check_sum, pointer
from ._columns import as_array, factorize, is_frame
from ._gpu import in_kind, on_gpu
from ._native import ffi, lib
from ._terms import (
    SumOptions,
    Terms,
    as_terms,
    c_array,
    c_options,
    check_pair,
    result_type,
    scalar,
    split_terms,
)

Axes: TypeAlias = int | Sequence[int] | None


def _each_lane(operation: str, lanes: Terms, width: int, options: SumOptions) -> Terms:
    """Applies a function of reprosum along the last axis, which its results replace."""
    offsets = np.zeros((), np.intp)
    for length, stride in zip(lanes.shape[:-1], lanes.strides[:-1], strict=True):
        offsets = np.add.outer(offsets, np.arange(length) * stride)
    results = np.empty((*offsets.shape, width))
    function = ffi.addressof(lib, operation)
    check_sum(
        lib.py_each_lane(
            pointer(results),
            width,
            function,
            c_array(lanes),
            pointer(offsets),
            offsets.size,
            c_options(options),
        )
    )
    return results.astype(result_type(options, lanes), copy=False)


def _in_parts(terms: Terms, remainders: Floats | None) -> Terms:
    """With a last axis, along which the parts of a term add up to it exactly."""
    if remainders is None:
        return terms[..., None]
    return np.stack([terms, np.where(remainders, remainders, np.copysign(0, terms))], -1)


def _summed_axes(axis: Axes, ndim: int) -> list[int]:
    return sorted(normalize_axis_tuple(range(ndim) if axis is None else axis, ndim))


def _reduce(operation: str, x: ArrayLike, axis: Axes, keepdims: bool, options: SumOptions) -> Any:
    array = on_gpu(x)
    if array and operation != "rs_norm" and _gpu_sums.has_kernels(array, options):
        axes = _summed_axes(axis, len(array.shape))
        if len(axes) == len(array.shape):
            function = lib.rs_cuda_sum if operation == "rs_sum" else lib.rs_cuda_mean
            total = _gpu_sums.total(function, array, options)
            return in_kind(np.expand_dims(total, axes)[()] if keepdims else total, array)
        if operation == "rs_sum" and _gpu_sums.has_lane_kernels(array, options):
            return _gpu_sums.sum_along(array, axes, keepdims, options)
    return in_kind(_reduce_on_host(operation, x, axis, keepdims, options), array)


def _reduce_on_host(
    operation: str, x: ArrayLike, axis: Axes, keepdims: bool, options: SumOptions
) -> Any:
    terms, remainders = (as_terms(x), None) if operation == "rs_norm" else split_terms(x)
    parts = _in_parts(terms, remainders)
    if operation == "rs_mean" and remainders is not None:  # as there are twice as many
        with np.errstate(over="raise"):
            parts = 2 * parts
    axes = _summed_axes(axis, terms.ndim)
    if lib.rs_method_is_reproducible(c_options(options).method):
        axes.sort(key=lambda a: -abs(terms.strides[a]))  # the order that needs no copy
    kept = [a for a in range(terms.ndim) if a not in axes]
    shape = [*(terms.shape[a] for a in kept), math.prod(parts.shape[a] for a in [*axes, -1])]
    lanes = parts.transpose([*kept, *axes, -1]).reshape(shape)
    results = _each_lane(operation, lanes, 1, options)[..., 0]
    return (np.expand_dims(results, axes) if keepdims else results)[()]


def sum(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """The sum, by default exact and then rounded once."""
    return _reduce("rs_sum", x, axis, keepdims, options)


def mean(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """The mean, by default exact and then rounded once."""
    return _reduce("rs_mean", x, axis, keepdims, options)


def norm(
    x: ArrayLike, axis: Axes = None, *, keepdims: bool = False, **options: Unpack[SumOptions]
) -> Any:
    """The Euclidean norm, by default exact and then rounded once."""
    return _reduce("rs_norm", x, axis, keepdims, options)


def cumsum(x: ArrayLike, axis: int | None = None, **options: Unpack[SumOptions]) -> Terms | Any:
    """The running sums along an axis, or else of the flattened array. Each is a sum of its own."""
    array = on_gpu(x)
    if array and axis is None and _gpu_sums.has_kernels(array, options):
        return _gpu_sums.cumsum(array, options)
    if array and axis is not None and _gpu_sums.has_lane_kernels(array, options):
        return _gpu_sums.cumsum_along(array, normalize_axis_index(axis, len(array.shape)), options)
    parts = _in_parts(*split_terms(x))
    each = parts.shape[-1]
    parts = parts.reshape(-1, each) if axis is None else parts
    axis = normalize_axis_index(axis or 0, parts.ndim - 1)
    parts = np.moveaxis(parts, axis, -2)
    lanes = parts.reshape(*parts.shape[:-2], parts.shape[-2] * each)
    sums = _each_lane("rs_scan", lanes, lanes.shape[-1], options)
    return in_kind(np.moveaxis(sums[..., each - 1 :: each], -1, axis), array)


def dot(x: ArrayLike, y: ArrayLike, **options: Unpack[SumOptions]) -> np.floating[Any]:
    """The dot product of two vectors. The exact method rounds no product."""
    (x, x_lacks), (y, y_lacks) = split_terms(x), split_terms(y)
    check_pair(x, y)
    if x_lacks is not None or y_lacks is not None:
        a, b = np.broadcast_arrays(_in_parts(x, x_lacks)[:, None], _in_parts(y, y_lacks)[..., None])
        counts = np.isfinite(a) & np.isfinite(b)  # an infinity meets only the leading part
        counts[:, 0, 0] = True
        x, y = a[counts], b[counts]
    result = ffi.new("double *")
    check_sum(lib.rs_dot(result, c_array(x), c_array(y), c_options(options)))
    return scalar(result[0], result_type(options, x, y))


def _as_keys(keys: Any) -> NDArray[Any]:
    if is_frame(keys) and not hasattr(keys, "__array__"):
        import pyarrow

        keys = pyarrow.table(keys)
    cells = as_array(keys)
    return cells.reshape(-1) if is_frame(keys) and cells.shape[1:] == (1,) else cells


def _groups(keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct keys in order, and the place of each key among them."""
    missing = ValueError("a key is missing; fill it in, or leave out its term")
    cells = np.ma.getdata(keys)
    if np.ma.is_masked(keys) or (cells.dtype != object and np.any(cells != cells)):
        raise missing
    if cells.dtype != object:
        distinct, places = np.unique(cells, return_inverse=True)
        return distinct + 0 if cells.dtype.kind == "f" else distinct, places  # -0 is 0
    codes, values = factorize(cells)
    if np.any(codes < 0):
        raise missing
    if not all(isinstance(value, str) for value in values):
        for code, cell in zip(codes.tolist(), cells, strict=True):  # of 1 and 1.0, not the first
            values[code] = min(values[code], cell, key=lambda key: (len(repr(key)), repr(key)))
    try:
        distinct, places = np.unique(np.fromiter(values, object), return_inverse=True)
    except TypeError as error:
        raise TypeError("the keys have no order; make them all numbers, or all text") from error
    return distinct, places[codes]


def group_sum(
    x: ArrayLike, keys: ArrayLike, **options: Unpack[SumOptions]
) -> tuple[NDArray[Any], Terms]:
    """The distinct keys in order, and the sum of each one's terms."""
    (terms, remainders), keys = split_terms(x), _as_keys(keys)
    if terms.ndim != 1 or keys.shape != terms.shape:
        raise ValueError(
            f"expected a vector with a key for each term, not {terms.shape} and {keys.shape}"
        )
    distinct, groups = _groups(keys)
    if remainders is not None:
        terms, groups = _in_parts(terms, remainders).reshape(-1), groups.repeat(2)
    sums = np.empty(len(distinct))
    check_sum(
        lib.rs_grouped_sum(
            pointer(sums), c_array(terms), pointer(groups), len(sums), c_options(options)
        )
    )
    return distinct, sums.astype(result_type(options, terms), copy=False)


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
