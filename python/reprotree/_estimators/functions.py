"""Objectives and metrics that are written as for XGBoost's and LightGBM's estimators."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._callbacks import Batch, Metric, Objective
from .._calls import Floats


def _required(function: Callable[..., Any]) -> int:
    parameters = inspect.signature(function).parameters.values()
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


def _call(
    function: Callable[..., Any], labels: Floats, predictions: Floats, weights: Floats
) -> Any:
    if _required(function) > 3:
        raise TypeError(
            "a function of your own gets labels, predictions and weights, but no groups"
        )
    if _required(function) == 3:
        return function(labels, predictions, weights)
    if np.all(weights == 1) or "sample_weight" not in inspect.signature(function).parameters:
        return function(labels, predictions)
    return function(labels, predictions, sample_weight=weights)


@dataclass(frozen=True)
class _Gradients:
    """The library applies the weights, and takes no hessian below 0."""

    function: Callable[..., Any]

    def __call__(self, batch: Batch) -> tuple[Floats, Floats]:
        gradients, hessians = _call(
            self.function, batch.labels, batch.margins, np.ones(len(batch.rows))
        )
        return gradients, np.maximum(hessians, 0)


def as_objective(function: Callable[..., Any]) -> Objective:
    """From a function of a Batch, or else of the labels and the margins."""
    return function if _required(function) == 1 else _Gradients(function)


class OtherDirection(Exception):
    """A metric of LightGBM's tells which way is better only when it is called."""


@dataclass
class WholeMetric:
    """A function of all labels and predictions at once. It gets the rows in an order of their own,
    so that it gives the same bits for any order of the table, however it adds."""

    function: Callable[..., Any]
    of_margins: bool
    higher_is_better: bool
    name: str
    value: float = np.nan

    def metric(self) -> Metric:
        return Metric(self._measure, self.higher_is_better, combine=lambda _: self.value)

    def _measure(self, batch: Batch) -> Floats:
        predictions = batch.margins if self.of_margins else batch.predictions
        order = np.lexsort(np.column_stack([batch.weights, batch.labels, predictions]).T)
        found = _call(self.function, batch.labels[order], predictions[order], batch.weights[order])
        if isinstance(found, list):
            raise TypeError("a metric of your own gives one result, and not a list of them")
        if isinstance(found, tuple):
            self.name, found, *direction = found
            if direction and bool(direction[0]) != self.higher_is_better:
                self.higher_is_better = bool(direction[0])
                raise OtherDirection
        self.value = float(found)
        return np.zeros(len(order))
