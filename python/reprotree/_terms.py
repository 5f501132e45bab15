"""Arrays and options, as reprosum takes them."""

import math
import os
import sys
from numbers import Integral
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arrow import list_paths, open_parquet
from ._calls import (
    FLOAT_TYPES,
    CData,
    Floats,
    c_type,
    check_keywords,
    choose,
    keeping,
    pointer,
    sized,
    view,
)
from ._columns import (
    Column,
    as_array,
    as_series,
    is_frame,
    is_pandas,
    is_sparse,
    matrix_columns,
    split_integers,
    vector_column,
)
from ._context import open_context, thread_count
from ._gpu import on_host
from ._native import ffi, lib
from ._table import bind, c_table

Terms: TypeAlias = NDArray[Any]  # of one of the four float types


class OtherOptions(TypedDict, total=False):
    """docs/summation.md has the methods and their bounds."""

    method: str  # "exact", the default; "binned", "grid" or "grid-classic"; or a control
    rounding: str  # of an exact result: "nearest", "downward", "upward" or "toward-zero"
    folds: int
    bound: str
    grid_bits: int
    widen: bool  # short for dtype=float64
    skip_nan: bool  # leave out the terms, or pairs, that have a NaN or a null
    threads: int | None
    isa: str


class SumOptions(OtherOptions, total=False):
    dtype: DTypeLike | None  # of the result, in place of that of the terms


def typed(options: OtherOptions, dtype: DTypeLike | None, out: Any = None) -> SumOptions:
    """For a function that has NumPy's `dtype` and `out`."""
    if out is not None and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not a {type(out).__name__}")
    if out is not None and dtype is not None and out.dtype != np.dtype(dtype):
        raise TypeError(f"out holds {out.dtype}, and would round the result a second time")
    return {**options, "dtype": dtype if out is None else out.dtype}


def deliver(results: Any, out: NDArray[Any] | None) -> Any:
    if out is None:
        return results
    if out.shape != results.shape:
        raise ValueError(f"out has shape {out.shape}, and the result {results.shape}")
    out[...] = on_host(results)
    return out


def c_rounding(rounding: str) -> int:
    return choose("rounding", rounding, "rs_rounding", "RS_")


def c_operation(operation: str) -> int:
    return choose("operation", operation, "rs_operation", "RS_")


def _asked_type(options: SumOptions) -> np.dtype[Any] | None:
    if options.get("dtype") is not None:
        return np.dtype(options["dtype"])
    return np.dtype(np.float64) if options.get("widen") else None


def c_options(options: SumOptions, *, parts: int = 1, ddof: float = 0) -> CData:
    check_keywords(options, SumOptions, "option of a sum")
    if not math.isfinite(ddof):
        raise ValueError(f"ddof must be a finite number, not {ddof}")
    asked = _asked_type(options)
    return sized(
        "rs_options",
        method=choose("method", options.get("method", "exact"), "rs_method", "RS_"),
        rounding=c_rounding(options.get("rounding", "nearest")),
        folds=options.get("folds", 0),
        bound=choose("bound", options.get("bound", "signs"), "rs_grid_bound", "RS_BOUND_"),
        grid_bits=options.get("grid_bits", 0),
        widen=asked is not None,
        result_type=lib.RS_DOUBLE if asked is None else c_type(asked),
        skip_nan=bool(options.get("skip_nan")),
        parts=parts,
        ddof=ddof,
        threads=thread_count(options.get("threads")),
        isa=choose("isa", options.get("isa", "auto"), "rs_isa", "RS_ISA_"),
    )


def is_exact(options: SumOptions) -> bool:
    return bool(c_options(options).method == lib.RS_EXACT)


# ---- Tables and files ----


def _view(column: CData, rows: int, owner: object) -> tuple[Terms, Floats | None]:
    """The cells and remainders of a dense rt_column."""
    dtype = np.dtype(np.float32 if column.type == lib.RT_FLOAT32 else np.float64)
    if not rows:
        return np.empty(0, dtype), None
    span = ffi.buffer(keeping(column.cells, owner), (rows - 1) * column.stride + dtype.itemsize)
    cells: Terms = np.ndarray(rows, dtype, span, strides=column.stride)
    return cells, view(column.remainders, rows, np.float64).copy() if column.remainders else None


