"""Holding rows out, and several outputs: all are functions of the table alone."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import mean_pinball_loss
from sklearn.model_selection import GridSearchCV

import reprotree as rt
from python.tables import mixed, numbers, same_bits, shops
from scale import FULL

X, Y = numbers()
THREE = np.digitize(Y, [-0.6, 1])
ORDER = np.random.default_rng(0).permutation(len(Y))


def folds_of(*data, **options):
    folds = np.full(len(data[1]), -1)
    for fold, (train, test) in enumerate(rt.Folds(**options).split(*data)):
        assert sorted([*train, *test]) == list(range(len(folds)))
        folds[test] = fold
    return folds


def test_folds_follow_the_rows_in_any_order_and_container():
    frame = shops()
    y, order = frame.pop("y"), np.random.default_rng(0).permutation(len(frame))
    expected = folds_of(frame, y)
    assert np.ptp(np.bincount(expected)) <= 2
    assert same_bits(folds_of(pl.from_pandas(frame.iloc[order, ::-1]), y[order]), expected[order])
    assert np.mean(folds_of(frame, y, random_state=1) == expected) < 0.3


def test_classes_are_spread_and_copies_and_groups_stay_whole():
    folds = folds_of(X, THREE)
    assert np.ptp(pd.crosstab(folds, THREE), axis=0).max() <= 3
    assert same_bits(folds[:20], folds[-20:])
    groups = np.arange(len(Y)) % 37
    assert pd.Series(folds_of(X, THREE, groups)).groupby(groups).nunique().max() == 1
    with pytest.raises(ValueError, match="too few groups"):
        folds_of(X, Y, groups % 4)
    with pytest.warns(rt.DataWarning, match="uneven"):
        folds_of(X, Y, np.minimum(groups, 20))


def test_a_search_gives_the_same_bits_even_for_a_learner_that_depends_on_order():
    learner = GradientBoostingRegressor(n_estimators=3, subsample=0.5, random_state=0)
    search = GridSearchCV(learner, {"max_depth": [1, 3]}, cv=rt.Folds(3), refit=False)
    scores = [
        search.fit(np.nan_to_num(X[rows]), Y[rows]).cv_results_["mean_test_score"]
        for rows in (ORDER, slice(None))
    ]
    assert same_bits(*scores)


def test_cv_is_training_on_the_splitters_folds():
    settings = {"rounds": 5, "subsample": 0.8, "metric": "merror,mlogloss"}
    found = rt.cv(rt.Table(X[ORDER, ::-1], THREE[ORDER], classes=True), settings, 3)
    models = [
        rt.train(
            rt.Table(X[train], THREE[train], classes=True),
            settings,
            valid=rt.Table(X[test], THREE[test]),
        )
        for train, test in rt.Folds(3).split(X, THREE)
    ]
    assert found.fingerprints == [model.fingerprint for model in models]
    curves = [model.history["valid-mlogloss"] for model in models]
    assert same_bits(found.history["valid-mlogloss-mean"], rt.mean(curves, 0))
    assert same_bits(found.history["valid-mlogloss-std"], rt.std(curves, 0))


def test_cv_stops_by_the_mean():
    table, settings = rt.Table(X, Y), {"rounds": 40, "learning_rate": 0.9}
    means = rt.cv(table, settings).history["valid-rmse-mean"]
    stopped = rt.cv(table, settings, callbacks=[rt.early_stopping(4)])
    best = stopped.best_rounds
    assert best == means[: best + 4].argmin() + 1 < 36
    assert (stopped.models[0].rounds, stopped.scores["valid-rmse-mean"]) == (
        best + 4,
        means[best - 1],
    )
    alone = rt.train(table, settings | {"rounds": best, "folds": 5, "fold": 2})
    assert alone.fingerprint == stopped.fingerprints[1]


def test_a_validation_fraction_is_never_learned_from():
    frame, seen = shops().assign(w=np.arange(900) % 5), {}

    def squares(batch):
        seen[batch.set] = batch.rows
        return batch.margins - batch.labels, 1

    own = {"objective": squares, "metric": rt.Metric(lambda batch: squares(batch)[0] ** 2)}
    stopping = {"learning_rate": 0.5, "early_stopping_rounds": 3}
    model = rt.train(
        rt.Table(frame, "y", weight="w"), stopping | {"validation_fraction": 0.25}, **own
    )
    assert sorted([*seen[0], *seen[1]]) == list(np.flatnonzero(frame.w))
    assert abs(len(seen[1]) - 180) <= 1
    train, valid = (rt.Table(frame.iloc[seen[s]], "y", weight="w") for s in (0, 1))
    assert model.stopped_by == "patience"
    assert model.fingerprint == rt.train(train, stopping, valid=valid, **own).fingerprint
    with pytest.raises(ValueError, match="give no other"):
        rt.train(train, {"validation_fraction": 0.1}, valid=valid)


def test_quantiles_are_those_of_separate_models_put_in_order():
    alphas, settings = [0.45, 0.5, 0.55], {"objective": "quantile", "rounds": 20}
    table = rt.Table(X, Y)
    model = rt.train(table, settings | {"quantile_alpha": alphas}, valid=table)
    apart = np.column_stack([rt.train(table, settings | {"alpha": a}).predict(X) for a in alphas])
    assert (np.diff(apart) < 0).any()
    assert same_bits(model.predict(X, margin=True), apart)
    assert same_bits(rt.Model.from_bytes(model.to_bytes()).predict(X), np.sort(apart))
    assert same_bits(model.predict(X[:1]), np.sort(apart)[:1])
    losses = [
        mean_pinball_loss(Y, p, alpha=a) for p, a in zip(np.sort(apart).T, alphas, strict=True)
    ]
    assert model.history["valid-quantile"][-1] == pytest.approx(np.mean(losses), 1e-14)
    assert model.output_names == ["0.45", "0.5", "0.55"]


@pytest.mark.parametrize("objective", ["regression", "tweedie", "absolute-error"])
def test_several_labels_are_each_fitted_as_if_alone(objective, tmp_path):
    frame = mixed().assign(y=lambda f: f.y.abs(), z=lambda f: np.exp(f.b.fillna(0)) + 1)
    settings = {
        "objective": objective,
        "rounds": 4,
        "column_order": "given",
        "lambda": 1,
        "min_child_weight": 1,
    }
    model = rt.train(rt.Table(frame, ["y", "z"], weight="w"), settings)
    for k, (own, other) in enumerate(["yz", "zy"]):
        alone = rt.train(rt.Table(frame, own, weight="w", ignore=other), settings)
        assert same_bits(model.predict(frame)[:, k], alone.predict(frame))
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for table in (
        rt.Table(tmp_path / "rows.csv", ["y", "z"], weight="w"),
        rt.Table(frame.drop(columns=["y", "z"]), frame[["y", "z"]].to_numpy(), weight="w"),
    ):
        assert rt.train(table, settings).fingerprint == model.fingerprint
    with pytest.raises(ValueError, match="in the model's order"):
        model.evaluate(rt.Table(frame, ["z", "y"]))
    loaded = rt.Model.from_bytes(model.to_bytes())
    assert loaded.output_names == ["y", "z"]
    errors = np.abs(model.predict(frame) - frame[["y", "z"]]).mean(axis=1)
    found = loaded.evaluate(rt.Table(tmp_path / "rows.csv"), "mae")["mae"]
    assert found == pytest.approx(np.average(errors, weights=frame.w), 1e-14)


@pytest.mark.parametrize(
    ("labels", "settings", "cause"),
    [
        (np.c_[Y > 0, Y > 1], {"objective": "binary"}, "takes one label"),
        (np.c_[Y, Y], {"objective": "quantile", "quantile_alpha": [0.1, 0.9]}, "one label"),
        (np.c_[Y, np.where(Y > 2, np.nan, Y)], {}, "label 1: the label is missing"),
        (np.c_[Y * Y, Y], {"objective": "poisson"}, "label 1: the label is -"),
    ],
)
def test_several_labels_that_are_refused(labels, settings, cause):
    with pytest.raises(ValueError, match=cause):
        rt.train(rt.Table(X, labels), settings)


STOPPING = {"validation_fraction": 0.3, "early_stopping_rounds": 1, "learning_rate": 0.9}


@pytest.mark.parametrize(
    ("label", "settings"),
    [
        (
            lambda y: y > 1,
            STOPPING | {"metric": "aucpr", "positive_class": False, "is_unbalance": True},
        ),
        (
            lambda y: np.digitize(y, [0, 1]),
            {"objective": "multiclass", "class_weight": "balanced", "folds": 3, "fold": 2},
        ),
        (
            lambda y: y,
            {
                "objective": "quantile",
                "quantile_alpha": [0.1, 0.9],
                "subsample": 0.7,
                "bagging_freq": 2,
            },
        ),
        (lambda y: np.c_[y * y, np.exp(y)], STOPPING | {"subsample": 0.7, "metric": "mape,rmsle"}),
        (lambda y: (y > 1) * 1, STOPPING | {"objective": "ranking", "metric": "map", "eval_at": 3}),
    ],
)
def test_verify_finds_one_fingerprint(label, settings):
    frame = shops(900 if FULL else 300)
    y = label(frame.pop("y").to_numpy())
    groups = np.arange(len(y)) % 30 if "eval_at" in settings else None
    found = rt.verify(rt.Table(frame, y, group=groups), {"rounds": 4, "max_depth": 3} | settings)
    assert found, str(found)
