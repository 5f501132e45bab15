"""Tables for training and prediction."""

import functools
import operator
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np

from ._arrow import list_paths, open_parquet
from ._calls import CData, c_text, check, check_keywords, choose, create, keeping, sized, text
from ._columns import (
    Column,
    as_array,
    column_names,
    gpu_table,
    is_frame,
    is_pandas,
    matrix_columns,
    vector_column,
    whole_table,
    with_columns,
)
from ._context import Execution, open_context
from ._gpu import GpuArray, fetch, is_held, on_gpu
from ._native import ffi, lib

Keys: TypeAlias = Iterable[int | str] | str

_LISTS = "label", "weight", "group", "base_margin", "ignore", "categorical", "missing"


class Reading(TypedDict, total=False):
    """As on the command line. docs/data.md has the rules."""

    missing: str | float | Iterable[str | float] | None  # in place of NA, null and the like
    decimal: str | None  # "." or ",", where the cells leave it open
    date_order: str | None  # "dmy", "mdy" or "ymd", likewise
    as_is: bool  # read a likely mistake as it is written, and only warn
    header: bool | str | None  # this and the rest are for files of text
    delimiter: str | None
    encoding: str | None


class BoundTable(NamedTuple):
    handle: CData  # an rt_table, or an rt_array that the library is to bind
    n_rows: int
    context: CData
    source: object  # which it borrows from


def _c_option(key: str, value: Any) -> Any:
    if key == "header":
        answer = ("no", "yes")[value] if isinstance(value, bool) else value
        return choose(key, answer, "rt_header", "RT_HEADER_")
    if key == "delimiter" and len(value.encode()) != 1:
        raise ValueError(f"delimiter must be one ASCII character, not {value!r}")
    if key in _LISTS and not isinstance(value, str):
        items = list(map(str, value if isinstance(value, Iterable) else [value]))
        if key == "missing" and any("," in item for item in items):
            raise ValueError("a text in `missing` cannot have a comma; replace it in the data")
        value = ",".join(items)
    if isinstance(value, str):
        return value.encode() if key == "delimiter" else c_text(value)
    return value


def c_reading(options: Mapping[str, Any]) -> CData:
    """An rt_read_options, which keeps alive all that it borrows."""
    members = {key: _c_option(key, value) for key, value in options.items() if value is not None}
    return keeping(sized("rt_read_options", **members), members)


def bind(source: CData | Sequence[str], context: CData, options: Mapping[str, Any]) -> BoundTable:
    """From an rt_table, which the caller keeps alive, or from paths."""
    given = c_reading(options)
    if isinstance(source, list):
        paths = [c_text(os.fsencode(path)) for path in source]
        handle = create("rt_table", lib.rt_table_read, context, paths, len(paths), given)
    else:
        handle = create("rt_table", lib.rt_table_bind, context, source, given)
    return BoundTable(handle, lib.rt_table_rows(handle), context, source)


def c_table(
    rows: int, features: Iterable[Column], sides: Iterable[tuple[int, Column]] = ()
) -> CData:
    """An rt_table, which keeps alive all that it borrows."""
    table = create("rt_table", lib.rt_table_create, rows)
    return with_columns(table, [*((lib.RT_FEATURE, column) for column in features), *sides])


def list_keys(listed: Keys) -> list[int | str]:
    return [listed] if isinstance(listed, str) else list(listed)


def find_columns(keys: Keys, names: Sequence[str | None]) -> list[int]:
    """By their names or their indices."""
    listed, position = list_keys(keys), ffi.new("size_t *")
    if any(isinstance(key, bool | np.bool_) for key in listed):
        raise TypeError("list the columns by name or by index, not by a mask")
    needed = names if any(isinstance(key, str) for key in listed) else ()
    table = c_table(0, (Column({}, 0, None, name) for name in needed))

    def find(key: int | str) -> int:
        if isinstance(key, str):
            check(lib.rt_table_find(position, table, c_text(key)))
            return int(position[0])
        if not 0 <= operator.index(key) < len(names):
            raise ValueError(f"there is no feature {key} among {len(names)}")
        return operator.index(key)

    return list(map(find, listed))


