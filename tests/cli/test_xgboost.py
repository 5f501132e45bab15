"""Real XGBoost loads our exports."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost
from exports import FLOAT_STEP, LABELS, export, frame, train, trees_of

VERSION = tuple(map(int, xgboost.__version__.split(".")[:2]))
OLD_VERSIONS = Path(__file__).resolve().parents[2] / "build/old-xgboost"


def refusal(reprotree, table, *options):
    """Trains, and returns why there is no export."""
    train(reprotree, table, *options)
    error = reprotree.refuses("export", "model.json", "-o", "refused.json")
    assert not (reprotree.folder / "refused.json").exists()
    return error


def levels_of(reprotree):
    """The levels that the model names, by the name of their feature."""
    features = json.loads((reprotree.folder / "model.json").read_text())["features"]
    return {features["names"][c["feature"]]: c["levels"] for c in features["categorical"]}


def assert_close(theirs, ours):
    """Within the rounding of some tens of float32 operations."""
    assert (
        np.abs(np.reshape(theirs, np.shape(ours)) - ours).max()
        <= 16 * FLOAT_STEP * np.abs(ours).max()
    )


def task(objective, x, score):
    """A table and the options to train on it."""
    table = x.assign(y=LABELS[objective](score))
    if objective == "ranking":
        return table.assign(query=x.index // 20), "--objective", objective, "--group", "query"
    return table, "--objective", objective


@pytest.mark.seeds(1)
@pytest.mark.parametrize("objective", LABELS)
def test_xgboost_predicts_and_explains_as_we_do(reprotree, objective, seed):
    x, score = frame(seed)
    booster, warnings = export(reprotree, *task(objective, x, score), "--categorical", "size")
    assert "absent sparse entry" in warnings
    assert len(warnings.splitlines()) == 1

    leaves = reprotree.predict("rows.csv", "--leaves")
    data = xgboost.DMatrix(x, enable_categorical=True)
    assert booster.predict(data, pred_leaf=True).tolist() == leaves
    assert_close(booster.predict(data), reprotree.predict("rows.csv"))
    assert_close(
        booster.predict(data, pred_contribs=True), reprotree.predict("rows.csv", "--contribs")
    )

    categories = x.select_dtypes("category")
    recoded = x.assign(
        **{n: x[n].cat.reorder_categories(list(x[n].cat.categories)[::-1]) for n in categories}
    )
    assert_close(booster.inplace_predict(recoded), reprotree.predict("rows.csv"))
    codes = x.assign(
        **{
            name: x[name].astype(object).map(str).map({n: code for code, n in enumerate(levels)})
            for name, levels in levels_of(reprotree).items()
        }
    )
    assert_close(booster.inplace_predict(codes.to_numpy(np.float32)), reprotree.predict("rows.csv"))

    for entry in json.loads(reprotree.run("inspect", "model.json", "--json").stdout)["importances"]:
        for kind in "weight", "gain", "cover", "total_gain", "total_cover":
            assert_close(booster.get_score(importance_type=kind).get(entry["name"], 0), entry[kind])

    booster.save_model(reprotree.folder / "again.json")
    assert "the models are the same" in reprotree.run("diff", "model.json", "again.json").stdout


@pytest.mark.parametrize("base", [1e-12, 1 - 1e-12])
def test_an_extreme_base_score_carries_over(reprotree, base):
    x, score = frame(1)
    options = ("--base-score", base, "--min-child-weight", 0, "--learning-rate", 0.01)
    booster, _ = export(reprotree, x[["wide"]].assign(y=(score > 3) * 1), *options)
    margins = booster.inplace_predict(x[["wide"]], predict_type="margin")
    assert_close(margins, reprotree.predict("rows.csv", "--output-margin"))


OLD_XGBOOST = """
import json, pathlib, numpy, xgboost
found = {"version": xgboost.__version__}
for path in pathlib.Path().glob("*.xgb.json"):
    try:
        booster = xgboost.Booster({"nthread": 1}, model_file=path)
        found[path.name] = booster.inplace_predict(numpy.load("x.npy")).tolist()
    except xgboost.core.XGBoostError as error:
        found[path.name] = str(error)
