"""Real XGBoost loads our exports, and `diff` reads its models."""

import json

import numpy as np
import pandas as pd
import pytest
import xgboost

FLOAT_STEP = 2.0**-23


def frame(seed, rows=600):
    """Float32 features, one of them with only neighbouring floats, and three kinds of category."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame(
        {
            "wide": np.float32(random.normal(size=rows) * 10.0 ** random.integers(-9, 6, rows)),
            "close": np.float32(1 + FLOAT_STEP * random.integers(6, size=rows)),
            "sign": np.float32(random.choice([-1, 1], rows)),
            "word": pd.Categorical(random.choice(list("abcdefgh"), rows)),
            "pair": pd.Categorical(random.choice(["no", "yes"], rows)),
            "size": pd.Categorical(random.choice([2, 10, 300], rows)),
        }
    )
    x = x.mask(random.random(x.shape) < 0.15)
    effects = [np.sign(x["wide"]), (x["close"] - 1) / FLOAT_STEP % 2, x["sign"].isna() + x["sign"]]
    effects += [x["word"].cat.codes % 3, x["pair"].isna(), x["size"].cat.codes]
    score = np.nansum(np.array(effects, dtype=float), axis=0) + random.normal(size=rows)
    return x, score


def export(reprotree, table, *options):
    """Trains on a frame with the label y, and returns XGBoost's booster and our warnings."""
    exact = table.astype(dict.fromkeys(table.select_dtypes(np.float32), float))
    exact.to_csv(reprotree.folder / "rows.csv", index=False)
    reprotree.train("rows.csv", "--label", "y", "--rounds", 8, *options)
    warnings = reprotree.run("export", "model.json", "--format", "xgboost", "-o", "x.json").stderr
    return xgboost.Booster({"nthread": 1}, model_file=reprotree.folder / "x.json"), warnings


def assert_close(theirs, ours):
    """Within the rounding of some tens of float32 operations."""
    assert (
        np.abs(np.reshape(theirs, np.shape(ours)) - ours).max()
        <= 16 * FLOAT_STEP * np.abs(ours).max()
    )


LABELS = {
    "regression": lambda score: score,
    "binary": lambda score: (score > 3) * 1,
    "multiclass": lambda score: np.digitize(score, [1, 2, 4]),
    "poisson": lambda score: np.floor(score**2),
    "gamma": lambda score: np.exp(score / 3),
    "tweedie": lambda score: np.maximum(score - 2, 0),
    "pseudo-huber": lambda score: score,
    "absolute-error": lambda score: score,
    "quantile": lambda score: score,
    "ranking": lambda score: np.digitize(score, [1, 2, 4]),
}


@pytest.mark.seeds(1)
@pytest.mark.parametrize("objective", LABELS)
def test_xgboost_predicts_and_explains_as_we_do(reprotree, objective, seed):
    x, score = frame(seed)
    table = x.assign(y=LABELS[objective](score))
    options = ("--objective", objective, "--categorical", "size")
    if objective == "ranking":
        table, options = table.assign(query=x.index // 20), (*options, "--group", "query")
    booster, warnings = export(reprotree, table, *options)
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
    codes = x.assign(**{n: x[n].cat.codes.where(x[n].notna()) for n in categories})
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


@pytest.mark.parametrize("values", [1.7e9 + np.arange(40), 1 + 1e-12 * np.arange(40)])
def test_values_that_floats_merge_get_a_warning(reprotree, values):
    _, warnings = export(reprotree, pd.DataFrame({"when": values, "y": np.arange(40)}))
    assert 'too coarse for 1 of the features, such as "when"' in warnings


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


def trained_by_xgboost(**settings):
    x, score = frame(1)
    if settings.get("tree_method") == "exact":
        x = x.select_dtypes(np.float32)
    data = xgboost.DMatrix(x, score, enable_categorical=True)
    return json.loads(xgboost.train({"nthread": 1, **settings}, data, 3).save_raw("json"))


def trees_of(model):
    return model["learner"]["gradient_booster"]["model"]["trees"]


@pytest.mark.parametrize(
    "settings", [{}, {"tree_method": "exact", "gamma": 9}, {"grow_policy": "lossguide"}], ids=str
)
@pytest.mark.parametrize("kind", ["cut", "leaf", "missing", "split"])
def test_diff_finds_a_change_in_a_model_of_xgboost(reprotree, kind, settings):
    model = trained_by_xgboost(**settings)
    reprotree.write("a.json", json.dumps(model))
    reprotree.run("diff", "a.json", "a.json")

    tree, node = trees_of(model)[1], 0
    while tree["left_children"][node] >= 0 and (kind == "leaf" or tree["split_type"][node]):
        node = tree["left_children"][node]
    if kind == "missing":
        tree["default_left"][node] ^= 1
    elif kind == "split":
        tree["split_indices"][node] = (tree["split_indices"][node] + 1) % 3
    else:
        bits = np.float32(tree["split_conditions"][node]).view(np.int32)
        tree["split_conditions"][node] = float((bits + 3).view(np.float32))
    reprotree.write("b.json", json.dumps(model))

    found = json.loads(reprotree.run("diff", "a.json", "b.json", "--json", status=1).stdout)
    assert (found["kind"], found["tree"], found["models"][0]["node"]) == (kind, 1, node)
    assert found["ulps"] == (3 if kind in ("cut", "leaf") else None)
    gain = None if kind == "leaf" else float(np.float32(tree["loss_changes"][node]))
    assert [side["gain"] for side in found["models"]] == [gain, gain]


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("left_children", 0),
        ("right_children", 10**6),
        ("split_indices", 6),
        ("sum_hessian", "x"),
        ("categories", -1),
        ("categories_nodes", 10**6),
        ("categories_sizes", 10**9),
    ],
)
def test_a_damaged_model_of_xgboost_is_refused(reprotree, array, value):
    model = trained_by_xgboost()
    trees_of(model)[0][array][0] = value
    name = reprotree.write("a.json", json.dumps(model))
    assert "a.json is damaged" in reprotree.refuses("diff", name, name)


@pytest.mark.parametrize("booster", ["gblinear", "dart"])
def test_other_boosters_are_refused(reprotree, booster):
    data = xgboost.DMatrix(np.arange(9.0)[:, None], np.arange(9.0))
    xgboost.train({"booster": booster}, data, 1).save_model(reprotree.folder / "a.json")
    assert "not a gbtree" in reprotree.refuses("diff", "a.json", "a.json")


def test_categories_that_pandas_would_confuse_get_a_warning_and_work_as_codes(reprotree):
    rows = pd.DataFrame({"city": ["Bern", "Zug", "Zürich"] * 9, "y": [1, 5, 9] * 9})
    booster, warnings = export(reprotree, rows)
    assert 'not ASCII, such as "Zürich"' in warnings
    assert_close(
        booster.inplace_predict(np.float32([[0], [1], [2]] * 9)), reprotree.predict("rows.csv")
    )
