"""Arrays and options, as reprosum takes them."""

import os
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arrow import list_paths, open_parquet
from ._calls import CData, Floats, c_type, check_keywords, choose, keeping, pointer, sized, view
from ._columns import (
    Column,
    as_array,
    is_frame,
    is_pandas,
    matrix_columns,
    split_integers,
    vector_column,
)
from ._context import open_context, thread_count
from ._native import ffi, lib
from ._table import bind, c_table

Terms: TypeAlias = NDArray[np.floating[Any]]


class SumOptions(TypedDict, total=False):
    """docs/summation.md has the methods and their bounds."""

    method: str  # "exact", the default; "binned", "grid" or "grid-classic"; or a control
    rounding: str  # of an exact result: "nearest", "downward", "upward" or "toward-zero"
    folds: int
    bound: str
    grid_bits: int
    widen: bool  # sum float32 terms as the doubles that they equal
    threads: int | None
    isa: str


def c_rounding(rounding: str) -> int:
    return choose("rounding", rounding, "rs_rounding", "RS_")


def c_options(options: SumOptions) -> CData:
    check_keywords(options, SumOptions, "option of a sum")
    return sized(
        "rs_options",
        method=choose("method", options.get("method", "exact"), "rs_method", "RS_"),
        rounding=c_rounding(options.get("rounding", "nearest")),
        folds=options.get("folds", 0),
        bound=choose("bound", options.get("bound", "signs"), "rs_grid_bound", "RS_BOUND_"),
        grid_bits=options.get("grid_bits", 0),
        widen=bool(options.get("widen")),
        threads=thread_count(options.get("threads")),
        isa=choose("isa", options.get("isa", "auto"), "rs_isa", "RS_ISA_"),
    )


def _view(column: CData, rows: int, owner: object) -> tuple[Terms, Floats | None]:
    """The cells and remainders of a dense rt_column."""
    dtype = np.dtype(np.float32 if column.type == lib.RT_FLOAT32 else np.float64)
    if not rows:
        return np.empty(0, dtype), None
    span = ffi.buffer(keeping(column.cells, owner), (rows - 1) * column.stride + dtype.itemsize)
    cells: Terms = np.ndarray(rows, dtype, span, strides=column.stride)
    return cells, view(column.remainders, rows, np.float64).copy() if column.remainders else None


def _bind_terms(source: CData | list[str]) -> tuple[Terms, Floats | None]:
    bound = bind(source, open_context({}), {"terms": lib.RT_TERMS_COLUMN})
    return _view(lib.rt_table_label(bound.handle), bound.n_rows, bound)


def _of_files(paths: list[str]) -> tuple[Terms, Floats | None]:
    try:
        return _bind_terms(paths)
    except ValueError as error:
        advice = "give it one column of a data frame, or run `reprotree sum`, which has options"
        cause = str(error).partition("; ")[0]
        raise ValueError(f"{cause}; if the file is as you meant it, {advice}") from None


def _of_column(column: Column) -> tuple[Terms, Floats | None]:
    if column.members["holds"] > lib.RT_BOOLEAN:
        raise TypeError("the terms must be real numbers, not times, text or other objects")
    cells, remainders = _bind_terms(c_table(column.rows, [column._replace(name=None)]))
    return cells if column.members["holds"] == lib.RT_NUMBER else cells.astype(float), remainders


def _of_frame(frame: Any) -> tuple[Terms, Floats | None]:
    """A vector if it is a series, or a stream of one column."""
    parts = list(map(_of_column, matrix_columns(frame)[0]))
    if len(parts) == 1 and not (
        hasattr(frame, "__array__") and len(getattr(frame, "shape", ())) == 2
    ):
        return parts[0]
    cells = np.column_stack([cells for cells, _ in parts] or [np.empty((0, 0))])
    if all(lacking is None for _, lacking in parts):
        return cells, None
    return cells, np.column_stack([np.zeros(len(c)) if r is None else r for c, r in parts])


def split_terms(x: Any) -> tuple[Terms, Floats | None]:
    """float32 or float64, and what they lack if they round some long integers.

    An array of either type is not copied.
    """
    if isinstance(x, np.ma.MaskedArray):
        raise TypeError("a masked array's hidden terms would count; give its compressed()")
    if isinstance(x, str | os.PathLike):
        parquet = open_parquet(paths := list_paths(x))
        return _of_files(paths) if parquet is None else _of_frame(parquet)
    if is_pandas(x, "Series") and not isinstance(x.dtype, np.dtype):
        return _of_column(vector_column(x, "the terms"))
    is_one_block = is_pandas(x, "DataFrame") and all(t == np.float64 for t in x.dtypes)
    if is_frame(x) and not is_one_block:
        return _of_frame(x)
    terms = as_array(x)
    if terms.dtype == object:
        cells, remainders = _of_column(vector_column(terms.reshape(-1), "the terms"))
        return cells.reshape(terms.shape), None if remainders is None else remainders.reshape(
            terms.shape
        )
    if terms.dtype.kind not in "biuf" or terms.dtype.itemsize > 8:
        raise TypeError(f"the terms must be real numbers that float64 holds, not {terms.dtype}")
    cells, remainders = split_integers(terms)
    return cells if terms.dtype.kind == "f" else cells.astype(np.float64, copy=False), remainders


def as_terms(x: Any) -> Terms:
    """For an operation that cannot take a long integer in two parts."""
    terms, remainders = split_terms(x)
    if remainders is not None:
        raise ValueError("float64 would round an integer beyond 2^53; convert the terms yourself")
    return terms


def check_pair(x: Terms, y: Terms) -> None:
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(f"expected two vectors of one length, not shapes {x.shape} and {y.shape}")


def as_pair(x: ArrayLike, y: ArrayLike) -> tuple[Terms, Terms]:
    """The two vectors of a dot product."""
    x, y = as_terms(x), as_terms(y)
    check_pair(x, y)
    return x, y


def c_array(terms: Terms) -> CData:
    """The first stretch along the last axis. The caller keeps `terms` alive."""
    members = pointer(terms), terms.shape[-1], terms.strides[-1], c_type(terms.dtype)
    return ffi.new("rs_array *", members)[0]


def result_type(options: SumOptions, *arrays: Terms) -> np.dtype[Any]:
    return np.dtype(np.float64) if options.get("widen") else np.result_type(*arrays)


def scalar(value: float, dtype: DTypeLike) -> np.floating[Any]:
    return np.float32(value) if np.dtype(dtype) == np.float32 else np.float64(value)
