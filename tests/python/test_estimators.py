"""The estimators, among scikit-learn's tools."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import reprotree as rt
from python.tables import mixed, numbers, same_bits, shops

X, Y = numbers()
THREE = np.digitize(Y, [0.3, 1])


@pytest.mark.parametrize("kind", ["Regressor", "Classifier", "Ranker"])
def test_scikit_learns_own_checks(kind):
    warnings.simplefilter("ignore", rt.DataWarning)  # some tables are too small to split
    estimator = getattr(rt, kind)()
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(r["status"] == "passed" for r in results) > (35 if kind == "Ranker" else 50)
    check_dataframe_column_names_consistency(kind, estimator)


def test_a_search_over_a_pipeline_on_two_processes():
    def search(jobs):
        pipeline = make_pipeline(StandardScaler(), rt.Classifier(n_estimators=5, subsample=0.8))
        grid = {"classifier__max_depth": [1, 4]}
        return GridSearchCV(pipeline, grid, cv=2, n_jobs=jobs, scoring="neg_log_loss").fit(X, THREE)

    alone, parallel = search(1), search(2)
    assert same_bits(alone.cv_results_["mean_test_score"], parallel.cv_results_["mean_test_score"])
    assert parallel.best_params_ == {"classifier__max_depth": 4}


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_classifier_is_the_command_lines(reprotree, dtype):
    frame = mixed()
    frame["y"] = pd.cut(frame.y, 3, labels=["low", "mid", "high"]).astype(dtype)
    frame.to_csv(reprotree.folder / "rows.csv", index=False)
    features = frame.drop(columns=["y", "w"])
    fitted = rt.Classifier(n_estimators=5, subsample=0.5, random_state=3, n_jobs=3)
    fitted.fit(features, frame.y, frame.w)
    options = "--label=y", "--weight=w", "--rounds=5", "--subsample=0.5", "--seed=3"
    assert fitted.fingerprint_ == reprotree.train("rows.csv", *options)
    loaded = rt.Classifier.load(reprotree.folder / "model.json")
    for estimator in (fitted, loaded, pickle.loads(pickle.dumps(fitted))):
        assert list(estimator.classes_) == ["high", "low", "mid"]
        assert same_bits(estimator.predict_proba(features), reprotree.predict("rows.csv"))
    assert loaded.fit(features, frame.y, frame.w).fingerprint_ == fitted.fingerprint_


@pytest.mark.parametrize(
    "names", [["9", "10"], ["9", "10", "011"], [False, True], [2**60 + 1, 2**60, -1], [7.0, 3.0]]
)
def test_classes_keep_their_own_columns(names):
    codes = np.arange(90) % len(names)
    x, y = codes[:, None], np.array(names)[codes]
    fitted = rt.Classifier(n_estimators=20).fit(x, y)
    assert same_bits(fitted.predict(x), y)
    assert same_bits(fitted.classes_[fitted.predict_proba(x).argmax(axis=1)], y)
    signs = np.sign(fitted.decision_function(x))
    assert same_bits(np.sign(fitted.shap_values(x).sum(axis=-1)), signs)


@pytest.mark.parametrize("names", [["18_24", "25_34"], ["inf", "nan"], [-1, 2**60 + 1], [3, 10]])
def test_classes_survive_the_model(names):
    x, y = np.arange(40)[:, None] % 2, names * 20
    fitted = rt.Classifier(n_estimators=2, categorical_features=[0]).fit(x, y)
    again = rt.Classifier.from_model(fitted.model_)
    assert again.predict(x).tolist() == y
    assert clone(again).fit(x, y).fingerprint_ == fitted.fingerprint_


def test_a_subclass_keeps_the_keywords_that_it_passes_on():
    class Cautious(rt.Classifier):
        def __init__(self, threshold=0.5, **others):
            super().__init__(**others)
            self.threshold = threshold

    copy = clone(Cautious(0.9, n_estimators=3))
    assert (copy.threshold, copy.n_estimators) == (0.9, 3)


def test_numerics_decides_the_defaults_that_were_not_given():
    x, y = shops().drop(columns="y"), shops().y
    for given in ({}, {"column_order": "content", "max_depth": "auto"}):
        settings = {"n_estimators": 2, "numerics": 1, **given}
        fitted = rt.Regressor(**settings).fit(x, y)
        assert fitted.model_.to_bytes() == rt.train(rt.Table(x, y), settings).to_bytes()
        assert rt.Regressor.from_model(fitted.model_).fit(x, y).fingerprint_ == fitted.fingerprint_
    assert fitted.model_.settings["column_order"] == "content"

    loaded = rt.Regressor.from_model(rt.train(rt.Table(x, y), {"rounds": 2}))
    old = rt.train(rt.Table(x, y), {"rounds": 2, "numerics": 1})
    assert loaded.set_params(numerics=1).fit(x, y).fingerprint_ == old.fingerprint


def test_a_pickle_names_no_private_module():
    saved = pickle.dumps([rt.Classifier(n_estimators=1).fit(X, THREE), rt.ExactSum()])
    assert b"reprotree." not in saved


def test_a_class_of_no_weight_is_never_predicted():
    fitted = rt.Classifier(n_estimators=3).fit(X, THREE, THREE != 1)
    assert fitted.fingerprint_ == (
        rt.Classifier(n_estimators=3).fit(X[THREE != 1], THREE[THREE != 1]).fingerprint_
    )
    assert not fitted.predict_proba(X)[:, 1].any()
    assert set(fitted.predict(X)) == {0, 2}


def test_a_regressor_never_classifies():
    assert rt.Regressor(n_estimators=1).fit(X, Y > 1).model_.settings["objective"] == "regression"


def test_early_stopping_and_importances():
    fitted = rt.Regressor(learning_rate=0.9, early_stopping_rounds=2)
    fitted.fit(X, Y, eval_set=iter([numbers(seed=2)]))
    assert fitted.best_iteration_ == fitted.history_["valid-rmse"].argmin()
    assert fitted.apply(X).shape == (len(X), fitted.best_iteration_ + 1)
    gains = fitted.model_.importances("gain")
    assert same_bits(fitted.feature_importances_, gains / rt.sum(gains))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (
            lambda: rt.Regressor(num_leaves=3, max_leaves=4).fit(X, Y),
            ValueError,
            "different values",
        ),
        (lambda: rt.Regressor(boosting_type="dart").fit(X, Y), ValueError, "only plain"),
        (lambda: rt.Regressor().fit(X, Y, evalset=[]), TypeError, "evalset"),
        (
            lambda: rt.Regressor().fit(X, Y, sample_weight_eval_set=[Y]),
            ValueError,
            "an item for each",
        ),
        (lambda: rt.Regressor(max_dept=3), TypeError, "did you mean 'max_depth'"),
        (lambda: rt.Regressor(subsample=2).fit(X, Y), ValueError, "subsample must be"),
        (lambda: rt.Regressor(objective="binary:logistic").fit(X, Y), ValueError, "no objective"),
        (lambda: rt.Classifier(objective="poisson").fit(X, THREE), ValueError, "no objective"),
        (lambda: rt.Classifier().fit(X, Y), ValueError, "continuous"),
        (lambda: rt.Classifier().fit(X[:3], ["1", "1.0", "2"]), ValueError, "are read as one"),
        (lambda: rt.Classifier().fit(X[:3], ["a", None, "b"]), ValueError, "label is missing"),
        (lambda: rt.Regressor().fit(X, Y, eval_set=[X, Y]), TypeError, "must be a list"),
    ],
)
def test_errors(call, kind, cause):
    warnings.simplefilter("ignore", rt.DataWarning)
    with pytest.raises(kind, match=cause):
        call()
