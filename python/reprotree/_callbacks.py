"""Objectives and metrics written in Python."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import CData, Floats, callback, sized, view
from ._gpu import on_host
from ._native import ffi, lib


@dataclass(frozen=True)
class Batch:
    """The rows of positive weight. The library applies the weights to what you make of them.

    The promise holds if what you give for a row depends on that row alone. Use reprotree.exp and
    reprotree.log, whose bits are the same on every machine.

    An objective gets margins that go by each category's statistics on the other folds, so with a
    many-levelled feature they are not the model's predictions. A metric gets the predictions.
    """

    labels: Floats  # a value, or the index of a class; with several labels, a column for each
    margins: Floats  # with several outputs, a column for each
    rows: NDArray[np.uint32]  # where each is in its table
    set: int  # 0 for the training table, and then the validation tables
    weights: Floats
    predictions: Floats  # of those margins


Objective: TypeAlias = Callable[[Batch], tuple[ArrayLike, ArrayLike]]
"""Gives the gradients and hessians, each in the shape of the margins; or one hessian for all."""


@dataclass(frozen=True)
class Metric:
    """The exact weighted mean of a term for each row, or `combine` of the means of several."""

    terms: Callable[[Batch], ArrayLike]  # with `count` above 1, a column for each
    higher_is_better: bool = False
    count: int = 1
    combine: Callable[[Floats], float] | None = None

    @property
    def name(self) -> str:
        return "custom-score" if self.higher_is_better else "custom-loss"


@dataclass(frozen=True)
class Callbacks:
    objective: Objective | None
    metric: Metric | None

    def c_struct(self, user: CData) -> CData:
        """`user` is a handle to this object."""
        struct = sized("rt_callbacks", user=user)
        if self.objective:
            struct.gradients = lib.on_gradients
        if self.metric:
            struct.terms, struct.term_count = lib.on_terms, self.metric.count
            struct.combine = lib.on_combine if self.metric.combine else ffi.NULL
        return struct


def _batch(given: CData) -> Batch:
    """Copies, which the user may keep."""
    return Batch(
        _columns(given.labels, given.rows, given.label_count).copy(),
        _columns(given.margins, given.rows, given.outputs).copy(),
        view(given.table_rows, given.rows, np.uint32).copy(),
        given.set,
        _columns(given.weights, given.rows, 1).copy(),
        _columns(given.predictions, given.rows, given.outputs).copy(),
    )


def _columns(memory: CData, rows: int, count: int) -> Floats:
    values = view(memory, rows * count, np.float64)
    return values if count == 1 else values.reshape(rows, count)


def _fill(memory: CData, rows: int, count: int, given: ArrayLike, what: str) -> None:
    target, values = _columns(memory, rows, count), np.asarray(on_host(given))
    if values.shape != target.shape:
        raise ValueError(f"the {what} have the shape {values.shape}, and need {target.shape}")
    np.copyto(target, values)


@callback(error=False)
def on_gradients(user: CData, gradients: CData, hessians: CData, batch: CData) -> bool:
    callbacks = ffi.from_handle(user)
    if batch.rows:
        given = callbacks.objective(_batch(batch))
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise TypeError("an objective must return a pair: the gradients and the hessians")
        first, second = map(on_host, given)
        _fill(gradients, batch.rows, batch.outputs, first, "gradients")
        each = second if np.ndim(second) else np.full(np.shape(first), second)
        _fill(hessians, batch.rows, batch.outputs, each, "hessians")
    return True


@callback(error=False)
def on_terms(user: CData, terms: CData, batch: CData) -> bool:
    callbacks = ffi.from_handle(user)
    if batch.rows:
        given = callbacks.metric.terms(_batch(batch))
        _fill(terms, batch.rows, callbacks.metric.count, given, "metric's terms")
    return True


@callback(error=math.nan)
def on_combine(user: CData, means: CData) -> float:
    metric = ffi.from_handle(user).metric
    return float(metric.combine(view(means, metric.count, np.float64).copy()))
