"""Each learner's test loss at its defaults, with its own handling of categories."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ..harness.product import Program
from .r_tables import LABEL, Split

PEERS = ("XGBoost", "LightGBM", "CatBoost")
PACE = {"n_estimators": 100, "learning_rate": 0.1}  # reprotree's defaults


def our_fit(data: Split, *options: str) -> dict[str, Any]:
    """Its fingerprint and its loss."""
    with tempfile.TemporaryDirectory() as name:
        program = Program(folder=Path(name))
        data.train.to_csv(program.folder / "train.csv", index=False)
        data.test.to_csv(program.folder / "test.csv", index=False)
        task = ("--label", LABEL, "--objective", data.objective)
        trained = program.train("train.csv", *task, "--threads", 1, *options)
        tested = program.run("eval", "model.json", "test.csv", "--threads", 1, "--json", "--quiet")
    (loss,) = json.loads(tested).values()
    return {"fingerprint": trained["fingerprint"], "loss": loss}


def _estimator(peer: str, data: Split) -> Any:
    import catboost
    import lightgbm
    import xgboost

    kind = "Regressor" if data.objective == "regression" else "Classifier"
    if peer == "XGBoost":
        return getattr(xgboost, f"XGB{kind}")(**PACE, n_jobs=1, enable_categorical=True)
    if peer == "LightGBM":
        return getattr(lightgbm, f"LGBM{kind}")(**PACE, n_jobs=1, verbose=-1)
    return getattr(catboost, f"CatBoost{kind}")(
        **PACE, thread_count=1, cat_features=[*data.levels], verbose=0, allow_writing_files=False
    )


def _features(peer: str, data: Split, rows: Any) -> Any:
    """CatBoost takes text, with none missing. To the others, an unseen level is a missing one."""
    import pandas as pd

    x = rows.drop(columns=LABEL)
    for name in data.levels:
        if peer == "CatBoost":
            x[name] = x[name].fillna("NA")
        else:
            seen = pd.Index(sorted(data.train[name].dropna().unique()))
            x[name] = pd.Categorical.from_codes(seen.get_indexer(x[name]), seen)
    return x


def peer_loss(peer: str, data: Split) -> float:
    from sklearn.metrics import log_loss

    model = _estimator(peer, data).fit(_features(peer, data, data.train), data.train[LABEL])
    x, y = _features(peer, data, data.test), data.test[LABEL]
    if data.objective == "regression":
        return float(np.sqrt(np.mean((model.predict(x) - y) ** 2)))
    return float(log_loss(y, model.predict_proba(x), labels=model.classes_))
