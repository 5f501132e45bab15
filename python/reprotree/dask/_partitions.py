"""Dask collections as tables, a partition at a time."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Unpack

import dask.array
import numpy as np
from dask.base import is_dask_collection

from .. import _table
from .._columns import is_pandas, is_sparse
from .._context import Execution
from .._model import Model

Part = dict[str, Any]
"""The same rows of each of a table's collections, by their names as arguments."""


def is_array(collection: Any) -> bool:
    return isinstance(collection, dask.array.Array)


def _by_rows(collection: Any, what: str) -> Any:
    """With each partition a run of whole rows."""
    if not is_dask_collection(collection):
        raise TypeError(f"{what} must be a Dask collection, not a {type(collection).__name__}")
    if is_array(collection) and any(count > 1 for count in collection.numblocks[1:]):
        return collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    return collection


def _beside(features: Any, side: Any, what: str) -> Any:
    """In the features' partitions."""
    side = _by_rows(side, what)
    if is_array(features) and is_array(side) and not np.isnan(features.shape[0] + side.shape[0]):
        if side.shape[0] != features.shape[0]:
            raise ValueError(f"{what} has {side.shape[0]} values for {features.shape[0]} rows")
        return side.rechunk({0: features.chunks[0]})
    check_partitions(what, side.npartitions, features.npartitions)
    return side


def check_partitions(what: str, count: int, of_features: int) -> None:
    if count != of_features:
        raise ValueError(
            f"{what} has {count} partitions, and the features {of_features}; partition them alike, "
            "or give it by its name in the DataFrame"
        )


def _empty(collection: Any) -> Any:
    return (
        np.empty((0, *collection.shape[1:]), collection.dtype)
        if is_array(collection)
        else collection._meta
    )


class Table:
    """A reprotree.Table of Dask collections, which have the same rows in each partition.

    With a DataFrame, it is best to give the label and the others by their names.
    """

    def __init__(
        self,
        features: Any,
        label: Any,
        *,
        weight: Any = None,
        group: Any = None,
        base_margin: Any = None,
        categorical: _table.Keys = (),
        classes: bool = False,
        ignore: _table.Keys = (),
        **reading: Unpack[_table.Reading],
    ) -> None:
        features = _by_rows(features, "the features")
        sides = {"label": label, "weight": weight, "group": group, "base_margin": base_margin}
        self._collections = {"features": features}
        self._options: dict[str, Any] = {
            "categorical": _table.list_keys(categorical),
            "classes": classes,
            "ignore": _table.list_keys(ignore),
            **reading,
        }
        for name, side in sides.items():
            is_names = isinstance(side, list | tuple) and all(isinstance(s, str) for s in side)
            if side is None or isinstance(side, str) or is_names:
                self._options[name] = side
            else:
                self._collections[name] = _beside(features, side, f"the {name.replace('_', ' ')}")
        self._empty_part = {name: _empty(data) for name, data in self._collections.items()}
        _table.Table(**self._empty_part, **self._options)  # finds most faults before any work


def _check_aligned(part: Part) -> None:
    features = part["features"]
    for name, side in part.items():
        both_pandas = is_pandas(features, "DataFrame") and hasattr(side, "iloc")
        if side.shape[0] != features.shape[0] or (
            both_pandas and not side.index.equals(features.index)
        ):
            raise ValueError(
                f"a partition of the {name} has other rows than that of the features; partition "
                "them alike, or give it by its name in the DataFrame"
            )


def _concatenate(pieces: Sequence[Any]) -> Any:
    pieces = [piece for piece in pieces if piece.shape[0]] or pieces[:1]
    first = pieces[0]
    if len(pieces) == 1:
        return first
    if any(map(is_sparse, pieces)):
        from scipy import sparse

        return sparse.vstack([sparse.csr_array(piece) for piece in pieces])
    if isinstance(first, np.ndarray):
        is_masked = any(isinstance(piece, np.ma.MaskedArray) for piece in pieces)
        return np.ma.concatenate(pieces) if is_masked else np.concatenate(pieces)
    import pandas

    if first.ndim == 2:
        columns = {key: _concatenate([piece[key] for piece in pieces]) for key in first.columns}
        return pandas.DataFrame(columns, copy=False)
    if is_pandas(first.dtype, "CategoricalDtype") and any(p.dtype != first.dtype for p in pieces):
        values = pandas.concat([piece.astype(object) for piece in pieces], ignore_index=True)
        return values.astype("category")
    return pandas.concat(pieces, ignore_index=True)


def join_parts(parts: Sequence[Part], empty: Part) -> Part:
    """One worker's rows. Several partitions are copied into one."""
    for part in parts:
        _check_aligned(part)
    return {name: _concatenate([part[name] for part in parts] or [empty[name]]) for name in empty}


def _of_part(part: Any, function: Callable[[Any], Any], names: Sequence[Any] | None) -> Any:
    results = function(part)
    if not is_pandas(part, "DataFrame"):
        return results
    import pandas

    if results.ndim == 1:
        return pandas.Series(results, part.index, name="prediction")
    return pandas.DataFrame(results, part.index, names)


def map_rows(function: Callable[[Any], Any], features: Any, names: Sequence[Any] | None) -> Any:
    """`function` gives a value for each row of a partition, or one for each of `names`."""
    features = _by_rows(features, "the features")
    of_part = functools.partial(_of_part, function=function, names=names)
    meta = of_part(_empty(features))
    if not is_array(features):
        return features.map_partitions(of_part, meta=meta)
    chunks, dropped = (features.chunks[0], *meta.shape[1:]), 1 if meta.ndim == 1 else None
    return features.map_blocks(of_part, chunks=chunks, drop_axis=dropped, meta=meta)


def predict(
    model: Model, features: Any, *, margin: bool = False, **execution: Unpack[Execution]
) -> Any:
    """Model.predict, lazily, on each partition and by default on one thread.

    An array gives an array. A DataFrame gives a Series, or for several outputs a DataFrame.
    """
    execution.setdefault("threads", 1)
    of_part = functools.partial(model.predict, margin=margin, **execution)
    return map_rows(of_part, features, model.output_names)
