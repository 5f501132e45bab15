"""Columns of many levels, and which of those a model names."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
import xgboost

import reprotree as rt
from python.tables import same_bits, shops
from scale import FULL

FRAME = shops()
X, Y = FRAME.drop(columns="y"), FRAME.y
TABLE = rt.Table(X, Y)
TEXT = ["shop", "item", "id"]
SMALL = {"rounds": 3, "max_depth": 2, "level_folds": 1}  # so that few levels are needed


def named_in(saved):
    return set(re.findall(r"(?:shop|item|id)<[\d.]+>", saved.decode("latin-1")))


def needed_by(model):
    """The levels that reach other leaves than a missing value does, in some row."""
    found, rows = set(), X[:300]
    for name in TEXT:
        missing = model.leaves(rows.assign(**{name: None}))
        levels = X[name].value_counts().index[:120]
        tried = pd.concat([rows] * len(levels)).assign(**{name: levels.repeat(len(rows))})
        leaves = model.leaves(tried).reshape(len(levels), *missing.shape)
        found |= set(levels[(leaves != missing).any(axis=(1, 2))])
    return found


def test_a_model_names_just_the_levels_that_it_needs(tmp_path):
    kept = []
    finished = rt.train(TABLE, SMALL, callbacks=[kept.append])
    for model in (kept[0], finished):
        model.save(tmp_path / "model.json")
        needed = needed_by(model)
        assert 0 < len(needed) < X.shop.nunique() + X["item"].duplicated().sum()
        assert {level for name in TEXT for level in model.levels(name)} == needed
        assert named_in((tmp_path / "model.json").read_bytes()) == needed
        assert named_in(pickle.dumps(model)) == needed
    assert needed_by(kept[0]) < needed


@pytest.mark.parametrize("dtype", ["str", "category"])
@pytest.mark.parametrize("keep", ["used", "all"])
@pytest.mark.parametrize("kind", ["Regressor", "Classifier"])
def test_no_pickle_names_a_level_of_one_row(kind, keep, dtype):
    x, held_out = X.astype(dict.fromkeys(TEXT, dtype)), shops(seed=2)
    fitted = getattr(rt, kind)(n_estimators=20, keep_levels=keep)
    fitted.fit(x, Y > 0, eval_set=[(held_out.drop(columns="y"), held_out.y > 0)])
    fitted.predict(x)
    counts = pd.concat([X[name].value_counts() for name in TEXT])
    named = named_in(pickle.dumps(fitted))
    assert named == {level for name in TEXT for level in fitted.model_.levels(name)}
    assert counts[sorted(named)].min() == 2


def test_an_interrupted_model_resumes_to_the_unbroken_one():
    def interrupt(model):
        if model.rounds == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        rt.train(TABLE, {"rounds": 4}, callbacks=[interrupt])
    resumed = rt.train(TABLE, resume=caught.value.model)
    assert resumed.to_bytes() == rt.train(TABLE, {"rounds": 4}).to_bytes()


def test_identifiers_need_not_be_left_out():
    rows = 1_000_000 if FULL else 70_000
    random = np.random.default_rng(1)
    x = pd.DataFrame({"id": [f"id<{row}>" for row in range(rows)], "x": random.normal(size=rows)})
    y = x.x + random.normal(size=rows)
    fitted = rt.Regressor(n_estimators=2).fit(x, y)
    without = rt.Regressor(n_estimators=2).fit(x[["x"]], y)
    assert fitted.model_.levels("id") == []
    assert same_bits(fitted.predict(x.assign(id=x.id + "new")), without.predict(x[["x"]]))


def test_only_levels_that_are_surely_new_get_a_warning():
    """conftest.py makes any other warning an error."""
    model = rt.train(TABLE, SMALL)
    unnamed = X[~X.shop.isin(model.levels("shop"))]
    assert 0 < unnamed.shop.nunique() < 30
    assert same_bits(model.predict(unnamed), model.predict(unnamed.assign(shop=None)))
    model.predict(X)
    new = len(model.levels("shop"))
    with pytest.warns(rt.DataWarning, match=f"At least {new} of them never occurred"):
        model.predict(X.assign(shop=X.shop.str.upper()))


def test_a_resumed_model_learns_the_levels_of_new_rows():
    other = rt.Table(X.assign(shop=X.shop.str.upper()), Y)
    with pytest.warns(rt.DataWarning, match="no unbroken run would give this model") as caught:
        resumed = rt.train(other, {"rounds": 6}, valid=other, resume=rt.train(TABLE, SMALL))
    assert len(caught) == 1
    assert {level.isupper() for level in resumed.levels("shop")} == {False, True}


def test_levels_are_of_the_columns_type():
    for levels in (["a", "b"], [-3, 7], [0.5, 2.0], [2**60, 2**61], [2**60 + 1, 2**60 + 2]):
        frame = pd.DataFrame({"a": levels * 20, "b": 0.0})
        table = rt.Table(frame, np.arange(40) % 2 * 3, categorical="a")
        model = rt.train(table, {"rounds": 1, "keep_levels": "all"})
        assert repr(model.levels("a")) == repr(model.levels(0)) == repr(levels)
    for feature, cause in [("b", "no categorical"), (2, "no categorical"), ("c", "no column")]:
        with pytest.raises(ValueError, match=cause):
            model.levels(feature)


def test_an_export_works_by_the_recipe(tmp_path):
    def features(frame):
        zone = frame.shop.str.extract(r"(\d+)")[0].astype("int8") // 2
        return frame.drop(columns="y").astype({"x": "float32"}).assign(zone=zone)

    x = features(FRAME).drop(columns="shop")
    model = rt.train(rt.Table(x, Y, categorical="zone"), {"rounds": 5})
    with pytest.warns(rt.DataWarning, match="absent sparse entry"):
        model.export_xgboost(tmp_path / "theirs.json")
    rows = features(shops(seed=2)).drop(columns="shop")
    expected = model.leaves(rows)
    for name in ("item", "id", "zone"):
        rows[name] = rows[name].astype("category").cat.set_categories(model.levels(name) or ["-"])
    booster = xgboost.Booster(model_file=tmp_path / "theirs.json")
    theirs = booster.predict(xgboost.DMatrix(rows, enable_categorical=True), pred_leaf=True)
    assert model.levels("item") and model.levels("zone")
    assert np.array_equal(theirs, expected)
