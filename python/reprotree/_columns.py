"""The columns of NumPy, pandas, SciPy and Arrow, typed for the library to bind."""

import datetime
import itertools
import sys
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrow import import_stream, is_arrow
from ._calls import (
    CData,
    Floats,
    c_text,
    c_texts,
    check,
    create,
    is_of,
    keeping,
    pointer,
    sized,
    text,
)
from ._context import Execution
from ._gpu import GpuArray, beside, on_host
from ._native import ffi, lib

_PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9, "ps": 12, "fs": 15, "as": 18}
_HOLDS = {"b": lib.RT_BOOLEAN, "i": lib.RT_INTEGER, "u": lib.RT_INTEGER, "f": lib.RT_NUMBER}
_MEMBERS = [key for key, _ in ffi.typeof("rt_column").fields if key not in ("size", "name")]
_FEW_ROWS = 256  # which are quicker to copy than to take column by column


class Column(NamedTuple):
    members: dict[str, Any]  # of an rt_column, but for its name
    rows: int
    borrowed: object
    name: str | None = None

    def declared(self) -> "Column":
        """As categories."""
        return self._replace(members=self.members | {"categorical": True})


def with_columns(table: CData, columns: Iterable[tuple[int, Column]]) -> CData:
    """Adds each to an rt_table in its role. The result keeps alive all that it borrows."""
    borrowed: list[object] = []
    for role, column in columns:
        name = ffi.NULL if column.name is None else c_text(column.name)
        borrowed += [name, column]
        check(lib.rt_table_add(table, role, sized("rt_column", name=name, **column.members)))
    return keeping(table, borrowed)


def is_pandas(data: object, kind: str) -> bool:
    return is_of(data, "pandas", kind)


def is_sparse(data: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def as_series(data: Any) -> Any:
    """In place of an array or index with one of pandas' own types, which NumPy would convert."""
    pandas, dtype = sys.modules.get("pandas"), getattr(data, "dtype", None)
    is_own = pandas and isinstance(dtype, pandas.api.extensions.ExtensionDtype)
    if not pandas or not is_own or isinstance(data, pandas.Series) or hasattr(data, "dask"):
        return data
    return pandas.Series(getattr(data, "array", data))


def _types_within(items: list[Any] | tuple[Any, ...]) -> set[type]:
    """Of the items at every depth, and of the cells of the arrays among them."""
    types: set[type] = set(map(type, items))
    for item in () if types <= {float, int, str} else items:
        if isinstance(item, list | tuple):
            types |= _types_within(item)
        elif hasattr(item, "__array__"):
            types.add(np.asarray(item).dtype.type)
    return types


def _of_list(items: list[Any] | tuple[Any, ...]) -> NDArray[Any]:
    """NumPy alone would drop masks, turn numbers into text among text, and round integers among
    floats."""
    if any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, items))):
        return np.ma.array(items)
    array = np.asarray(items)
    may_round = array.dtype == float and np.any(abs(array) >= 2.0**53)
    is_changed = array.dtype.kind == "U" or (
        may_round and any(issubclass(kind, Integral) for kind in _types_within(items))
    )
    return np.asarray(items, object) if is_changed else array


def as_array(data: object) -> NDArray[Any]:
    """On the host, with every cell as it was given."""
    if hasattr(data, "__dask_graph__"):
        raise TypeError("give a Dask collection to reprotree.dask, or compute() it first")
    if hasattr(data, "collect_schema"):
        raise TypeError("collect() a lazy frame first")
    if isinstance(data, np.ma.MaskedArray):
        return data
    return _of_list(data) if isinstance(data, list | tuple) else np.asarray(on_host(data))


# ---- Numbers and times ----


def split_integers(values: NDArray[Any]) -> tuple[NDArray[Any], Floats | None]:
    """The nearest floats, and what they lack if any is rounded. Floats are not copied."""
    is_narrow = values.itemsize == 4 if values.dtype.kind == "f" else values.itemsize < 4
    cells = values.astype(np.float32 if is_narrow else float, copy=False)
    if values.dtype.kind not in "iu" or values.itemsize < 8 or not np.any(abs(cells) >= 2.0**53):
        return cells, None
    remainders = (values >> 32) * 2.0**32 - cells + (values & 0xFFFFFFFF)
    return cells, remainders if remainders.any() else None


def _seconds(times: NDArray[Any]) -> Floats:
    unit = np.datetime_data(times.dtype)[0] if np.datetime_data(times.dtype)[0] in _PLACES else "s"
    ticks = np.ascontiguousarray(times.astype(f"{times.dtype.kind}8[{unit}]", casting="same_kind"))
    seconds = np.empty(len(ticks))
    lib.rt_ticks_to_seconds(pointer(seconds), pointer(ticks), len(ticks), _PLACES[unit])
    return seconds