print(json.dumps(found))
"""


def test_an_old_xgboost_predicts_as_we_do_or_cannot_load(reprotree):
    folders = sorted(OLD_VERSIONS.glob("*"))
    if not folders:
        pytest.skip("needs the old versions of XGBoost that scripts/test installs")
    x, score = frame(1)
    numbers = x.select_dtypes(np.float32)
    np.save(reprotree.folder / "x.npy", numbers.to_numpy())
    tasks = {objective: task(objective, numbers, score) for objective in LABELS}
    tasks |= {f"times {by}": task("regression", numbers, score * by) for by in (-1e-20, 1e8, 1e20)}
    tasks["no rounds"] = (*tasks["multiclass"], "--rounds", 0)
    tasks["rare"] = (*tasks["binary"], "--base-score", 1e-9, "--rounds", 0)
    ours = {}
    for name, arguments in tasks.items():
        train(reprotree, *arguments)
        reprotree.run("export", "model.json", "-o", f"{name}.xgb.json")
        reprotree.run("diff", "model.json", f"{name}.xgb.json")
        ours[f"{name}.xgb.json"] = reprotree.predict("rows.csv")
    train(reprotree, numbers[["wide", "close"]].assign(word=x["word"], y=score))
    reprotree.run("export", "model.json", "-o", "levels.xgb.json")

    for folder in folders:
        environment = {**os.environ, "PYTHONPATH": str(folder)}
        command = [sys.executable, "-c", OLD_XGBOOST]
        theirs = json.loads(subprocess.check_output(command, cwd=reprotree.folder, env=environment))
        assert theirs["version"] == folder.name
        assert "need XGBoost 3.1 or later" in theirs["levels.xgb.json"]
        for name, predictions in ours.items():
            assert_close(theirs[name], predictions)


def test_our_model_is_the_same_as_one_with_a_list_of_base_scores(reprotree):
    x, score = frame(1)
    export(reprotree, *task("multiclass", x[["wide"]], score))
    ours, theirs = (
        json.loads((reprotree.folder / name).read_text()) for name in ("model.json", "x.json")
    )
    theirs["learner"]["learner_model_param"]["base_score"] = json.dumps(ours["base_margins"])
    for k in range(4):
        for node in np.flatnonzero(np.array(ours["trees"][k]["left"]) < 0):
            trees_of(theirs)[k]["split_conditions"][node] = ours["trees"][k]["value"][node]
    reprotree.run("diff", "model.json", reprotree.write("listed.json", json.dumps(theirs)))


def test_base_margins_of_rows_carry_over(reprotree):
    x, score = frame(1)
    margins = pd.DataFrame(np.random.default_rng(1).normal(size=(len(x), 4)), columns=list("pqrs"))
    table, *options = task("multiclass", x[["wide"]], score)
    booster, warnings = export(reprotree, table.join(margins), *options, "--base-margin=p,q,r,s")
    assert "give it to XGBoost as base_margin" in warnings
    theirs = booster.inplace_predict(x[["wide"]], base_margin=margins.to_numpy())
    assert_close(theirs, reprotree.predict("rows.csv"))


# ---- Categories ----


def by_level(levels, missing=0):
    """A table in which neighbouring levels differ, and a missing one has this label."""
    labels = [10 * (i % 2) + i for i in range(len(levels))]
    column = pd.Series([*levels, None] * 200, dtype=object)
    return pd.DataFrame({"c": column, "y": [*labels, missing] * 200})


BY_LEVEL = ("--categorical", "c", "--objective", "regression")
NAMED_AND_NOT = {
    "words": (["b", "bb", "d", "dz"], ["B", "a", "az~", "ba", "bbb", "c", "da", "e", "~~"]),
    "integers": ([-5, 2, 3, 100], [-100, -6, -4, 0, 1, 4, 99, 101, 127]),
    "long": ([7, 2**40, 2**53], [0, 2**40 - 1, 2**41]),
    "longer": ([7, 2**53 + 1, 2**53 + 3, 10**18 + 1], [8, 2**53, 2**53 + 2, 2**63 - 1]),
}


@pytest.mark.parametrize("missing", [-20, 30])
@pytest.mark.parametrize("kind", NAMED_AND_NOT)
def test_a_category_that_is_not_named_is_missing(reprotree, kind, missing):
    named, others = NAMED_AND_NOT[kind]
    booster, _ = export(reprotree, by_level(named, missing), *BY_LEVEL)
    rows = pd.DataFrame({"c": pd.Categorical([*others, *named], [*others, *named])})
    rows.to_csv(reprotree.folder / "new.csv", index=False)
    ours = reprotree.predict("new.csv")
    assert len({p for [p] in ours}) > 2
    if VERSION < (3, 3):
        assert_close(booster.inplace_predict(rows), ours)
        assert_close(booster.predict(xgboost.DMatrix(rows, enable_categorical=True)), ours)
    else:
        with pytest.raises(xgboost.core.XGBoostError, match="not in the training set"):
            booster.inplace_predict(rows)
    assert_close(booster.inplace_predict(by_recipe(reprotree, rows, type(named[0]))), ours)


def by_recipe(reprotree, rows, kind=str):
    """The line in docs/examining.md."""
    rows = rows.copy()
    for name, texts in levels_of(reprotree).items():
        levels = [kind(text) for text in texts]
        rows[name] = rows[name].astype("category").cat.set_categories(levels or ["-"])
    return rows


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "Int32", "float64", "int64"])
def test_categories_of_any_width_work_by_the_recipe(reprotree, dtype):
    booster, _ = export(reprotree, by_level([1, 2, 7, 100]).dropna(), *BY_LEVEL)
    rows = pd.read_csv(reprotree.folder / "rows.csv", dtype=dtype, usecols=["c"])
    theirs = booster.inplace_predict(by_recipe(reprotree, rows, int))
    assert_close(theirs, reprotree.predict("rows.csv"))


def test_booleans_and_times_are_numbers(reprotree):
    rows = pd.DataFrame({"c": [True, False] * 50, "t": ["06:40", "06:40", "18:00", "18:00"] * 25})
    booster, warnings = export(reprotree, rows.assign(y=[1.5, 7, 3, 9] * 25))
    rows.to_csv(reprotree.folder / "new.csv", index=False)
    seconds = rows.assign(t=pd.to_timedelta(rows.t + ":00").dt.total_seconds())
    assert_close(booster.predict(xgboost.DMatrix(seconds)), reprotree.predict("new.csv"))
    assert "as seconds" in warnings


@pytest.mark.parametrize("other", [True, None])
@pytest.mark.parametrize("truth", [False, True])
def test_booleans_work_as_they_are_and_as_text(reprotree, truth, other):
    values = [truth, other and not truth] * 200
    table = pd.DataFrame({"c": pd.Series(values, dtype="boolean"), "y": [1.5, 7] * 200})
    booster, _ = export(reprotree, table, "--text-columns", "categories")
    rows = pd.DataFrame({"c": [True, False]})
    rows.assign(y=0).to_csv(reprotree.folder / "new.csv", index=False)
    ours = reprotree.predict("new.csv")
    assert ours[0] != ours[1]
    assert_close(booster.predict(xgboost.DMatrix(rows)), ours)
    assert_close(booster.inplace_predict(by_recipe(reprotree, rows.astype(str))), ours)


@pytest.mark.parametrize(
    ("levels", "cause"),
    [
        (["Bern", "Zug", "Zürich", "Évian"], 'of "c" is not ASCII'),
        ([0.5, 1.5, 2.5, 3.5], 'of "c" are numbers but not int64'),
    ],
)
def test_categories_that_xgboost_would_confuse_are_refused(reprotree, levels, cause):
    assert cause in refusal(reprotree, by_level(levels), *BY_LEVEL)


@pytest.mark.parametrize("splits_levels", [False, True])
def test_categories_that_no_node_splits_are_no_obstacle(reprotree, splits_levels):
    table = by_level(["a", "b", "c"] if splits_levels else [1, 2, 3]).assign(city="Zürich")
    booster, _ = export(reprotree, table, "--objective", "regression")
    rows = by_recipe(reprotree, pd.read_csv(reprotree.folder / "rows.csv").drop(columns="y"))
    assert_close(booster.inplace_predict(rows), reprotree.predict("rows.csv"))


# ---- Numbers ----


def test_a_number_that_means_missing_is_refused_where_it_would_go_astray(reprotree):
    table = pd.DataFrame({"x": [-999, 1, 2, 3] * 50, "y": [9.5, 0, 0, 9.5] * 50})
    assert 'takes -999 in "x" as missing' in refusal(reprotree, table, "--missing=NA,-999")
    assert train(reprotree, table, "--missing=-999") == train(reprotree, table.replace(-999, None))

    booster, _ = export(reprotree, table.assign(y=[0, 0, 9.5, 9.5] * 50), "--missing=-999")
    assert_close(booster.inplace_predict(table[["x"]]), reprotree.predict("rows.csv"))


STEPS = np.arange(40)


@pytest.mark.parametrize("method", ["hist", "approx", "exact"])
@pytest.mark.parametrize("values", [1.7e9 + STEPS, 1 + 1e-12 * STEPS, 1e-50 * STEPS, 1e40 * STEPS])
def test_values_that_floats_merge_are_refused(reprotree, values, method):
    table = pd.DataFrame({"when": values, "y": STEPS / 2})
    assert 'parts values of "when"' in refusal(reprotree, table, "--tree-method", method)
    if 1 < values[1] < 1e40:
        booster, _ = export(reprotree, table.assign(when=values - values[0]))
        assert_close(booster.inplace_predict(values - values[0]), reprotree.predict("rows.csv"))


@pytest.mark.parametrize("values", [1.7e9 + 3600 * STEPS, 2e7 + 999 * STEPS])
def test_times_and_prices_that_floats_keep_apart_are_exported(reprotree, values):
    table = pd.DataFrame({"when": values, "y": STEPS / 2})
    booster, warnings = export(reprotree, table)
    assert 'as large as those of "when"' in warnings
    assert_close(booster.inplace_predict(table[["when"]]), reprotree.predict("rows.csv"))


@pytest.mark.parametrize(
    ("objective", "scale"), [("regression", 1e-50), ("gamma", 1e50), ("gamma", 1e-50)]
)
def test_predictions_that_floats_lack_are_refused(reprotree, objective, scale):
    table = pd.DataFrame({"x": STEPS, "y": (STEPS + 1) * scale})
    assert "too small for XGBoost" in refusal(reprotree, table, "--objective", objective)


def test_names_that_xgboost_refuses_are_left_out(reprotree):
    x = np.arange(40.0)
    booster, warnings = export(reprotree, pd.DataFrame({"mass [kg]": x, "y": x % 7}))
    assert "the names are left out" in warnings
    assert_close(booster.predict(xgboost.DMatrix(x[:, None])), reprotree.predict("rows.csv"))


def test_what_cannot_be_exported_is_refused(reprotree):
    reprotree.train(reprotree.write("rows.csv", "x,y\n1,1e50\n2,2e50\n3,5e50\n"), "--label", "y")
    assert "too large" in reprotree.refuses("export", "model.json", "-o", "x.json")
    assert not (reprotree.folder / "x.json").exists()
    assert "ends in .json" in reprotree.refuses("export", "model.json", "-o", "x.ubj")
    assert "is an input" in reprotree.refuses("export", "model.json", "-o", "model.json")
    assert "onnx" in reprotree.refuses("export", "model.json", "--format", "onnx", "-o", "x.json")


def test_an_export_is_matched_by_the_names_of_its_features(reprotree):
    table = pd.DataFrame({"p": STEPS, "q": list("abcd") * 10, "y": STEPS // 20 + STEPS % 2 * 2.5})
    export(reprotree, table)
    train(reprotree, table[["q", "y", "p"]])
    reprotree.run("diff", "model.json", "x.json")
