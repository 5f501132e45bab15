"""Tables for training and prediction."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ._calls import CData, c_text, c_texts, check, create, pointer, sized, warn
from ._columns import (
    Column,
    as_array,
    column_names,
    is_pandas,
    is_sparse,
    matrix_columns,
    vector_column,
)
from ._native import lib
from ._settings import suggestion
from ._words import Words


def _as_matrix(data: Any) -> Any:
    matrix = data if is_sparse(data) or is_pandas(data, "DataFrame") else as_array(data)
    if matrix.ndim != 2:
        raise ValueError(f"the features must be rows by columns, not of shape {matrix.shape}")
    return matrix


def find_columns(wanted: Iterable[str], names: Sequence[str] | None) -> list[int]:
    position = {name: index for index, name in enumerate(names or ())}
    try:
        return [position[name] for name in wanted]
    except KeyError as error:
        name = error.args[0]
        raise ValueError(f"there is no column {name!r}{suggestion(name, position)}") from None


def list_features(listed: Iterable[int | str] | str) -> list[int | str]:
    return [listed] if isinstance(listed, str) else list(listed)


def _categorical_positions(listed: Iterable[int | str] | str, matrix: Any) -> set[int]:
    keys = list_features(listed)
    if any(isinstance(key, bool | np.bool_) for key in keys):
        raise TypeError("list the categorical features by name or by index, not by a mask")
    indices = [operator.index(key) for key in keys if not isinstance(key, str)]
    labels = list(matrix.columns) if is_pandas(matrix, "DataFrame") else []
    for index in indices:
        if index in labels and labels.index(index) != index:
            raise ValueError(
                f"{index} is one column's label and another's position; use columns.astype(str), "
                "and give the name"
            )
        if not 0 <= index < matrix.shape[1]:
            raise ValueError(f"there is no feature {index} among {matrix.shape[1]}")
    named = (key for key in keys if isinstance(key, str))
    return {*indices, *find_columns(named, column_names(matrix))}


def _only(frame: Any, names: Iterable[str]) -> Any:
    """Unlike frame[names], this copies no cell."""
    return type(frame)({name: frame[name].array for name in names}, range(len(frame)), copy=False)


class Table:
    """Rows of features, each with a label and perhaps a weight, a group and base margins.

    `features` is an array, a DataFrame or a sparse matrix. Each of the others has a value for each
    row, or is the name of one of the DataFrame's columns, which then is no feature. Base margins
    have a column, or a name, for each output. float32 and float64 cells are not copied.

    Text and pandas' categories are categorical, and so are the features that `categorical` lists by
    name or index. With `classes`, so is a label of numbers.
    """

    def __init__(
        self,
        features: Any,
        label: Any = None,
        *,
        weight: Any = None,
        group: Any = None,
        base_margin: Any = None,
        categorical: Iterable[int | str] | str = (),
        classes: bool = False,
    ) -> None:
        matrix = _as_matrix(features)
        names = column_names(matrix)
        self.n_rows: int = matrix.shape[0]
        self._sides: list[tuple[int, Column]] = []

        sides = [(lib.RT_LABEL, "the label", label), (lib.RT_WEIGHT, "the weight", weight)]
        sides += [(lib.RT_GROUP, "the group", group)]
        sides += [(lib.RT_BASE_MARGIN, "the base margin", m) for m in _each_margin(base_margin)]
        taken = [given for _, _, given in sides if isinstance(given, str)]
        find_columns(taken, names)
        for role, what, given in sides:
            if given is not None:
                values = matrix[given] if isinstance(given, str) else given
                is_id = role == lib.RT_GROUP or (role == lib.RT_LABEL and classes)
                column = vector_column(values, what, categorical=is_id)
                if (
                    length := len(column.cells if column.entry_rows is None else values)
                ) != self.n_rows:
                    raise ValueError(f"{what} has {length} values for {self.n_rows} rows")
                self._sides.append((role, column))

        if taken and names:
            matrix = _only(matrix, (name for name in names if name not in taken))
        self.feature_names = column_names(matrix)
        self._features = list(matrix_columns(matrix, _categorical_positions(categorical, matrix)))
        self._review()

    def _words(self) -> list[Words]:
        columns = [*(column for _, column in self._sides), *self._features]
        return [column.words for column in columns if column.words]

    def _review(self) -> None:
        for words in self._words():
            words.review(warn)

    def __repr__(self) -> str:
        return f"<Table of {self.n_rows} rows and {len(self._features)} features>"


def _each_margin(given: Any) -> list[Any]:
    if given is None or isinstance(given, str) or is_pandas(given, "Series"):
        return [given]
    if is_pandas(given, "DataFrame"):
        return [series for _, series in given.items()]
    margins = as_array(given)
    if margins.size and isinstance(margins.flat[0], str):
        return list(margins.flat)
    return list(margins.T) if margins.ndim == 2 else [margins]


def as_table(
    data: Any, names: Sequence[str] | None = None, categorical: Sequence[int] = ()
) -> Table:
    """For a model with these features. A DataFrame's other columns may hold anything."""
    if isinstance(data, Table):
        return data
    matrix = _as_matrix(data)
    if is_pandas(matrix, "DataFrame") and not column_names(matrix):
        matrix = matrix.set_axis(range(matrix.shape[1]), axis=1)
    if names and (own := column_names(matrix)):
        find_columns(names, own)
        matrix = _only(matrix, names)
    return Table(matrix, categorical=[index for index in categorical if index < matrix.shape[1]])


def categorical_columns(table: Table) -> tuple[set[int], bool]:
    """The indices of such features, and whether the label is one."""
    return (
        {index for index, column in enumerate(table._features) if column.categorical},
        any(role == lib.RT_LABEL and column.categorical for role, column in table._sides),
    )


class OpenTable:
    """An rt_table, with all that it borrows. If both have `names`, features are found by those."""

    def __init__(self, table: Table, names: Sequence[str] | None = None) -> None:
        features = table._features
        if names and table.feature_names:
            features = [features[index] for index in find_columns(names, table.feature_names)]
        self.n_rows, self.features = table.n_rows, features
        self.handle = create("rt_table", lib.rt_table_create, table.n_rows)
        self._borrowed: list[object] = [table]
        for column in features:
            self._add(lib.RT_FEATURE, column)
        for role, column in table._sides:
            self._add(role, column)

    def _keep(self, memory: CData) -> CData:
        self._borrowed.append(memory)
        return memory

    def _add(self, role: int, column: Column) -> None:
        cells = column.cells
        struct = sized(
            "rt_column",
            type=lib.RT_FLOAT32 if cells.itemsize == 4 else lib.RT_FLOAT64,
            cells=pointer(cells),
            stride=cells.strides[0],
            categorical=column.categorical,
        )
        if column.name is not None:
            struct.name = self._keep(c_text(column.name))
        if column.levels is not None:
            struct.levels = self._keep(c_texts(column.levels))
            struct.level_count = len(column.levels)
        if column.entry_rows is not None:
            struct.sparse, struct.entries = True, len(cells)
            struct.entry_rows = pointer(column.entry_rows)
        check(lib.rt_table_add(self.handle, role, struct))
