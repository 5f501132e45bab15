"""Sums and gradient-boosted trees that are the same, bit for bit, however they are computed."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import layers, oracle
from ._accumulators import BinnedSum, ExactSum, GridSum
from ._callbacks import Batch, Metric
from ._calls import DataWarning, text
from ._check import Replay, Verification, record, replay, verify
from ._model import Model
from ._native import lib
from ._plots import plot_history, plot_importances
from ._settings import Setting, settings
from ._sums import Grid, cumsum, dot, exp, grid_for, group_sum, log, mean, norm, sum
from ._table import Table
from ._train import train

if TYPE_CHECKING:
    from ._audit import Audit, audit
    from ._estimators import Classifier, Regressor

__version__ = text(lib.rt_version())

__all__ = [
    "Audit",
    "Batch",
    "BinnedSum",
    "Classifier",
    "DataWarning",
    "ExactSum",
    "Grid",
    "GridSum",
    "Metric",
    "Model",
    "Regressor",
    "Replay",
    "Setting",
    "Table",
    "Verification",
    "audit",
    "cumsum",
    "dot",
    "exp",
    "grid_for",
    "group_sum",
    "layers",
    "log",
    "mean",
    "norm",
    "oracle",
    "plot_history",
    "plot_importances",
    "record",
    "replay",
    "settings",
    "sum",
    "train",
    "verify",
]

# Pickles then name the public module, and outlive any change to the private ones.
for _kind in (BinnedSum, DataWarning, ExactSum, Grid, GridSum, Metric, Model):
    _kind.__module__ = __name__

# These import scikit-learn, which takes a second.
_DEFERRED = {
    "Audit": "_audit",
    "audit": "_audit",
    "Classifier": "_estimators",
    "Regressor": "_estimators",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_DEFERRED[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
