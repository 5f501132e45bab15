"""Prediction intervals from quantiles, on real tables, beside LightGBM's and XGBoost's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import reprotree

from ..harness.exhibits import Exhibit, Table
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results
from ..learners.r_tables import LABEL, RTable

QUANTILES = np.array([0.1, 0.5, 0.9])
PACE: dict[str, Any] = {"n_estimators": 100, "learning_rate": 0.1}
TABLES = (
    RTable("ggplot2/diamonds", "held-out", "regression", "price"),
    RTable("modeldata/concrete", "held-out", "regression", "compressive_strength"),
    RTable("AER/CPS1988", "held-out", "regression", "wage"),
)


def ours(x: Any, y: Any, new: Any, threads: int) -> Any:
    fitted = reprotree.Regressor(
        objective="quantile", quantile_alpha=QUANTILES, n_jobs=threads, **PACE
    )
    return fitted.fit(x, y).predict(new)


def lightgbms(x: Any, y: Any, new: Any, threads: int) -> Any:
    """It needs a model for each quantile."""
    from lightgbm import LGBMRegressor

    each = partial(LGBMRegressor, objective="quantile", n_jobs=threads, verbose=-1, **PACE)
    return np.column_stack([each(alpha=a).fit(x, y).predict(new) for a in QUANTILES])


def xgboosts(x: Any, y: Any, new: Any, threads: int) -> Any:
    from xgboost import XGBRegressor

    settings: Any = {"objective": "reg:quantileerror", "quantile_alpha": QUANTILES, **PACE}
    return XGBRegressor(enable_categorical=True, n_jobs=threads, **settings).fit(x, y).predict(new)


LEARNERS = {"reprotree": ours, "LightGBM": lightgbms, "XGBoost": xgboosts}


def measure(table: RTable, learner: str, threads: int) -> Result:
    import pandas as pd

    split = table.load()
    rows = pd.concat([split.train, split.test]).astype(dict.fromkeys(split.levels, "category"))
    y, count = rows.pop(LABEL).to_numpy(), len(split.train)
    predicted = LEARNERS[learner](rows[:count], y[:count], rows[count:], threads)
    errors = y[count:, None] - predicted
    found = {
        "below": (errors <= 0).mean(axis=0).tolist(),
        "crossed": float((np.diff(predicted) < 0).any(axis=1).mean()),
        "loss": float(np.maximum(QUANTILES * errors, (QUANTILES - 1) * errors).mean()),
    }
    return Result({"table": table.name, "learner": learner}, observed=found)


def trials(plan: Plan) -> Iterator[Trial]:
    for table in plan.size(TABLES, TABLES[1:2]):
        for learner in LEARNERS:
            yield Trial(f"{table.name}, {learner}", partial(measure, table, learner, plan.threads))


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = []
    for name, own in results.by("table"):
        for r in own:
            low, _, high = r["below"]
            shares = (f"{share:.1%}" for share in (low, high, high - low, r["crossed"]))
            rows.append((name, r["learner"], *shares, f"{r['loss']:.4g}"))
    heads = (
        "Table",
        "Learner",
        "Below the 10%",
        "Below the 90%",
        "Between",
        "Crossed",
        "Pinball loss",
    )
    yield Table("intervals", heads, rows)


EXPERIMENT = Experiment(
    "intervals",
    "How many test rows lie between the 10% and 90% quantiles, and how often do quantiles cross?",
    trials,
    exhibits,
    "0, for the test rows",
    takes_tables=False,
)