def _column(cells: NDArray[Any], holds: int, remainders: Floats | None = None) -> Column:
    cells = cells if cells.strides[0] else cells.copy()
    members = {
        "type": lib.RT_FLOAT32 if cells.itemsize == 4 else lib.RT_FLOAT64,
        "cells": pointer(cells),
        "stride": cells.strides[0],
        "holds": holds,
        "remainders": ffi.NULL if remainders is None else pointer(remainders),
    }
    return Column(members, len(cells), (cells, remainders))


def _of_numbers(values: NDArray[Any], what: str, missing: NDArray[Any] | None = None) -> Column:
    kind = values.dtype.kind
    if kind not in "biufMm":
        raise TypeError(f"{what} holds {values.dtype}; convert it to real numbers or to text")
    cells, remainders = (_seconds(values), None) if kind in "Mm" else split_integers(values)
    if missing is not None:
        cells = np.where(missing, np.nan, cells)
    return _column(cells, _HOLDS.get(kind, lib.RT_TIME), remainders)


def _of_entries(values: NDArray[Any], entry_rows: NDArray[Any], rows: int, what: str) -> Column:
    entries, entry_rows = _of_numbers(values, what), entry_rows.astype(np.uint32)
    sparse = {"sparse": True, "entries": len(values), "entry_rows": pointer(entry_rows)}
    return Column(entries.members | sparse | {"holds": lib.RT_NUMBER}, rows, (entries, entry_rows))


# ---- Objects, which are spelled as a file would have them ----


def factorize(cells: Any) -> tuple[NDArray[np.intp], list[Any]]:
    """The code of each cell, or -1, and the distinct values. A Series is faster by itself."""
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


def _type_of(kind: type) -> int:
    times = datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64
    types: list[tuple[int, Any]] = [
        (lib.RT_TEXT, str),
        (lib.RT_TIME, times),
        (lib.RT_BOOLEAN, (bool, np.bool_)),
        (lib.RT_INTEGER, Integral),
        (lib.RT_NUMBER, (Real, Decimal)),
    ]
    for holds, kinds in types:
        if issubclass(kind, kinds):
            return int(holds)
    return int(lib.RT_TEXT if kind.__name__ in ("Interval", "Period") else lib.RT_OTHER)


def spell(cell: Any) -> str:
    """So that the library reads it back exactly."""
    if isinstance(cell, np.timedelta64):
        return str(cell.astype("m8[us]").item())
    return (
        repr(float(cell))
        if isinstance(cell, Real) and not isinstance(cell, Integral)
        else str(cell)
    )


def _coded(codes: NDArray[Any], values: Iterable[Any], types: set[int]) -> Column:
    numbers = types <= {lib.RT_NUMBER, lib.RT_INTEGER, lib.RT_BOOLEAN}
    holds = min(types, default=lib.RT_NUMBER) if numbers or types == {lib.RT_TIME} else lib.RT_TEXT
    as_numbers = numbers and holds != lib.RT_BOOLEAN
    names = [spell(int(v) if as_numbers and isinstance(v, bool | np.bool_) else v) for v in values]
    cells = codes.astype(np.float32 if len(names) <= 2**24 else np.float64)
    cells[codes < 0] = np.nan
    column, levels = _column(cells, holds), c_texts(names)
    members = column.members | {"levels": levels, "level_count": len(names)}
    return Column(members, len(codes), column)


def _of_objects(cells: Any, what: str) -> Column:
    try:
        codes, values = factorize(cells)
    except TypeError:  # a cell has no hash
        codes, values = np.zeros(len(cells), np.intp), [c for c in cells if c is not None]
    kinds = set(map(type, values))
    if kinds - {str}:  # 1, 1.0 and True are equal, and the first to come is not to speak for all
        values = np.asarray(cells, object)[codes >= 0].tolist()
        keys: dict[tuple[type, Any], int] = {}
        kinds = set(map(type, values))
        for kind in kinds:
            if _type_of(kind) == lib.RT_OTHER:
                raise TypeError(
                    f"{what} holds a {kind.__name__}; each cell of the argument must be a string "
                    "or a number, or a boolean or a time"
                )
        codes = codes.copy()
        codes[codes >= 0] = [keys.setdefault((type(v), spell(v)), len(keys)) for v in values]
        values = list(dict(zip(codes[codes >= 0].tolist(), values, strict=True)).values())
    return _coded(codes, values, set(map(_type_of, kinds)))


