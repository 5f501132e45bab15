"""Matrix products, covariances and correlations, with NumPy's arguments and NumPy's BLAS."""

import functools
import itertools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from threadpoolctl import ThreadpoolController

from ._calls import CData, Floats, c_type, callback, check_sum, pointer, view
from ._gpu import in_kind, on_gpu
from ._native import ffi, lib
from ._sums import reduce_parts
from ._terms import (
    OtherOptions,
    SumOptions,
    Terms,
    alike_in_parts,
    as_parts,
    as_terms,
    c_array,
    c_options,
    deliver,
    offsets_of,
    result_type,
    typed,
)


def _lines(first: CData, count: int, length: int, stride: int) -> Floats:
    cells = view(first, (count - 1) * stride + length, np.float64)
    return np.ndarray((count, length), float, cells, strides=(stride * 8, 8))


@callback(error=False)
def on_multiply(
    _user: CData, c: CData, a: CData, b: CData, m: int, n: int, k: int, lda: int, ldb: int
) -> bool:
    with np.errstate(all="ignore"):
        np.matmul(_lines(a, m, k, lda), _lines(b, n, k, ldb).T, out=_lines(c, m, n, n))
    return True


_BLAS = ffi.new("rs_blas *", (lib.on_multiply, ffi.NULL, True))
_LEAST_SHARED_TERMS = 1 << 20  # in all entries, below which no thread is started
_limiting = threading.Lock()


@functools.cache
def _blas_libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _serial_blas(terms: int) -> Iterator[CData]:
    """Keeps NumPy's BLAS to one thread, as our threads share out its work. Only one caller at a
    time may set that limit and put it back; the others do without."""
    with ExitStack() as stack:
        if terms >= _LEAST_SHARED_TERMS and _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_blas_libraries().limit(limits=1))
        yield _BLAS


def _c_matrix(stack: Terms) -> CData:
    """The first along the last two axes. The caller keeps `stack` alive."""
    members = pointer(stack), *stack.shape[-2:], *stack.strides[-2:], c_type(stack.dtype)
    return ffi.new("rs_matrix *", members)[0]


# ---- Products ----


def _product(a: Terms, b: Terms, options: SumOptions) -> Terms:
    try:
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise ValueError(
            f"batches of shapes {a.shape[:-2]} and {b.shape[:-2]} do not match"
        ) from None
    results = np.empty((*batch, a.shape[-2], b.shape[-1]), result_type(options, a, b))
    if b.ndim == 2 and results.size and a.size:  # one tall product is quicker than many
        a, batch = a.reshape(-1, a.shape[-1]), ()
    a, b = (np.broadcast_to(stack, (*batch, *stack.shape[-2:])) for stack in (a, b))
    a_offsets, b_offsets = offsets_of(a, 2), offsets_of(b, 2)
    operands = _c_matrix(a), pointer(a_offsets), _c_matrix(b), pointer(b_offsets), a_offsets.size
    with _serial_blas(results.size * a.shape[-1]) as blas:
        check_sum(lib.rs_batched_matmul(pointer(results), *operands, blas, c_options(options)))
    return results


def _product_in_parts(a: Terms, b: Terms, options: SumOptions) -> Terms:
    leading = _product(a[..., 0], b[..., 0], options)
    if a.shape[-1] == b.shape[-1] == 1:
        return leading
    pairs = list(itertools.product(range(a.shape[-1]), range(b.shape[-1])))
    left, right = [a[..., p] for p, _ in pairs], [b[..., q] for _, q in pairs]
    results = _product(np.concatenate(left, -1), np.concatenate(right, -2), options)
    # Times 0 or an infinity, a lesser part could only spoil a sign, or make a NaN.
    meetings = np.matmul(a[..., 0] != 0, b[..., 0] != 0, dtype=float)
    return np.where(np.isnan(results) | (meetings == 0), leading, results)


def matmul(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: NDArray[Any] | None = None,
    *,
    dtype: DTypeLike | None = None,
    **options: Unpack[OtherOptions],
) -> Any:
    """The product of matrices, vectors or batches of matrices, with each entry correctly rounded.

    So no bit depends on the BLAS, its threads, or the other rows of the batch.
    """
    if options.get("skip_nan"):
        raise ValueError("a matrix product has no skip_nan; put 0 in place of each NaN")
    a, b = as_parts(x1), as_parts(x2)
    shapes = f"shapes {a.shape[:-1]} and {b.shape[:-1]}"
    if 1 in (a.ndim, b.ndim):
        raise ValueError(f"expected vectors or matrices, not {shapes}; use * for a number")
    added = [axis for axis, parts in ((-2, a), (-1, b)) if parts.ndim == 2]
    a, b = a[None] if a.ndim == 2 else a, b[:, None] if b.ndim == 2 else b
    if a.shape[-2] != b.shape[-3]:
        raise ValueError(f"{shapes} do not match: {a.shape[-2]} columns meet {b.shape[-3]} rows")
    results = _product_in_parts(a, b, typed(options, dtype, out))
    return deliver(in_kind(results.squeeze(tuple(added))[()], on_gpu(x1)), out)


