"""Variances and weighted means along an axis, with NumPy's arguments. Each is rounded once."""

from typing import Any, Unpack

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._gpu import in_kind, on_gpu, on_host
from ._sums import Axes, reduce_parts
from ._terms import OtherOptions, SumOptions, Terms, as_parts, deliver, typed


def _spread(
    operation: str,
    a: ArrayLike,
    axis: Axes,
    keepdims: bool,
    where: ArrayLike,
    ddofs: tuple[float, float | None],
    options: SumOptions,
) -> Any:
    if ddofs[0] and ddofs[1] is not None:
        raise ValueError("ddof and correction are one argument; give either")
    parts, ddof = as_parts(a, options), ddofs[1] or ddofs[0]
    if where is True:
        return in_kind(reduce_parts(operation, [parts], axis, keepdims, options, ddof), on_gpu(a))
    counts = np.broadcast_to(np.asarray(on_host(where), bool), parts.shape[:-1])[..., None]
    if not options.get("skip_nan"):  # an infinity gives NaN too, and is not skipped
        parts = np.where(np.isnan(parts), parts.dtype.type(np.inf), parts)
    chosen, skipping = (
        np.where(counts, parts, parts.dtype.type(np.nan)),
        options | {"skip_nan": True},
    )
    return in_kind(reduce_parts(operation, [chosen], axis, keepdims, skipping, ddof), on_gpu(a))


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
    **options: Unpack[OtherOptions],
) -> Any:
    """The variance. It is never negative, and 0 for equal terms."""
    chosen = typed(options, dtype, out)
    return deliver(_spread("var", a, axis, keepdims, where, (ddof, correction), chosen), out)


def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
    **options: Unpack[OtherOptions],
) -> Any:
    """The root of the exact variance, so it may be finite where `var` is not."""
    chosen = typed(options, dtype, out)
    return deliver(_spread("std", a, axis, keepdims, where, (ddof, correction), chosen), out)


def nanvar(a: ArrayLike, *arguments: Any, **keywords: Any) -> Any:
    """`var` with skip_nan=True."""
    return var(a, *arguments, skip_nan=True, **keywords)


def nanstd(a: ArrayLike, *arguments: Any, **keywords: Any) -> Any:
    """`std` with skip_nan=True."""
    return std(a, *arguments, skip_nan=True, **keywords)


def _weights_for(terms: Terms, weights: Terms, axis: Axes) -> Terms:
    """They have the terms' shape, or that of the axes which are averaged."""
    shape = terms.shape[:-1]
    if weights.shape[:-1] == shape:
        return weights
    axes = () if axis is None else normalize_axis_tuple(axis, len(shape))
    if axis is None or weights.shape[:-1] != tuple(shape[a] for a in axes):
        raise ValueError(
            f"the weights have shape {weights.shape[:-1]}, which is neither that of the terms, "
            f"{shape}, nor that of the axes to average"
        )
    in_order = weights.transpose([*np.argsort(axes), -1])
    spread = np.expand_dims(in_order, [a for a in range(len(shape)) if a not in axes])
    return np.broadcast_to(spread, (*shape, weights.shape[-1]))


def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    **options: Unpack[SumOptions],
) -> Any:
    """The weighted mean, and with `returned` the sum of the weights too."""
    terms = as_parts(a, options)
    if weights is None:
        factors = np.broadcast_to(terms.dtype.type(1), (*terms.shape[:-1], 1))
    else:
        factors = _weights_for(terms, as_parts(weights, options), axis)
    means = reduce_parts("weighted-mean", [terms, factors], axis, keepdims, options)
    if returned or not np.isfinite(means).all():
        if options.get("skip_nan"):
            factors = np.where(np.isnan(terms[..., :1]), factors.dtype.type(0), factors)
        exactly = reduce_parts("sum", [factors], axis, keepdims, options | {"dtype": float})
        if weights is not None and not options.get("skip_nan") and np.any(exactly == 0):
            raise ZeroDivisionError("the weights sum to zero")
    if returned:
        return means, reduce_parts(
            "sum", [factors], axis, keepdims, options | {"dtype": means.dtype}
        )
    return in_kind(means, on_gpu(a))