def _bind_terms(source: CData | list[str]) -> tuple[Terms, Floats | None]:
    try:
        bound = bind(source, open_context({}), {"terms": lib.RT_TERMS_COLUMN})
    except ValueError as error:  # whose last remedy may be an option that sums lack
        raise ValueError(str(error).partition(", or give `as_is`")[0]) from None
    return _view(lib.rt_table_label(bound.handle), bound.n_rows, bound)


def _of_files(paths: list[str]) -> tuple[Terms, Floats | None]:
    try:
        return _bind_terms(paths)
    except ValueError as error:
        advice = "give it one column of a data frame, or run `reprotree sum`, which has options"
        cause = str(error).partition("; ")[0]
        raise ValueError(f"{cause}; if the file is as you meant it, {advice}") from None


def _with_nulls(column: Column) -> tuple[Terms, Floats | None]:
    """A null is a NaN already, among the cells or among the codes of levels."""
    cells, remainders = _view(sized("rt_column", **column.members), column.rows, column)
    if not column.members.get("levels"):
        return cells, remainders
    each = np.arange(column.members["level_count"], dtype=cells.dtype)
    members = column.members | {"cells": pointer(each), "stride": each.itemsize}
    levels, lacking = _bind_terms(c_table(len(each), [Column(members, len(each), column)]))
    codes = np.nan_to_num(cells, nan=-1).astype(np.intp)
    lacking = None if lacking is None else np.append(lacking, 0)[codes]
    return np.append(levels, np.nan)[codes], lacking


def _of_column(column: Column, takes_nulls: bool) -> tuple[Terms, Floats | None]:
    if column.members["holds"] > lib.RT_BOOLEAN:
        raise TypeError("the terms must be real numbers, not times, text or other objects")
    if takes_nulls:
        cells, remainders = _with_nulls(column)
    else:
        cells, remainders = _bind_terms(c_table(column.rows, [column._replace(name=None)]))
    return cells if column.members["holds"] == lib.RT_NUMBER else cells.astype(float), remainders


def _of_frame(frame: Any, takes_nulls: bool) -> tuple[Terms, Floats | None]:
    """A vector if it is a series, or a stream of one column."""
    if is_pandas(frame, "DataFrame"):
        frame = frame.rename(columns=str)
    parts = [_of_column(column, takes_nulls) for column in matrix_columns(frame)[0]]
    if len(parts) == 1 and not (
        hasattr(frame, "__array__") and len(getattr(frame, "shape", ())) == 2
    ):
        return parts[0]
    cells = np.column_stack([cells for cells, _ in parts] or [np.empty((0, 0))])
    if all(lacking is None for _, lacking in parts):
        return cells, None
    return cells, np.column_stack([np.zeros(len(c)) if r is None else r for c, r in parts])


# ---- Terms in parts ----


def _in_parts(terms: Terms, remainders: Floats | None) -> Terms:
    if remainders is None:
        return terms[..., None]
    return np.stack([terms, np.where(remainders, remainders, np.copysign(0, terms))], -1)


def with_parts(parts: Terms, count: int) -> Terms:
    """With zeros for those that it lacks, which change neither a sum nor the sign of one."""
    if parts.shape[-1] == count:
        return parts
    zeros = np.copysign(0, parts[..., :1].astype(float)).repeat(count - parts.shape[-1], -1)
    return np.concatenate([parts.astype(float), zeros], -1)


def _split(number: Any) -> list[float]:
    try:
        first = float(number)
    except OverflowError:
        raise ValueError("an integer is beyond the range of float64, which is 1.8e308") from None
    rest = int(number) - int(first) if isinstance(number, Integral) else 0
    return [first, *_split(rest)] if rest else [first]


def _of_objects(cells: NDArray[Any], takes_nulls: bool) -> Terms:
    nulls = (None, getattr(sys.modules.get("pandas"), "NA", None)) if takes_nulls else ()
    numbers = [math.nan if any(c is null for null in nulls) else c for c in cells.flat]
    if not all(isinstance(number, Integral | float | np.floating) for number in numbers):
        column = vector_column(cells.reshape(-1), "the terms")
        parts = _in_parts(*_of_column(column, takes_nulls))
        return parts.reshape(*cells.shape, parts.shape[-1])
    split = list(map(_split, numbers))
    count = max(map(len, split), default=1)
    rows = [own + [math.copysign(0, own[0])] * (count - len(own)) for own in split]
    return np.array(rows, float).reshape(*cells.shape, count)


