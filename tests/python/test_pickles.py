"""The pickles that each release wrote still work, with the same bits."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import reprotree as rt
from python.tables import same_bits

RELEASED = Path(__file__).parents[1] / "released"
RELEASES = sorted({"0.1.0", *(path.parent.name for path in RELEASED.glob("*/pickles"))})
pytestmark = pytest.mark.parametrize("release", RELEASES)


def load(release, name):
    """What was pickled, the facts that the release noted of it, and its features and labels."""
    path = RELEASED / release / f"pickles/{name}.pickle"
    facts = json.loads(path.with_suffix(".json").read_text())
    rows = pd.read_csv(RELEASED / release / "levels/rows.csv")
    return pickle.loads(path.read_bytes()), facts, rows.drop(columns="y"), rows.y


def test_a_model_predicts_and_resumes(release):
    model, facts, x, y = load(release, "model")
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert same_bits(copy.predict(x), facts["predictions"])
        resumed = rt.train(rt.Table(x, y), resume=copy)
        assert resumed.fingerprint == facts["finished_fingerprint"] != model.fingerprint


@pytest.mark.parametrize(
    ("name", "method"), [("classifier", "predict_proba"), ("regressor", "predict")]
)
def test_an_estimator_predicts_clones_and_refits(release, name, method):
    fitted, facts, x, y = load(release, name)
    assert same_bits(getattr(fitted, method)(x), facts["predictions"])
    assert fitted.get_params() == type(fitted)().get_params() | facts["parameters"]
    assert "n_estimators=4" in repr(fitted)
    for again in (clone(fitted), type(fitted).from_model(fitted.model_), fitted):
        assert again.fit(x, y).fingerprint_ == facts["finished_fingerprint"]


def test_an_estimator_moves_on_to_todays_defaults(release):
    fitted, _, x, y = load(release, "regressor")
    fitted.set_params(
        numerics=2, max_depth=None, reg_lambda=None, min_child_weight=None, quantile_alpha=None
    )
    new = rt.Regressor(
        objective="tweedie", n_estimators=4, max_leaves=9, subsample=0.8, colsample_bynode=0.5
    )
    assert fitted.fit(x, y).fingerprint_ == new.fit(x, y).fingerprint_