# ---- Containers ----


def _of_array(values: NDArray[Any], what: str) -> Column:
    missing = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else None
    cells = np.ma.getdata(values, subok=False)
    if cells.dtype.kind not in "OUT":
        return _of_numbers(cells, what, missing)
    return _of_objects(cells if missing is None else np.where(missing, np.array(None), cells), what)


def _of_table(table: CData) -> list[Column]:
    rows, columns = lib.rt_table_rows(table), list[Column]()
    while struct := lib.rt_table_feature(table, len(columns)):
        members = {key: getattr(struct, key) for key in _MEMBERS}
        columns.append(Column(members, rows, table, text(struct.name) if struct.name else None))
    return columns


def _of_series(series: Any, what: str) -> Column:
    dtype, pandas = series.dtype, sys.modules["pandas"]
    if is_pandas(dtype, "CategoricalDtype"):
        values = dtype.categories.tolist()
        types = set(map(_type_of, set(map(type, values))))
        return _coded(series.cat.codes.to_numpy(), values, types).declared()
    if isinstance(series.array, pandas.arrays.ArrowExtensionArray):
        return _of_table(import_stream(series.array.__arrow_array__(), ffi.NULL, {"threads": 1}))[0]
    if is_pandas(dtype, "SparseDtype") and dtype.kind in "biuf" and dtype.fill_value == 0:
        rows = series.array.sp_index.to_int_index().indices
        return _of_entries(series.array.sp_values, rows, len(series), what)
    if is_pandas(dtype, "DatetimeTZDtype"):
        return _of_array(series.dt.tz_convert(None).to_numpy(), what)
    if hasattr(dtype, "numpy_dtype") and dtype.kind in "biuf":  # it has a missing value of its own
        return _of_numbers(series.to_numpy(dtype.numpy_dtype, na_value=0), what, series.isna())
    return _of_objects(series, what) if dtype.kind == "O" else _of_array(series.to_numpy(), what)


def vector_column(data: Any, what: str) -> Column:
    """From a vector, a Series or a table of one column."""
    data = as_series(data)
    if is_pandas(data, "Series"):
        name = data.name if isinstance(data.name, str) else None
        return _of_series(data, what)._replace(name=name)
    if is_frame(data):
        columns = matrix_columns(data)[0]
        if len(columns) != 1:
            raise ValueError(f"{what} must be a vector, not {len(columns)} columns")
        return columns[0]
    values = as_array(data)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise ValueError(f"{what} must be a vector, not of shape {values.shape}")
    return _of_array(values.reshape(-1), what)


def is_frame(data: object) -> bool:
    return is_pandas(data, "DataFrame") or (is_arrow(data) and not is_pandas(data, "Series"))


def column_names(data: Any) -> list[str] | None:
    """Those of a DataFrame, unless none is text."""
    names = data.columns.tolist() if is_pandas(data, "DataFrame") else []
    named = [name for name in names if isinstance(name, str)]
    if named and len(named) < len(names):
        raise TypeError("only some column names are text; use columns.astype(str)")
    return named or None


def _of_frame(frame: Any, schema: CData) -> list[Column]:
    names: Any = column_names(frame) or [None] * frame.shape[1]
    spelled = [ffi.NULL if name is None else c_text(name) for name in names]
    is_used = ffi.new("bool[]", len(names))
    check(lib.rt_schema_may_use(is_used, schema, spelled, len(names)))
    unused = Column({"holds": lib.RT_OTHER}, len(frame), None)
    return [
        (_of_series(series, f"column {key!r}") if used else unused)._replace(name=name)
        for (key, series), name, used in zip(frame.items(), names, is_used, strict=True)
    ]


class Array(NamedTuple):
    struct: CData  # an rt_array
    borrowed: object


def _array(
    cells: NDArray[Any] | GpuArray, shape: tuple[int, ...], borrowed: object, **members: Any
) -> Array:
    kind = lib.RT_FLOAT32 if cells.dtype.itemsize == 4 else lib.RT_FLOAT64
    rows, columns = shape
    first = cells.cells if isinstance(cells, GpuArray) else pointer(cells)
    struct = sized("rt_array", rows=rows, columns=columns, type=kind, cells=first, **members)
    return Array(struct, (cells, borrowed))


def _dense_array(matrix: NDArray[Any], names: list[str] | None = None) -> Array | None:
    if type(matrix) is not np.ndarray or matrix.dtype.kind not in _HOLDS:
        return None
    cells, remainders = split_integers(matrix)
    if remainders is not None:
        return None
    cells = cells if cells.strides[0] else cells.copy()
    spelled, (down, across) = c_texts(names) if names else ffi.NULL, cells.strides
    members = {"holds": _HOLDS[matrix.dtype.kind], "row_stride": down, "column_stride": across}
    return _array(cells, cells.shape, spelled, names=spelled, **members)