def _each_column(given: Any) -> list[Any]:
    if given is None or isinstance(given, str) or is_pandas(given, "Series"):
        return [given]
    if is_frame(given):
        return list(matrix_columns(given)[0])
    margins = as_array(given)
    if margins.size and isinstance(margins.flat[0], str):
        return list(margins.flat)
    return list(margins.T) if margins.ndim == 2 else [margins]


def _each_label(given: Any, names: Sequence[str | None], rows: int) -> list[Any]:
    """A list of text is the names of columns, unless it is as long as the table."""
    if isinstance(given, list | tuple):
        are_names = any(names) and len(given) != rows and all(isinstance(g, str) for g in given)
        if are_names and given and given[0] in names:
            return list(given)
        given = as_array(given)
    shape: Sequence[int] = getattr(given, "shape", ())
    return _each_column(given) if len(shape) == 2 and shape[1] > 1 else [given]


def _check_labels(frame: Any, keys: Keys) -> None:
    """pandas may label columns by numbers, which an index could then be meant as."""
    labels = list(frame.columns) if is_pandas(frame, "DataFrame") else []
    for key in list_keys(keys):
        if not isinstance(key, str | bool) and key in labels and labels.index(key) != key:
            raise ValueError(
                f"{key} is one column's label and another's position; use columns.astype(str), "
                "and give the name"
            )


