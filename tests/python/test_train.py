"""train and Model."""

import json
import pickle

import numpy as np
import pytest
import xgboost

import reprotree as rt
from python.tables import SAMPLING, flags, mixed, numbers, same_bits

X, Y = numbers()
TABLE, HELD_OUT = rt.Table(X, Y), rt.Table(*numbers(seed=2))


def test_ranking_with_constraints_and_margins_is_the_command_lines(reprotree):
    frame = mixed().drop(columns="w")
    frame = frame.assign(y=frame.y.clip(0, 4).round(), q=frame.index % 30, m=frame.index / 900)
    frame.to_csv(reprotree.folder / "rows.csv", index=False)
    expected = reprotree.train(
        "rows.csv",
        "--label=y",
        "--group=q",
        "--base-margin=m",
        *flags(SAMPLING),
        "--monotone-constraints=a:1,count:-1",
        "--interaction-constraints=[a,b],[2,town,count]",
    )
    settings = SAMPLING | {
        "monotone_constraints": {"a": 1, "count": -1},
        "interaction_constraints": [("a", "b"), [2, "town", "count"]],
    }
    model = rt.train(rt.Table(frame, "y", group="q", base_margin="m"), settings)
    assert (model.fingerprint, model.settings["objective"]) == (expected, "ranking")
    with pytest.raises(ValueError, match="base margin"):
        model.predict(frame.drop(columns="m"))
    assert same_bits(model.predict(frame), model.predict(rt.Table(frame, base_margin="m")))


def test_the_settings_are_those_of_the_command_line(reprotree):
    usage = reprotree.run("train", "--help").stdout
    assert [s.name for s in rt.settings() if f"--{s.name.replace('_', '-')}" not in usage] == []
    defaults = {setting.name: setting.default for setting in rt.settings()}
    assert rt.train(TABLE, defaults).to_bytes() == rt.train(TABLE).to_bytes()
    given = {"eta": np.float32(0.1), "n_estimators": np.int8(2), "seed": 2**64 - 1, "gamma": None}
    kept = rt.train(TABLE, given).settings
    assert (kept["learning_rate"], kept["seed"]) == (float(np.float32(0.1)), 2**64 - 1)


def test_early_stopping_and_its_history():
    settings = {"eta": 0.9, "early_stopping_rounds": 3, "metric": ["mae", "rmse"]}
    model = rt.train(TABLE, settings | {"stop_metric": "rmse"}, valid=HELD_OUT)
    curve = model.history["valid-rmse"]
    assert (model.stopped_by, model.used_rounds) == ("patience", curve.argmin() + 1)
    assert model.rounds == len(curve) == model.used_rounds + 3
    assert model.evaluate(HELD_OUT)["rmse"] == curve.min()
    assert model.using(1).evaluate(HELD_OUT, "mae") == {"mae": model.history["valid-mae"][0]}
    assert pickle.loads(pickle.dumps(model)).to_bytes() == model.to_bytes()


@pytest.mark.parametrize("key", ["metric", "eval_metric"])
@pytest.mark.parametrize("last", ["mae", "rmse", "custom-loss"])
def test_the_last_metric_on_the_last_set_decides(key, last):
    own = rt.Metric(lambda batch: np.maximum(batch.margins - batch.labels, 0))
    listed = ["rmse", "mae"] if last == "custom-loss" else ["custom-loss", "rmse", "mae", last]
    settings = {"eta": 0.3, "early_stopping_rounds": 8, key: listed}
    model = rt.train(TABLE, settings, valid=[TABLE, HELD_OUT], metric=own)
    assert len(model.history) == 6
    assert (model.settings["stop_metric"], model.settings["stop_set"]) == (last, 2)
    assert model.used_rounds == model.history[f"valid2-{last}"].argmin() + 1
    assert model.rounds == model.used_rounds + 8


def test_lightgbms_name_for_the_leaves_gives_that_many():
    x = np.arange(2000.0)[:, None]
    model = rt.train(rt.Table(x, x[:, 0]), {"num_leaves": 255, "rounds": 1, "lambda": 0})
    assert len(np.unique(model.leaves(x))) == 255


def test_a_callback_stops_and_a_resume_finishes():
    short = rt.train(TABLE, SAMPLING, callbacks=[lambda model: model.rounds == 2])
    assert rt.train(TABLE, resume=short).to_bytes() == rt.train(TABLE, SAMPLING).to_bytes()
    assert short.rounds == 2


def test_an_objective_of_ones_own_gets_the_built_in_model():
    weight = np.arange(len(Y)) % 3
    table = rt.Table(X, Y, weight=weight)

    def squared(batch):
        assert same_bits(batch.labels, Y[batch.rows])
        return batch.margins - batch.labels, 1

    assert rt.train(table, SAMPLING, objective=squared).fingerprint == (
        rt.train(table, SAMPLING).fingerprint
    )


def test_a_metric_of_ones_own():
    sets = []

    def terms(batch):
        sets.append(batch.set)
        error = batch.margins - batch.labels
        return np.column_stack([error, error * error])

    metric = rt.Metric(terms, count=2, combine=lambda means: np.sqrt(means[1]))
    settings = {"rounds": 2, "metric": "rmse"}
    history = rt.train(TABLE, settings, valid=[HELD_OUT, TABLE], metric=metric).history
    assert same_bits(history["valid2-custom-loss"], history["valid2-rmse"])
    assert sets == [1, 2, 1, 2]


