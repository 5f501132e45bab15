"""An estimator's problem with its columns in another order, and the parameters that follow them."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from ._columns import column_names, is_pandas, is_sparse


class CannotFollow(Exception):
    """A parameter refers to columns in a way that cannot be moved with them."""


def width(X: Any) -> int:
    """0 for what has no columns."""
    if hasattr(X, "shape"):
        return int(X.shape[1]) if len(X.shape) == 2 else 0
    return len(X[0]) if len(X) and isinstance(X[0], list | tuple | np.ndarray) else 0


def _literal(text: str) -> Any:
    """XGBoost's estimators and ours take constraints as text too, with or without outer marks."""
    for spelling in (f"[{text}]", f"{{{text}}}"):
        try:
            found = ast.literal_eval(spelling)
        except (SyntaxError, TypeError, ValueError):
            continue
        is_wrapped = isinstance(found, list) and len(found) == 1 and isinstance(found[0], Iterable)
        return found[0] if is_wrapped else found
    raise CannotFollow


class ColumnOrder:
    """A random order of X's columns, in which each has moved."""

    def __init__(self, X: Any, random: np.random.Generator) -> None:
        cycle = random.permutation(width(X)).tolist()
        self._place = dict(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
        self._order = sorted(self._place, key=self._place.__getitem__)
        self._names = {name for name in getattr(X, "columns", ()) if isinstance(name, str)}

    def table(self, X: Any) -> Any:
        if not hasattr(X, "shape"):
            return [self._each(row) for row in X]
        moved = _safe_indexing(X.tocsr() if is_sparse(X) else X, self._order, axis=1)
        has_positions = is_pandas(X, "DataFrame") and not column_names(X)
        return moved.set_axis(X.columns, axis=1) if has_positions else moved

    # ---- The ways in which a parameter refers to columns ----

    def _one(self, column: Any) -> Any:
        if isinstance(column, Integral) and -len(self._order) <= int(column) < len(self._order):
            return self._place[int(column) % len(self._order)]
        if isinstance(column, str) and column in self._names:
            return column
        raise CannotFollow

    def _each(self, values: Any) -> Any:
        if isinstance(values, str):
            values = _literal(values)
        if isinstance(values, Mapping):
            return {self._one(column): value for column, value in values.items()}
        if len(values) != len(self._order):
            raise CannotFollow
        listed = list(values)
        moved = [listed[index] for index in self._order]
        return tuple(moved) if isinstance(values, tuple) else moved

    def _some(self, columns: Any) -> Any:
        if callable(columns):
            return columns
        if isinstance(columns, str) or not isinstance(columns, Iterable):
            return self._one(columns)
        listed = list(columns)
        is_mask = listed and all(isinstance(item, bool | np.bool_) for item in listed)
        return self._each(listed) if is_mask else [self._one(column) for column in listed]

    def _sets(self, sets: Any) -> Any:
        if not isinstance(sets, str):
            return [self._some(columns) for columns in sets]
        found = _literal(sets)
        nested = all(isinstance(item, list | tuple) for item in found)
        return str(self._sets(found if nested else [found]))

    def _transformers(self, transformers: Any) -> Any:
        return [(name, how, self._some(columns)) for name, how, columns in transformers]

    def _labelled_sets(self, sets: Any) -> Any:
        if isinstance(sets, tuple):
            return self.table(sets[0]), *sets[1:]
        if not isinstance(sets, list) or not all(isinstance(s, list | tuple) for s in sets):
            raise CannotFollow  # a learner's own kind of table
        return [self._labelled_sets(tuple(labelled)) for labelled in sets]

    def _tables(self, tables: Any) -> Any:
        return tuple(map(self.table, tables)) if isinstance(tables, tuple) else self.table(tables)

    _WAYS = (
        (_each, "monotone_constraints monotonic_cst feature_name feature_types feature_weights"),
        (_some, "cat_features categorical_feature categorical_features"),
        (_sets, "interaction_constraints interaction_cst"),
        (_transformers, "transformers"),
        (_labelled_sets, "eval_set"),
        (_tables, "eval_X X_val"),
    )

    def parameters(self, estimator: Any, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those among the estimator's, or its fit's, that change."""
        ways = {name: way for way, names in self._WAYS for name in names.split()}
        direct, changed = set(_prefixes(estimator)), {}
        for key, value in given.items():
            prefix, _, name = key.rpartition("__")
            if name not in ways or _refers_to_none(value):
                continue
            try:
                if prefix in direct:
                    changed[key] = ways[name](self, value)
                elif not _is_by_name(name, value):
                    raise CannotFollow
            except CannotFollow:
                raise CannotFollow(key) from None
        return changed


def _is_by_name(parameter: str, value: Any) -> bool:
    """Whether it holds in any order of the columns."""
    if parameter == "transformers":
        listed = ([found] if isinstance(found, str) else found for *_, found in value)
        return all(callable(found) or _is_by_name("", found) for found in listed)
    if parameter in ("feature_name", "feature_types"):
        return False
    return isinstance(value, list | tuple | set | Mapping) and all(
        isinstance(item, str) or _is_by_name("", item) for item in value
    )


def _refers_to_none(value: Any) -> bool:
    if isinstance(value, str):
        return value in {"", "auto", "from_dtype", "no_interactions", "none", "pairwise"}
    return value is None or (isinstance(value, list | tuple) and not value)


def _prefixes(estimator: Any, prefix: str = "") -> Iterator[str]:
    """Of the parameters of those parts that get the columns in the order given."""
    yield prefix
    for name, step in estimator.steps if isinstance(estimator, Pipeline) else ():
        yield from _prefixes(step, f"{prefix}__{name}" if prefix else name)
        if step not in (None, "passthrough") and not isinstance(step, OneToOneFeatureMixin):
            return
