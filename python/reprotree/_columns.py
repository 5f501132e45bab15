"""Columns of NumPy, pandas and SciPy data, as the C library takes them."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._terms import exceeds_float64
from ._words import Words

_NUMBERS = (Real, Decimal, np.bool_)


@dataclass(frozen=True)
class Column:
    """What an rt_column points to. NaN is a missing cell."""

    cells: NDArray[Any]
    name: str | None = None
    categorical: bool = False
    levels: list[str] | None = None  # which the cells index; without, each number is a level
    entry_rows: NDArray[np.uint32] | None = None  # of a sparse column's cells
    words: Words | None = None  # the levels that were text


def is_pandas(data: object, kind: str) -> bool:
    return isinstance(data, getattr(sys.modules.get("pandas"), kind, ()))


def is_sparse(data: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def as_array(data: object) -> NDArray[Any]:
    if hasattr(data, "__dask_graph__"):
        raise TypeError("give a Dask collection to reprotree.dask, or compute() it first")
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, _floats(data.data, "a masked array"))
    array = np.asarray(data)
    # Among text, NumPy would turn numbers and NaN into text too.
    is_made_text = array.dtype.kind == "U" and not isinstance(data, np.ndarray)
    return np.asarray(data, object) if is_made_text else array


def _floats(values: NDArray[Any], what: str) -> NDArray[Any]:
    """In float32 if that holds the type, and else in float64. Those two are not copied."""
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{what} holds {values.dtype}; convert it to real numbers or to text")
    return values.astype(np.float32 if np.can_cast(values.dtype, np.float32) else float, copy=False)


def occurring_levels(column: Column) -> list[str]:
    cells = np.unique(column.cells)
    cells = cells[~np.isnan(cells)]
    if column.levels is None:
        return [spell_level(cell) for cell in cells]
    return [column.levels[int(code)] for code in cells]


def spell_level(value: object) -> str:
    """So that the library reads a number back exactly. False and True are 0 and 1."""
    if isinstance(value, str):
        return value
    if isinstance(value, Integral | np.bool_):
        return str(int(value))
    return repr(float(value)) if isinstance(value, Real) else str(value)


def _coded(codes: NDArray[Any], values: Any, name: str | None, words: Words | None) -> Column:
    """The code -1 is a missing cell."""
    cells = codes.astype(np.float32 if len(values) <= 2**24 else np.float64)
    cells[codes < 0] = np.nan
    return Column(cells, name, True, [spell_level(value) for value in values], words=words)


def _words_among(values: Iterable[object], what: str, declared: bool) -> Words | None:
    words = [value for value in values if isinstance(value, str)]
    return Words(what, words, declared) if words else None


def has_gaps(values: Any) -> bool:
    """Whether a vector or a Series has a missing or infinite value."""
    if values.dtype.kind in "biuf" and isinstance(values.dtype, np.dtype):
        return not np.isfinite(values).all()
    return bool(np.any(factorize(values)[0] < 0))


def factorize(cells: Any) -> tuple[NDArray[np.intp], list[Any]]:
    """The code of each cell, and the distinct values. A Series does this faster by itself."""
    if is_pandas(cells, "Series"):
        codes, values = cells.factorize()
        return codes, values.tolist()
    not_available = getattr(sys.modules.get("pandas"), "NA", None)
    seen: dict[object, int] = {}
    codes = [
        -1
        if cell is None or cell is not_available or cell != cell
        else seen.setdefault(cell, len(seen))
        for cell in cells.tolist()
    ]
    return np.array(codes, np.intp), list(seen)


def _check_cells(cells: Iterable[object], what: str) -> None:
    for cell in cells:
        if cell is not None and not isinstance(cell, (str, *_NUMBERS)):
            raise TypeError(
                f"{what} holds a {type(cell).__name__}; each cell of the argument must be a "
                "string or a number"
            )


def _of_objects(cells: Any, name: str | None, what: str, categorical: bool) -> Column:
    """Text is a category, and numbers are numbers unless `categorical`."""
    try:
        codes, values = factorize(cells)
    except TypeError:  # a cell has no hash
        _check_cells(cells, what)
        raise
    _check_cells(values, what)
    words = _words_among(values, what, categorical)
    if categorical or (words and len(words.words) == len(values)):
        return _coded(codes, values, name, words)
    if words:
        raise TypeError(
            f"{what} holds both numbers and text, such as {words.words[0]!r}; convert it to "
            "numbers, or declare it categorical"
        )
    return Column(np.array([*values, np.nan], np.float64)[codes], name)


def _of_array(values: NDArray[Any], name: str | None, what: str, categorical: bool) -> Column:
    if values.dtype.kind in "OUT":
        return _of_objects(values, name, what, categorical)
    if categorical and values.dtype.kind in "iu" and exceeds_float64(values):
        distinct, codes = np.unique(values, return_inverse=True)
        return _coded(codes, distinct.tolist(), name, None)
    cells = _floats(values, what)
    return Column(cells if cells.strides[0] else cells.copy(), name, categorical)


def _of_series(series: Any, name: str | None, what: str, categorical: bool) -> Column:
    dtype = series.dtype
    if is_pandas(dtype, "CategoricalDtype"):
        values = dtype.categories.to_numpy(object)
        return _coded(series.cat.codes.to_numpy(), values, name, _words_among(values, what, True))
    if is_pandas(dtype, "SparseDtype") and dtype.kind in "biuf" and dtype.fill_value == 0:
        rows = series.array.sp_index.to_int_index().indices.astype(np.uint32)
        return Column(_floats(series.array.sp_values, what), name, categorical, entry_rows=rows)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _of_array(series.to_numpy(), name, what, categorical)
    if dtype.kind in "biuf" and not categorical:  # a type with its own missing value
        return Column(series.to_numpy(np.float64, na_value=np.nan), name)
    return _of_objects(series, name, what, categorical)


def vector_column(data: Any, what: str, *, categorical: bool = False) -> Column:
    """One column, from a vector, a Series or a table of one column."""
    if is_pandas(data, "DataFrame") and data.shape[1] == 1:
        data = data.iloc[:, 0]
    if is_pandas(data, "Categorical"):
        data = sys.modules["pandas"].Series(data)
    if is_pandas(data, "Series"):
        name = data.name if isinstance(data.name, str) else None
        return _of_series(data, name, what, categorical)
    values = as_array(data)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise ValueError(f"{what} must be a vector, not of shape {values.shape}")
    return _of_array(values.reshape(-1), None, what, categorical)


def column_names(data: Any) -> list[str] | None:
    """Those of a DataFrame, unless none is text."""
    names = list(data.columns) if is_pandas(data, "DataFrame") else []
    named = [name for name in names if isinstance(name, str)]
    if named and len(named) < len(names):
        raise TypeError("only some column names are text; use columns.astype(str)")
    if len(set(named)) < len(named):
        repeated = data.columns[data.columns.duplicated()][0]
        raise ValueError(f"several columns are called {repeated!r}; rename them")
    return named or None


def _sparse_columns(matrix: Any, categorical: set[int]) -> Iterator[Column]:
    by_column = matrix.tocsc()
    if not by_column.has_canonical_format:
        by_column = by_column.copy()
        by_column.sum_duplicates()
    cells = _floats(by_column.data, "the sparse matrix")
    rows, starts = by_column.indices.astype(np.uint32), by_column.indptr.tolist()
    for index in range(matrix.shape[1]):
        entries = slice(starts[index], starts[index + 1])
        yield Column(cells[entries], None, index in categorical, entry_rows=rows[entries])


def matrix_columns(data: Any, categorical: set[int]) -> Iterator[Column]:
    """Of a DataFrame, a sparse matrix or an array of two dimensions."""
    if is_sparse(data):
        yield from _sparse_columns(data, categorical)
    elif is_pandas(data, "DataFrame"):
        for index, (key, series) in enumerate(data.items()):
            name = key if isinstance(key, str) else None
            yield _of_series(series, name, f"column {key!r}", index in categorical)
    else:
        for index, values in enumerate(data.T):
            yield _of_array(values, None, f"column {index}", index in categorical)
