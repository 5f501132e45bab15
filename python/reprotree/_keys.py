"""From the keys of rows to their groups."""

import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._calls import pointer
from ._columns import as_array, as_series, factorize, is_frame, is_pandas
from ._native import lib

_SPELLED_ONE_WAY = ({str}, {np.str_}, {bytes}, {int}, {datetime.date})


class Groups(NamedTuple):
    keys: Any  # the distinct ones in order: an array, or a tuple with one for each column
    codes: NDArray[np.intp]  # of each row, and below `size`
    size: int
    order: NDArray[np.intp]  # the code of each of `keys`

    def ranks(self) -> NDArray[np.intp]:
        """The place of each row's key among `keys`."""
        places = np.empty(self.size, np.intp)
        places[self.order] = np.arange(len(self.order))
        return places[self.codes]


def _missing() -> ValueError:
    return ValueError("a key is missing; fill it in, or leave out its term")


def _of_small_integers(cells: NDArray[Any]) -> Groups | None:
    """Each is its own code, or is once the least is taken away."""
    limit, codes, least = len(cells) // 4 + 256, cells, 0
    most = int(cells.view(f"u{cells.itemsize}").max(initial=0))
    if most > limit or (cells.dtype.kind == "i" and most > np.iinfo(cells.dtype).max):
        least, most = int(cells.min()), int(cells.max())
        if most - least > limit or most > np.iinfo(np.intp).max:
            return None
        codes = np.subtract(cells, least, dtype=np.intp, casting="unsafe")
    codes, present = np.ascontiguousarray(codes, np.intp), np.zeros(most - least + 1, bool)
    lib.py_mark_keys(pointer(present), pointer(codes), len(codes))
    order = np.flatnonzero(present)
    return Groups((order + least).astype(cells.dtype), codes, len(present), order)


def _of_words(cells: NDArray[Any]) -> Groups:
    """Keys of 8 bytes, which are equal only if their bits are."""
    cells = np.ascontiguousarray(cells)
    codes, distinct = np.empty(len(cells), np.intp), np.empty_like(cells)
    count = lib.py_number_keys(pointer(codes), pointer(distinct), pointer(cells), len(cells))
    if count < 0:
        raise MemoryError
    order = np.argsort(distinct[:count])
    return Groups(distinct[order], codes, count, order)


def _of_objects(cells: Any) -> Groups:
    codes, values = factorize(cells)
    if np.any(codes < 0):
        raise _missing()
    if isinstance(cells, np.ndarray) and set(map(type, cells)) not in _SPELLED_ONE_WAY:
        for code, cell in zip(codes.tolist(), cells, strict=True):  # of 1 and 1.0, not the first
            values[code] = min(values[code], cell, key=lambda key: (len(repr(key)), repr(key)))
    distinct = np.fromiter(values, object, len(values))
    try:
        order = np.argsort(distinct)
    except TypeError as error:
        raise TypeError("the keys have no order; make them all numbers, or all text") from error
    return Groups(distinct[order], np.ascontiguousarray(codes, np.intp), len(values), order)


def _is_coded(column: Any) -> bool:
    """Whether pandas has a type of its own for keys that would be objects in NumPy."""
    is_own = is_pandas(column, "Series") and not isinstance(column.dtype, np.dtype)
    return is_own and np.asarray(column.iloc[:1]).dtype == object


def _of_column(column: Any, rows: int) -> Groups:
    column = as_series(column)
    given = column if _is_coded(column) else as_array(column)
    if given.shape != (rows,):
        raise ValueError(f"expected a key for each of {rows} rows, not keys of shape {given.shape}")
    if is_pandas(given, "Series"):
        return _of_objects(given)
    cells = np.ma.getdata(given)
    kind = cells.dtype.kind
    if np.ma.is_masked(given) or (kind in "fcmMV" and np.any(cells != cells)):
        raise _missing()
    if kind == "O":
        return _of_objects(cells)
    cells = cells if cells.dtype.isnative else cells.astype(cells.dtype.newbyteorder())
    if kind in "biu" and (groups := _of_small_integers(cells)):
        return groups
    if kind not in "iufmM" or cells.itemsize > 8:
        distinct, codes = np.unique(cells, return_inverse=True)
        return Groups(distinct, codes, len(distinct), np.arange(len(distinct)))
    words = np.add(cells, 0, dtype=float) if kind == "f" else cells  # so that -0 is 0
    groups = _of_words(words if words.itemsize == 8 else words.astype(np.int64))
    return groups._replace(keys=groups.keys.astype(cells.dtype, copy=False))


def _columns(keys: Any) -> list[Any] | None:
    """If there may be several."""
    if is_pandas(keys, "DataFrame"):
        return [column for _, column in keys.items()]
    if is_frame(keys) and (hasattr(keys, "columns") or not hasattr(keys, "__array__")):
        import pyarrow

        return list(pyarrow.table(keys).columns)
    if isinstance(keys, list | tuple) and keys and isinstance(keys[0], tuple):
        return [list(column) for column in zip(*keys, strict=True)]
    if isinstance(keys, list | tuple) and keys and np.ndim(keys[0]):
        return list(keys)
    return list(keys.T) if isinstance(keys, np.ndarray) and keys.ndim == 2 else None


def find_groups(keys: Any, rows: int) -> Groups:
    columns = _columns(keys)
    if columns is None or (len(columns) == 1 and is_frame(keys)):
        return _of_column(keys if columns is None else columns[0], rows)
    if not columns:
        raise ValueError("there is no column of keys")
    groups = _of_column(columns[0], rows)
    distinct = [groups.keys]
    for column in columns[1:]:
        inner = _of_column(column, rows)
        count = max(len(inner.keys), 1)
        groups = _of_column(groups.ranks() * count + inner.ranks(), rows)
        distinct = [
            *(own[groups.keys // count] for own in distinct),
            inner.keys[groups.keys % count],
        ]
    return groups._replace(keys=tuple(distinct))
