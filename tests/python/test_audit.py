"""The audit finds what is there, and the plots show it."""

import io

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import reprotree as rt
from python.tables import mixed, numbers

X, Y = numbers()


class Threaded(BaseEstimator):
    """Each thread after the first adds 1 to a quarter of its predictions."""

    def __init__(self, n_jobs=None):
        self.n_jobs = n_jobs

    def fit(self, x, y):
        self.extra_ = self.n_jobs - 1.0
        return self

    def predict(self, x):
        return self.extra_ * (np.arange(len(x)) % 4 == 0)


def changes(estimator, x, y, **options):
    found = rt.audit(estimator, x, y, threads=[], shuffles=1, **options)
    return {trial.perturbation: trial.changed for trial in found.trials}


def test_the_share_and_the_size_of_a_change():
    found = rt.audit(make_pipeline(Threaded()), X, Y, threads=[3], shuffles=1)
    assert [(t.perturbation, t.changed, t.largest_change) for t in found.trials] == [
        ("repeat", 0, 0),
        ("3 threads", 0.25, 2),
        ("row order 1", 0, 0),
        ("column order 1", 0, 0),
    ]
    assert repr(found).splitlines()[3].split() == ["3", "threads", "25%", "2"]
    assert "<td>25%</td>" in found._repr_html_()
    assert [bar.get_width() for bar in found.plot(Figure().subplots()).patches] == [0, 0, 25, 0]


def test_ours_holds_where_the_peers_sample_by_position():
    options = {"n_estimators": 5, "subsample": 0.5, "random_state": 0}
    frame = mixed()
    ours = rt.audit(rt.Classifier(**options), frame.iloc[:, :5], frame.y > 2, sample_weight=frame.w)
    assert (ours.reproducible, ours.method) == (True, "predict_proba")
    for peer in (
        xgboost.XGBRegressor(**options),
        lightgbm.LGBMRegressor(**options, subsample_freq=1, verbose=-1),
    ):
        found = changes(peer, X, Y)
        assert (found["repeat"], found["row order 1"] > 0.5) == (0, True)


def test_ours_holds_where_a_learner_samples_columns_by_position():
    options = {"n_estimators": 5, "colsample_bytree": 0.5, "random_state": 0}
    assert changes(rt.Regressor(**options), X, Y)["column order 1"] == 0
    for other in rt.Regressor(**options, column_order="given"), xgboost.XGBRegressor(**options):
        assert changes(other, X, Y)["column order 1"] > 0.5
        assert "column order 1" not in changes(other, X, Y, shuffle_columns=False)


CODED = np.column_stack([X[:, :3], np.arange(600) * 7 % 5])
NAMED = pd.DataFrame(CODED, columns=[*"abcd"])


@pytest.mark.parametrize(
    ("x", "categorical", "monotone", "interactions"),
    [
        (CODED, [3], (-1, 0, 1, 0), [[0, 1], [2, 3]]),
        (CODED.tolist(), np.array([3]), {0: -1, 2: 1}, [{0, 1}, {2, 3}]),
        (sparse.coo_array(CODED), [3], "(-1,0,1,0)", "[[0,1],[2,3]]"),
        (pd.DataFrame(CODED), [3], "0:-1,2:1", "[0,1]"),
        (NAMED, "d", {"a": -1, 2: 1}, [["a", "b"], [2, "d"]]),
        (NAMED, ["d"], '"a":-1,"c":1', '["a","b"],[2,3]'),
    ],
)
def test_parameters_follow_their_columns(x, categorical, monotone, interactions):
    estimator = rt.Regressor(
        n_estimators=9,
        early_stopping_rounds=1,
        categorical_features=categorical,
        monotone_constraints=monotone,
        interaction_constraints=interactions,
    )
    y = Y + CODED[:, 3] % 2
    assert changes(estimator, x, y, X_test=x, eval_set=[(x, y)])["column order 1"] == 0


def test_the_parameters_of_other_estimators_follow_too():
    random = np.random.default_rng(1)
    x = np.column_stack([random.normal(size=(2000, 2)), random.integers(0, 5, 2000)])
    y = x[:, 0] + 2 * x[:, 1] + x[:, 2] % 2
    peer = {"n_estimators": 3, "max_depth": 2, "monotone_constraints": (-1, 1, 0)}
    theirs = HistGradientBoostingRegressor(
        max_iter=3, max_depth=2, monotonic_cst=[-1, 1, 0], categorical_features=[False, False, True]
    )
    picking = make_column_transformer(("passthrough", [1, -1]))
    for estimator, keywords in [
        (xgboost.XGBRegressor(**peer), {}),
        (lightgbm.LGBMRegressor(**peer, verbose=-1), {"categorical_feature": [2]}),
        (theirs, {}),
        (make_pipeline(StandardScaler(), rt.Regressor(**peer)), {}),
        (make_pipeline(picking, rt.Regressor(n_estimators=3)), {}),
    ]:
        assert changes(estimator, x, y, **keywords)["column order 1"] == 0, estimator


def test_columns_that_a_parameter_cannot_follow_are_not_shuffled():
    constrained = rt.Regressor(n_estimators=1, monotone_constraints={0: 1})
    for estimator, parameter in [
        (make_pipeline(SelectKBest(lambda x, _: x.max(axis=0), k=2), constrained), "regressor__"),
        (rt.Regressor(n_estimators=1, monotone_constraints="f0:1"), ""),
    ]:
        with pytest.warns(rt.DataWarning, match=f"since {parameter}monotone_constraints could not"):
            assert "column order 1" not in changes(estimator, np.nan_to_num(X), Y)
    by_name = constrained.set_params(monotone_constraints={"a": 1})
    search = GridSearchCV(by_name, {"max_depth": [2]}, cv=2)
    assert changes(search, NAMED, Y)["column order 1"] == 0


def test_parameters_of_fit_are_shuffled_if_they_are_by_row():
    pipeline = make_pipeline(rt.Regressor(n_estimators=9, early_stopping_rounds=1))
    given = {"regressor__sample_weight": np.arange(600), "regressor__eval_set": [(X, Y)]}
    assert rt.audit(pipeline, X, Y, threads=3, **given).reproducible


def test_plots_keep_names_as_text():
    frame = mixed().rename(columns={"count": r"$\nosuch{$"})
    features = frame.drop(columns="y")
    fitted = rt.Regressor(n_estimators=4).fit(features, frame.y, eval_set=[(features, frame.y)])
    figure = Figure()
    bars, curves = figure.subplots(2)
    rt.plot_importances(fitted, top=3, ax=bars)
    rt.plot_history(fitted.model_, ax=curves)
    figure.savefig(io.BytesIO())
    assert r"$\nosuch{$" in [label.get_text() for label in bars.get_yticklabels()]
    assert [bar.get_width() for bar in bars.patches] == sorted(fitted.model_.importances())[-3:]
    assert list(curves.lines[0].get_ydata()) == list(fitted.history_["valid-rmse"])
    with pytest.raises(ValueError, match="no such curve"):
        rt.plot_history(fitted, metric="auc", ax=curves)