class Table:
    """Rows of features, each with a label and perhaps a weight, a group and base margins.

    `features` is an array, a sparse matrix, a frame of pandas, Polars, PyArrow or DuckDB, or a path
    or a list of paths. Each of the others has a value for each row, or is the name of one of the
    columns, which then is no feature. A regression may have several labels, and base margins
    have a column, or a name, for each output. For a file other than Parquet, all are names or
    indices, as on the command line. float32 and float64 cells are not copied.

    Categories and text are categorical, unless the text spells numbers, booleans or times. So are
    the features that `categorical` lists by name or index, and with `classes` the label. `ignore`
    lists columns to leave out, and the other keywords are those of `Reading`.
    """

    def __init__(
        self,
        features: Any,
        label: Any = None,
        *,
        weight: Any = None,
        group: Any = None,
        base_margin: Any = None,
        categorical: Keys = (),
        classes: bool = False,
        ignore: Keys = (),
        **reading: Unpack[Reading],
    ) -> None:
        check_keywords(reading, Reading, "option for reading")
        roles = {"label": label, "weight": weight, "group": group, "base_margin": base_margin}
        roles |= {"categorical": list_keys(categorical), "ignore": list_keys(ignore)}
        self._arguments: dict[str, Any] = {
            "features": features,
            "classes": classes,
            **roles,
            **reading,
        }
        self._options: dict[str, Any] = dict(reading)
        self._source = list_paths(features)
        self._gpu_rows: GpuArray | None = None  # if the source has its features there
        parquet = open_parquet(self._source)
        if parquet is None and self._source:
            self._name_in_files(roles, classes)
        else:
            self._take_columns(features if parquet is None else parquet, roles, classes)

    def _name_in_files(self, roles: dict[str, Any], classes: bool) -> None:
        for role, given in roles.items():
            is_list = role not in ("weight", "group") and isinstance(given, list | tuple)
            if not (given is None or is_list or isinstance(given, int | str)):
                raise TypeError(f"with a file, `{role}` must name its column")
        roles["categorical"] = [*roles["categorical"], *([roles["label"]] if classes else [])]
        self._options |= {role: given for role, given in roles.items() if given not in (None, [])}

    def _take_columns(self, data: Any, roles: dict[str, Any], classes: bool) -> None:
        _check_labels(data, [*roles["categorical"], *roles["ignore"]])
        if is_pandas(data, "DataFrame") and roles["ignore"]:  # they may not be convertible
            data, labels = data.copy(deep=False), column_names(data)
            for index in find_columns(roles["ignore"], labels or [None] * data.shape[1]):
                data.isetitem(index, 0.0)
        wanted = [(lib.RT_WEIGHT, "the weight", roles["weight"])]
        wanted += [(lib.RT_GROUP, "the group", roles["group"])]
        wanted += [
            (lib.RT_BASE_MARGIN, "the base margin", m) for m in _each_column(roles["base_margin"])
        ]
        named = [roles["label"], *(given for *_, given in wanted)]
        picks = roles["categorical"] or roles["ignore"] or any(isinstance(g, str) for g in named)
        whole = None if picks or is_frame(data) else self._take_whole(data)
        columns, rows = ([], lib.rt_table_rows(whole)) if whole else matrix_columns(data)
        names = [column.name for column in columns]
        if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
            raise ValueError(f"several columns are called {repeated[0]!r}; rename them")
        label, categorical = roles["label"], roles["categorical"]
        if isinstance(label, str) and label in categorical:
            classes, categorical = True, [key for key in categorical if key != label]

        first, *later = _each_label(label, names, rows)
        wanted = [(lib.RT_LABEL, "the label", first), *wanted]
        wanted += [(lib.RT_LATER_LABEL, "a label", given) for given in later]

        sides, taken = [], set(find_columns(roles["ignore"], names))
        for role, what, given in wanted:
            if isinstance(given, str):
                taken.add(position := find_columns(given, names)[0])
                given = columns[position]
            if given is not None:
                column = given if isinstance(given, Column) else vector_column(given, what)
                if column.rows != rows:
                    raise ValueError(f"{what} has {column.rows} values for {rows} rows")
                is_id = role == lib.RT_GROUP or (role == lib.RT_LABEL and classes)
                sides.append((role, column.declared() if is_id else column))

        features = [column for position, column in enumerate(columns) if position not in taken]
        for index in find_columns(categorical, [column.name for column in features]):
            features[index] = features[index].declared()
        self._sides = sides
        self._source = with_columns(whole, sides) if whole else c_table(rows, features, sides)

    def _take_whole(self, data: Any) -> CData | None:
        if (rows := on_gpu(data)) and (table := gpu_table(rows)):
            self._gpu_rows = rows
            return table
        return whole_table(data)

    def _placed(self, training: CData | None = None) -> Any:
        """The source, on the host unless it is on the GPU that is to train on it."""
        if not self._gpu_rows or (training and is_held(self._gpu_rows, training)):
            return self._source
        return with_columns(whole_table(fetch(self._gpu_rows)), self._sides)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Table, **self._arguments), ()

    @functools.cached_property
    def _shape(self) -> tuple[int, list[str | None]]:
        """Files are read for it."""
        table = self._source
        if isinstance(table, list):
            only = {"features_only": "label" not in self._options or None}
            table = bind(table, open_context({}), self._options | only).handle
        features = [lib.rt_table_feature(table, f) for f in range(lib.rt_table_features(table))]
        return lib.rt_table_rows(table), [text(f.name) if f.name else None for f in features]

    @property
    def n_rows(self) -> int:
        return self._shape[0]

    @property
    def feature_names(self) -> list[str] | None:
        return [name for name in self._shape[1] if name is not None] or None

    def __repr__(self) -> str:
        if isinstance(self._source, list):
            return f"<Table of {', '.join(self._source)}>"
        return f"<Table of {self.n_rows} rows and {len(self._shape[1])} features>"


def open_table(
    data: Any, context: CData, execution: Execution, *, to_train: bool = False, **options: Any
) -> BoundTable:
    """A Table or just its features, bound with more options, such as a model's `schema`."""
    if not isinstance(data, Table) and list_paths(data):
        data = Table(data)
    if isinstance(data, Table):
        return bind(data._placed(context if to_train else None), context, data._options | options)
    if table := whole_table(data, options.get("schema", ffi.NULL), execution):
        return bind(table, context, options)
    columns, rows = matrix_columns(data, options.get("schema", ffi.NULL), execution)
    return bind(c_table(rows, columns), context, options)