# ---- Covariances ----


def _variables(m: ArrayLike, y: ArrayLike | None, rowvar: bool, options: SumOptions) -> Terms:
    """One in each row."""
    blocks = []
    for given in [m] if y is None else [m, y]:
        parts = as_parts(given, options)
        if parts.ndim > 3:
            raise ValueError(f"expected a vector or a matrix, not shape {parts.shape[:-1]}")
        is_turned = parts.ndim == 3 and not rowvar
        blocks.append(parts.swapaxes(0, 1) if is_turned else parts[(None,) * (3 - parts.ndim)])
    if y is None:
        return blocks[0]
    if blocks[0].shape[1] != blocks[1].shape[1]:
        counts = " and ".join(str(block.shape[1]) for block in blocks)
        raise ValueError(f"the variables have {counts} observations; give all the same number")
    return np.concatenate(alike_in_parts(*blocks), dtype=result_type({}, *blocks))


def _of_each_pair(operation: str, x: Terms, options: SumOptions, ddof: float = 0) -> Terms:
    """A variable with long integers or with terms to skip meets each other one without the BLAS."""
    results = np.empty((len(x), len(x)), result_type(options, x))
    function = lib.rs_cov_matrix if operation == "cov" else lib.rs_corr_matrix
    with _serial_blas(results.size * x.shape[1]) as blas:
        rows, chosen = _c_matrix(x[..., 0]), c_options(options | {"skip_nan": False}, ddof=ddof)
        check_sum(function(pointer(results), rows, blas, chosen))
    is_special = x[..., 1:].any((1, 2))
    if options.get("skip_nan"):
        is_special = is_special | np.isnan(x).any((1, 2))
    unmet = np.ones(len(x), bool)
    for i in np.flatnonzero(is_special):
        pairs = np.broadcast_arrays(np.ascontiguousarray(x[i]), np.ascontiguousarray(x[unmet]))
        found = reduce_parts(operation, pairs, 1, False, options, ddof)
        results[i, unmet] = results[unmet, i] = found
        unmet[i] = False
    return results


def _weights(name: str, given: ArrayLike | None, count: int) -> Terms:
    weights = np.ones(count) if given is None else as_terms(given)
    if weights.shape != (count,):
        raise ValueError(f"{name} has shape {weights.shape}, for {count} observations")
    if np.any(weights < 0):
        raise ValueError(f"{name} cannot be negative")
    if name == "fweights" and np.any(weights != np.round(weights)):
        raise TypeError("fweights must be whole numbers; give other weights as aweights")
    return weights


def _weighted(x: Terms, weights: list[Terms], options: SumOptions, ddof: float) -> Terms:
    if x.shape[-1] > 1 or options.get("skip_nan"):
        raise ValueError("a weighted covariance takes neither skip_nan nor integers beyond 2^53")
    results, chosen = np.empty((len(x), len(x))), c_options(options, ddof=ddof)
    arrays = [ffi.new("rs_array *", c_array(own)) for own in weights]
    for i, j in itertools.combinations_with_replacement(range(len(x)), 2):
        pair = c_array(x[i, :, 0]), c_array(x[j, :, 0])
        check_sum(lib.rs_weighted_cov(pointer(results[i, j:]), *pair, *arrays, chosen))
        results[j, i] = results[i, j]
    return results.astype(result_type(options, x), copy=False)


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: float | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    **options: Unpack[OtherOptions],
) -> Any:
    """The covariance matrix, with each entry correctly rounded, by default to float64.

    Each row is a variable, unless `rowvar` is False. With skip_nan=True, each entry is of the
    observations that its own two variables have, as in pandas.
    """
    chosen = typed(options, float if dtype is None else dtype)
    x, ddof = _variables(m, y, rowvar, chosen), (0 if bias else 1) if ddof is None else ddof
    if fweights is None and aweights is None:
        return in_kind(_of_each_pair("cov", x, chosen, ddof).squeeze(), on_gpu(m))
    weights = [
        _weights("fweights", fweights, x.shape[1]),
        _weights("aweights", aweights, x.shape[1]),
    ]
    return in_kind(_weighted(x, weights, chosen, ddof).squeeze(), on_gpu(m))


def corrcoef(
    x: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    *,
    dtype: DTypeLike | None = None,
    **options: Unpack[OtherOptions],
) -> Any:
    """Pearson's correlations, as `cov`. None lies outside [-1, 1], and a constant has NaN."""
    chosen = typed(options, float if dtype is None else dtype)
    results = _of_each_pair("corr", _variables(x, y, rowvar, chosen), chosen)
    return in_kind(results.squeeze()[()], on_gpu(x))