def as_parts(x: Any, options: SumOptions | None = None) -> Terms:
    """With a last axis, along which the parts of a term add up to it. Only long integers have more
    than one. An array of floats is not copied."""
    takes_nulls = bool(options and options.get("skip_nan"))
    x = as_series(x)
    if is_sparse(x):
        raise TypeError("the terms are a sparse matrix; give its toarray(), or for a sum its data")
    if isinstance(x, str | os.PathLike):
        parquet = open_parquet(paths := list_paths(x))
        return _in_parts(*_of_files(paths) if parquet is None else _of_frame(parquet, takes_nulls))
    if is_pandas(x, "Series") and not isinstance(x.dtype, np.dtype):
        return _in_parts(*_of_column(vector_column(x, "the terms"), takes_nulls))
    types = set(x.dtypes) if is_pandas(x, "DataFrame") else set()
    if is_frame(x) and not (len(types) == 1 and str(*types) in FLOAT_TYPES):
        return _in_parts(*_of_frame(x, takes_nulls))
    terms = as_array(x)
    if isinstance(terms, np.ma.MaskedArray):
        raise TypeError("a masked array's hidden terms would count; give its compressed()")
    if terms.dtype == object:
        return _of_objects(terms, takes_nulls)
    if terms.dtype.type.__name__ in FLOAT_TYPES:
        return (terms if terms.dtype.isnative else terms.astype(terms.dtype.name))[..., None]
    if terms.dtype.kind not in "biu":
        raise TypeError(f"the terms must be real numbers that float64 holds, not {terms.dtype}")
    cells, remainders = split_integers(terms)
    return _in_parts(cells.astype(np.float64, copy=False), remainders)


def alike_in_parts(*operands: Terms) -> list[Terms]:
    count = max(parts.shape[-1] for parts in operands)
    return [with_parts(parts, count) for parts in operands]


def as_terms(x: Any) -> Terms:
    """For an operation that cannot take a long integer in parts."""
    parts = as_parts(x)
    if parts.shape[-1] > 1:
        raise ValueError("float64 would round an integer beyond 2^53; convert the terms yourself")
    return parts[..., 0]


def check_pair(x: tuple[int, ...], y: tuple[int, ...]) -> None:
    if len(x) != 1 or x != y:
        raise ValueError(f"expected two vectors of one length, not shapes {x} and {y}")


def as_pair(x: ArrayLike, y: ArrayLike) -> tuple[Terms, Terms]:
    """The two vectors of a dot product."""
    x, y = as_terms(x), as_terms(y)
    check_pair(x.shape, y.shape)
    return x, y


def c_array(terms: Terms) -> CData:
    """The first stretch along the last axis. The caller keeps `terms` alive."""
    members = pointer(terms), terms.shape[-1], terms.strides[-1], c_type(terms.dtype)
    return ffi.new("rs_array *", members)[0]


def offsets_of(array: Terms, inner_axes: int) -> NDArray[np.intp]:
    """In bytes, of each array that the last few axes make."""
    offsets, outer = np.zeros((), np.intp), slice(array.ndim - inner_axes)
    for length, stride in zip(array.shape[outer], array.strides[outer], strict=True):
        offsets = np.add.outer(offsets, np.arange(length) * stride)
    return offsets


def c_lanes(lanes: Terms) -> CData:
    """Its stretches along the last axis, which it keeps alive."""
    offsets = offsets_of(lanes, 1)
    return keeping(ffi.new("py_lanes *", (c_array(lanes), pointer(offsets))), (lanes, offsets))


def result_type(options: SumOptions, *operands: Any) -> np.dtype[Any]:
    """Unless another is asked for, the narrowest that holds them all."""
    types: set[np.dtype[Any]] = {operand.dtype for operand in operands}
    if (asked := _asked_type(options)) is not None:
        return asked
    if len(types) == 1:
        return types.pop()
    return np.dtype(np.float64 if np.dtype(np.float64) in types else np.float32)


def scalar(value: float, dtype: DTypeLike) -> Any:
    return np.array(value).astype(np.dtype(dtype))[()]
