"""Cross-validation, on folds that no order of the rows can change."""

import sys
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from ._callbacks import Callbacks, Metric, Objective
from ._calls import Floats, check_type, create, text, view
from ._context import Execution, open_context
from ._interrupt import interruptibly
from ._model import Model
from ._native import ffi, lib
from ._settings import Settings, c_settings, setting_in
from ._table import Table
from ._train import Request, open_to_train
from .callback import EarlyStopping


@dataclass(frozen=True)
class CrossValidation:
    """`history` has curves such as "valid-rmse-mean" and "valid-rmse-std", up to the best round.

    Each of `models` has all the rounds of its own fold's curves, and predicts with the best.
    """

    best_rounds: int
    scores: dict[str, float]  # the ends of the curves
    fingerprints: list[str] = field(repr=False)
    history: dict[str, Floats] = field(repr=False)
    models: list[Model] = field(repr=False)


def cv(
    table: Table,
    settings: Settings | None = None,
    folds: int | None = None,
    *,
    objective: Objective | None = None,
    metric: Metric | None = None,
    callbacks: Sequence[EarlyStopping] | None = None,
    **execution: Unpack[Execution],
) -> CrossValidation:
    """Trains a model for each of `folds`, by default 5, and measures it on that fold.

    Rows are drawn by their contents and the seed, class by class. A group stays whole, and so do
    rows with equal features. Early stopping goes by the mean of the folds' scores.
    """
    check_type("the table", table, Table)
    request, called = Request.of(settings, objective, metric, None, callbacks)
    if called:
        raise TypeError("cv takes no callback but for early stopping; its result has the curves")
    chosen = request.settings if folds is None else {**request.settings, "folds": folds}
    if folds is not None and setting_in(chosen, "folds") == 0:
        raise ValueError("folds must be at least 2")
    context = open_context(request.threads() | execution)
    bound, own = open_to_train(table, context, chosen), Callbacks(objective, metric)
    user = ffi.new_handle(own)
    done = interruptibly(
        lambda: create(
            "rt_cv",
            lib.rt_cross_validate,
            context,
            bound.handle,
            c_settings(chosen),
            own.c_struct(user),
        ),
        sys.maxsize,
        context,
    )
    history = {
        f"{text(curve.name)}-{kind}": view(values, done.best_rounds, np.float64).copy()
        for curve in done.curves[0 : done.curve_count]
        for kind, values in (("mean", curve.means), ("std", curve.deviations))
    }
    models = [copy(Model._create(lib.rt_model_snapshot, m)) for m in done.models[0 : done.folds]]
    scores = {name: float(curve[-1]) for name, curve in history.items() if len(curve)}
    return CrossValidation(
        done.best_rounds, scores, [m.fingerprint for m in models], history, models
    )
