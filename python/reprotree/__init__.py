"""Sums and gradient-boosted trees that are the same, bit for bit, however they are computed."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import callback, layers, oracle
from ._accumulators import BinnedSum, ExactSum, GridSum, Moments
from ._callbacks import Batch, Metric
from ._calls import DataWarning, text
from ._check import Replay, Verification, record, replay, verify
from ._cv import CrossValidation, cv
from ._explanation import Explainer
from ._groups import group_mean, group_std, group_sum, group_var
from ._matrices import corrcoef, cov, matmul
from ._model import Model
from ._native import lib
from ._plots import plot_history, plot_importances
from ._rebuild import Check, check
from ._rolling import rolling_mean, rolling_std, rolling_sum, rolling_var
from ._settings import Setting, settings
from ._statistics import average, nanstd, nanvar, std, var
from ._sums import Grid, cumsum, dot, exp, grid_for, log, mean, nanmean, nansum, norm, sum
from ._table import Table
from ._train import train
from .callback import early_stopping, log_evaluation, record_evaluation

if TYPE_CHECKING:
    from ._audit import Audit, audit
    from ._estimators import Classifier, Folds, Ranker, Regressor

__version__ = text(lib.rt_version())

__all__ = [
    "Audit",
    "Batch",
    "BinnedSum",
    "Check",
    "Classifier",
    "CrossValidation",
    "DataWarning",
    "ExactSum",
    "Explainer",
    "Folds",
    "Grid",
    "GridSum",
    "Metric",
    "Model",
    "Moments",
    "Ranker",
    "Regressor",
    "Replay",
    "Setting",
    "Table",
    "Verification",
    "audit",
    "average",
    "callback",
    "check",
    "corrcoef",
    "cov",
    "cumsum",
    "cv",
    "dot",
    "early_stopping",
    "exp",
    "grid_for",
    "group_mean",
    "group_std",
    "group_sum",
    "group_var",
    "layers",
    "log",
    "log_evaluation",
    "matmul",
    "mean",
    "nanmean",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "oracle",
    "plot_history",
    "plot_importances",
    "record",
    "record_evaluation",
    "replay",
    "rolling_mean",
    "rolling_std",
    "rolling_sum",
    "rolling_var",
    "settings",
    "std",
    "sum",
    "train",
    "var",
    "verify",
]

# Pickles then name the public module, and outlive any change to the private ones.
for _kind in (BinnedSum, DataWarning, ExactSum, Grid, GridSum, Metric, Model, Moments):
    _kind.__module__ = __name__

# These import scikit-learn, which takes a second.
_DEFERRED = {
    "Audit": "_audit",
    "audit": "_audit",
    "Classifier": "_estimators",
    "Folds": "_estimators",
    "Ranker": "_estimators",
    "Regressor": "_estimators",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_DEFERRED[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
