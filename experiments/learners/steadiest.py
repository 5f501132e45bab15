"""Each learner in its most deterministic configuration.

A fit goes in stages, each of which resumes from the model that the last one saved. It returns the
margins of the test rows.
"""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from ..harness.datasets import Floats, Rows
from .contenders import catboost_pool
from .tasks import Task

SEED = 0


@dataclass(frozen=True)
class Fit:
    task: Task
    rows: Rows
    test: Floats
    threads: int
    stages: Sequence[int]  # the rounds of each


def _reprotree(fit: Fit) -> Floats:
    import reprotree

    coded, model, done = list(fit.task.categorical), None, 0
    table = reprotree.Table(fit.rows.x, fit.rows.y, weight=fit.rows.weights, categorical=coded)
    for rounds in fit.stages:
        done += rounds
        settings = fit.task.for_reprotree() | {"rounds": done, "seed": SEED}
        trained = reprotree.train(table, settings, resume=model, threads=fit.threads)
        model = reprotree.Model.from_bytes(trained.to_bytes())
    return trained.predict(fit.test, margin=True)


def _matrix(library: Any, fit: Fit, x: Floats, **sides: object) -> Any:
    types = fit.task.feature_types(x.shape[1])
    return library.DMatrix(x, feature_types=types, enable_categorical=True, **sides)


def _xgboost(tree_method: str, fit: Fit) -> Floats:
    """Its `train` would count a resumed model's rounds from 0 again, and so repeat their draws."""
    import xgboost

    steady = {"tree_method": tree_method, "seed_per_iteration": True}
    settings = {**fit.task.for_xgboost(fit.threads), "seed": SEED, **steady}
    model: Any = None
    done = 0
    for rounds in fit.stages:
        data = _matrix(xgboost, fit, fit.rows.x, label=fit.rows.y, weight=fit.rows.weights)
        model = model or xgboost.Booster(settings, [data])
        for round_ in range(done, done := done + rounds):
            model.update(data, round_)
        model = pickle.loads(pickle.dumps(model))  # which keeps more than its model file does
    return np.asarray(model.predict(_matrix(xgboost, fit, fit.test), output_margin=True))


def _hessboost(fit: Fit) -> Floats:
    library = import_module("hessboost")
    model: Any = None
    settings = {**fit.task.for_xgboost(fit.threads), "seed": SEED}
    for rounds in fit.stages:
        data = _matrix(library, fit, fit.rows.x, label=fit.rows.y, weight=fit.rows.weights)
        model = pickle.loads(pickle.dumps(library.train(settings, data, rounds, xgb_model=model)))
    return np.asarray(model.predict(_matrix(library, fit, fit.test), output_margin=True))


def _lightgbm(fit: Fit) -> Floats:
    import lightgbm

    steady = {"deterministic": True, "force_row_wise": True}
    every_row = {"bin_construct_sample_cnt": len(fit.rows)}
    settings = {**fit.task.for_lightgbm(fit.threads), "seed": SEED, **steady, **every_row}
    model = None
    for rounds in fit.stages:
        data = lightgbm.Dataset(
            fit.rows.x,
            fit.rows.y,
            weight=fit.rows.weights,
            categorical_feature=list(fit.task.categorical),
            params=settings,
        )
        trained = lightgbm.train(settings, data, rounds, init_model=model)
        model = lightgbm.Booster(model_str=trained.model_to_string())
    return np.asarray(trained.predict(fit.test, raw_score=True, num_threads=fit.threads))


def _catboost(fit: Fit) -> Floats:
    import catboost

    steady = {"boosting_type": "Plain", "has_time": True, "random_strength": 0}
    every_row = {"dev_max_subset_size_for_build_borders": len(fit.rows)}
    resumable = {} if fit.task.objective == "multiclass" else {"boost_from_average": False}
    settings = {**fit.task.for_catboost(fit.threads), **steady, **every_row, **resumable}
    model = None
    for rounds in fit.stages:
        trained = catboost.CatBoost({**settings, "random_seed": SEED, "iterations": rounds})
        rows = catboost_pool(fit.task, fit.rows.x, label=fit.rows.y, weight=fit.rows.weights)
        trained.fit(rows, init_model=model)
        model = pickle.loads(pickle.dumps(trained))
    return np.asarray(trained.predict(catboost_pool(fit.task, fit.test), "RawFormulaVal"))


def _scikit_learn(fit: Fit) -> Floats:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    regression = fit.task.objective == "regression"
    kind = HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier
    model, done = kind(**fit.task.for_scikit_learn(), random_state=SEED, warm_start=True), 0
    for rounds in fit.stages:
        done += rounds
        model.set_params(max_iter=done).fit(fit.rows.x, fit.rows.y, fit.rows.weights)
        model = pickle.loads(pickle.dumps(model))
    return np.asarray(model.predict(fit.test) if regression else model.decision_function(fit.test))


# Run each with OMP_NUM_THREADS set to the fit's threads, which is how scikit-learn takes them.
LEARNERS: dict[str, Callable[[Fit], Floats]] = {
    "reprotree": _reprotree,
    "XGBoost hist": partial(_xgboost, "hist"),
    "XGBoost exact": partial(_xgboost, "exact"),
    "LightGBM": _lightgbm,
    "CatBoost": _catboost,
    "hessboost": _hessboost,
    "scikit-learn": _scikit_learn,
}