def test_explanations_are_the_command_lines(reprotree):
    labels = np.digitize(Y, [0.3, 1])
    model = rt.train(rt.Table(X, labels, classes=True), {"rounds": 3})
    model.save(reprotree.folder / "model.json")
    np.save(reprotree.folder / "x.npy", X)
    shap = np.reshape(reprotree.predict("x.npy", "--contribs"), (len(X), 3, 7))
    assert same_bits(model.shap_values(np.tile(X, (8, 1)), threads=1), np.tile(shap, (8, 1, 1)))
    assert same_bits(model.predict(X, margin=True), reprotree.predict("x.npy", "--output-margin"))
    assert model.leaves(X).tolist() == reprotree.predict("x.npy", "--leaves")
    trees = json.loads(model.to_bytes())["trees"]
    splits = [feature for tree in trees for feature in tree["feature"] if feature >= 0]
    assert list(model.importances("weight")) == list(np.bincount(splits, minlength=6))
    assert model.tree(8, "graphviz").startswith("digraph")
    with pytest.warns(rt.DataWarning, match="absent sparse entry"):
        model.export_xgboost(reprotree.folder / "theirs.json")
    assert xgboost.Booster(model_file=reprotree.folder / "theirs.json").num_boosted_rounds() == 3


def test_progress_is_shown_only_on_request(capfd):
    rt.train(TABLE, {"rounds": 3}, valid=HELD_OUT)
    assert capfd.readouterr() == ("", "")
    rt.train(TABLE, {"rounds": 3}, valid=HELD_OUT, progress=True)
    assert "round 3/3  0 s left  valid-rmse 1." in capfd.readouterr().err


def test_the_librarys_warnings_are_pythons():
    with pytest.warns(rt.DataWarning, match="no tree has a split") as caught:
        rt.train(TABLE, {"gamma": 1e9})
    assert caught[0].filename == __file__
    with pytest.raises(rt.DataWarning):  # conftest.py makes each an error
        rt.train(TABLE, {"gamma": 1e9})


def fail(*_):
    raise LookupError("ours")


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({"table": X}, TypeError, "as a reprotree.Table"),
        ({"valid": [(X, Y)]}, TypeError, "as a reprotree.Table"),
        ({"valid": rt.Table(X[:, :2], Y)}, ValueError, "2 features"),
        ({"settings": {"max_dept": 3}}, ValueError, "did you mean 'max_depth'"),
        ({"settings": {"max_depth": -2}}, ValueError, "a whole number from 0"),
        ({"settings": {"max_depth": True}}, ValueError, "a whole number from 0"),
        ({"settings": {"eta": 0.1, "learning_rate": 0.2}}, ValueError, "different values"),
        ({"settings": {"early_stopping_rounds": 2}}, ValueError, "needs a validation set"),
        ({"max_depth": 3}, TypeError, "'max_depth' is no argument"),
        ({"threads": 5000}, ValueError, "threads must be"),
        ({"device": "cuda"}, RuntimeError, "cannot use the cuda device"),
        ({"objective": fail}, LookupError, "ours"),
        ({"objective": lambda b: b.margins}, TypeError, "must return a pair"),
        ({"objective": lambda b: (b.margins[1:], 1)}, ValueError, r"shape \(599,\)"),
        ({"objective": lambda b: (b.margins, -1)}, ValueError, "hessian -1"),
        ({"valid": TABLE, "metric": rt.Metric(fail)}, LookupError, "ours"),
        (
            {"valid": TABLE, "metric": rt.Metric(lambda b: b.labels, combine=fail)},
            LookupError,
            "ours",
        ),
        ({"valid": TABLE, "metric": rt.Metric(lambda b: b.labels.mean())}, ValueError, "shape"),
        ({"settings": Y}, TypeError, "must be a dictionary"),
        ({"settings": {"cat_smooth": 3}}, ValueError, "other rules"),
        ({"settings": {"max_depth": []}}, ValueError, "a whole number"),
        ({"settings": {"objective": "pseudo-huber", "alpha": 0.9}}, ValueError, "two meanings"),
        ({"objective": "poisson"}, TypeError, "in the settings"),
        ({"metric": fail}, TypeError, "must be a reprotree.Metric"),
        ({"resume": "model.json"}, TypeError, "must be a reprotree.Model"),
        ({"callbacks": [fail]}, LookupError, "ours"),
    ],
)
def test_errors(arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        rt.train(**{"table": TABLE, **arguments})
    assert rt.train(TABLE, {"rounds": 1}).rounds == 1


def test_damaged_models_are_refused(tmp_path):
    saved = rt.train(TABLE, {"rounds": 1}).to_bytes()
    for damaged in [b"", saved[:-9], saved.replace(b'"0.1"', b'"0.2"')]:
        with pytest.raises(ValueError, match="damaged"):
            rt.Model.from_bytes(damaged)
    with pytest.raises(FileNotFoundError):
        rt.Model.load(tmp_path / "absent.json")
