"""Sums of floats that are on a GPU, and stay there."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._calls import CData, c_type, check_sum, text
from ._gpu import GpuArray, beside, in_kind, pack, send
from ._native import ffi, lib
from ._terms import SumOptions, c_options, result_type, scalar


def has_kernels(x: GpuArray, options: SumOptions) -> bool:
    chosen = c_options(options)
    is_plain = not chosen.skip_nan and result_type(options, x) in (x.dtype, np.float64)
    return x.holds_floats and is_plain and bool(lib.rs_method_is_reproducible(chosen.method))


def has_lane_kernels(x: GpuArray, options: SumOptions) -> bool:
    """Each lane needs a grid of its own, and the segmented kernels have one for all."""
    return has_kernels(x, options) and c_options(options).method in (lib.RS_EXACT, lib.RS_BINNED)


def _even_stride(x: GpuArray) -> int | None:
    """The one step that leads from each cell to the next, if there is one."""
    steps = [(n, stride) for n, stride in zip(x.shape, x.strides, strict=True) if n > 1]
    pairs = itertools.pairwise(steps)
    if any(outer != n * inner for (_, outer), (n, inner) in pairs):
        return None
    return steps[-1][1] if steps else x.dtype.itemsize


def _apply(
    function: Callable[..., int], result: CData, x: GpuArray, context: CData, *more: object
) -> None:
    """A function of reprosum_cuda.h, to the cells in their order."""
    if _even_stride(x) is None:
        x = pack(x, x.dtype, context)
    terms = ffi.new("rs_array *", (x.cells, x.size, _even_stride(x), c_type(x.dtype)))
    gpu = ffi.new("rs_cuda **")
    status = lib.rs_cuda_create(gpu, ffi.NULL) or function(result, gpu[0], terms[0], *more)
    lib.rs_cuda_free(gpu[0])
    if status in (lib.RS_ERROR_DEVICE, lib.RS_ERROR_MEMORY):
        kind = MemoryError if status == lib.RS_ERROR_MEMORY else RuntimeError
        raise kind(text(lib.rs_cuda_error_text()))
    check_sum(status)


def _in_memory_order(x: GpuArray, axes: Sequence[int]) -> list[int]:
    return sorted(axes, key=lambda axis: -abs(x.strides[axis]))


def add_all(function: Callable[..., int], result: CData, x: GpuArray, *more: object) -> None:
    """Applies a function whose result is on the host, and is the same in any order of terms."""
    with beside(x) as context:
        _apply(
            function, result, x.transposed(_in_memory_order(x, range(len(x.shape)))), context, *more
        )


def total(function: Callable[..., int], x: GpuArray, options: SumOptions) -> Any:
    result = ffi.new("double *")
    add_all(function, result, x, c_options(options))
    return scalar(result[0], result_type(options, x))


def _by_lane(
    function: Callable[..., int],
    shape: Sequence[int],
    lanes: GpuArray,
    length: int,
    options: SumOptions,
    context: CData,
) -> GpuArray:
    """A segmented function, of each `length` cells in turn. Its results have the given shape."""
    offsets = send(np.arange(0, lanes.size + 1, length, dtype=np.uintp), context)
    sums, dtype = GpuArray.empty(shape), result_type(options, lanes)
    segments = offsets.cells, offsets.size - 1
    _apply(function, sums.cells, lanes, context, *segments, c_options(options))
    return sums if dtype == sums.dtype else pack(sums, dtype, context)


def sum_along(x: GpuArray, axes: Sequence[int], keepdims: bool, options: SumOptions) -> Any:
    kept = [axis for axis in range(len(x.shape)) if axis not in axes]
    shape = [n if axis in kept else 1 for axis, n in enumerate(x.shape) if keepdims or axis in kept]
    lanes = x.transposed([*kept, *_in_memory_order(x, axes)])
    length = math.prod(x.shape[axis] for axis in axes)
    with beside(x) as context:
        return in_kind(
            _by_lane(lib.rs_cuda_segmented_sum, shape, lanes, length, options, context), x
        )


def cumsum(x: GpuArray, options: SumOptions) -> Any:
    with beside(x) as context:
        return in_kind(
            _by_lane(lib.rs_cuda_segmented_scan, [x.size], x, x.size, options, context), x
        )


def cumsum_along(x: GpuArray, axis: int, options: SumOptions) -> Any:
    order = [*(a for a in range(len(x.shape)) if a != axis), axis]
    lanes, scan = x.transposed(order), lib.rs_cuda_segmented_scan
    with beside(x) as context:
        sums = _by_lane(scan, lanes.shape, lanes, x.shape[axis], options, context)
        return in_kind(sums.transposed(np.argsort(order).tolist()), x)