def gpu_array(matrix: GpuArray) -> Array | None:
    """In the GPU's memory, if it is a matrix of floats."""
    if not matrix.holds_floats or len(matrix.shape) != 2 or not matrix.strides[0]:
        return None
    down, across = matrix.strides
    return _array(matrix, matrix.shape, None, row_stride=down, column_stride=across)


def _sparse_array(matrix: Any) -> Array | None:
    matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsc()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if matrix.format == "csc" and matrix.shape[0] <= _FEW_ROWS:
        matrix = matrix.tocsr()
    if matrix.dtype.kind not in _HOLDS:
        raise TypeError(f"the sparse matrix holds {matrix.dtype}; convert it to real numbers")
    cells, remainders = split_integers(np.ascontiguousarray(matrix.data))
    if remainders is not None:
        return None
    starts, indices = matrix.indptr.astype(np.int64), np.ascontiguousarray(matrix.indices, np.int32)
    members = {"starts": pointer(starts), "indices": pointer(indices)}
    return _array(
        cells, matrix.shape, (starts, indices), by_column=matrix.format == "csc", **members
    )


def _as_matrix(data: Any) -> Any:
    matrix = data if is_sparse(data) else as_array(data)
    if matrix.ndim != 2:
        raise ValueError(f"the features must be rows by columns, not of shape {matrix.shape}")
    return matrix


def whole_array(data: Any) -> Array | None:
    """All of a NumPy or SciPy matrix of numbers that float64 holds."""
    if is_sparse(data):
        return _sparse_array(_as_matrix(data))
    return _dense_array(_as_matrix(data)) if isinstance(data, np.ndarray) else None


def _table_of(array: Array | None) -> CData | None:
    return array and keeping(create("rt_table", lib.rt_table_from_array, array.struct), array)


def gpu_table(matrix: GpuArray) -> CData | None:
    """An rt_table for training on its GPU, and for nothing else."""
    if not (array := gpu_array(matrix)):
        return None
    with beside(matrix):
        return keeping(create("rt_table", lib.rt_table_from_gpu_array, array.struct), array)


def _few_rows(frame: Any, schema: CData) -> CData | None:
    """Its numbers go as one array of floats, which a model reads as it would the integers among
    them. Other columns follow, if they will be found by name."""
    types, names = frame.dtypes.tolist(), column_names(frame)
    plain = np.array([isinstance(t, np.dtype) and t.kind in "iuf" for t in types], bool)
    if not plain.all() and not (names and plain.any() and lib.rt_schema_has_names(schema)):
        return None
    numbers = frame if plain.all() else frame.take(np.flatnonzero(plain), axis=1)
    cells = numbers.to_numpy(float)
    if np.any(abs(cells) >= 2.0**53):
        return None
    table = _table_of(_dense_array(cells, names and list(itertools.compress(names, plain))))
    others = [] if plain.all() else _of_frame(frame.take(np.flatnonzero(~plain), axis=1), schema)
    return with_columns(table, ((lib.RT_FEATURE, column) for column in others))


def whole_table(
    data: Any, schema: CData = ffi.NULL, execution: Execution | None = None
) -> CData | None:
    """An rt_table of the features, if that can be made faster than column by column."""
    if is_pandas(data, "DataFrame"):
        return _few_rows(data, schema) if schema and len(data) <= _FEW_ROWS else None
    if is_frame(data):
        return import_stream(data, schema, execution or {})
    return _table_of(whole_array(_as_matrix(data)))


def matrix_columns(
    data: Any, schema: CData = ffi.NULL, execution: Execution | None = None
) -> tuple[list[Column], int]:
    """And the number of rows. A frame's columns that the schema cannot use are left unread."""
    if is_pandas(data, "DataFrame"):
        return _of_frame(data, schema), len(data)
    if table := whole_table(data, schema, execution):
        return _of_table(table), lib.rt_table_rows(table)
    matrix = _as_matrix(data)
    if not is_sparse(matrix):
        return [_of_array(cells, f"column {i}") for i, cells in enumerate(matrix.T)], len(matrix)
    by_column, rows = matrix.tocsc(copy=True), matrix.shape[0]
    by_column.sum_duplicates()
    spans = map(slice, by_column.indptr, by_column.indptr[1:])
    what = "the sparse matrix"
    return [_of_entries(by_column.data[s], by_column.indices[s], rows, what) for s in spans], rows
