"""Features with many levels: what is learned from them, and what a model names."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import xgboost

from models import OBJECTIVES, codes_apart
from scale import FULL

FIT = ("rows.csv", "--label", "y")


def shops(seed, rows=6000, count=1500):
    """Each shop has an effect of its own, and many have a row or two."""
    rng, effects = np.random.default_rng(seed), np.random.default_rng(0).normal(size=count)
    shop, x = (count * rng.random(rows) ** 3).astype(int), rng.normal(size=rows).round(3)
    names = [f"shop{number}" for number in shop]
    return pd.DataFrame({"shop": names, "x": x, "y": effects[shop] + x + rng.normal(size=rows)})


def write(reprotree, frame, name="rows.csv"):
    return reprotree.write(name, frame.to_csv(index=False))


def loss(reprotree, rows):
    return float(reprotree.run("eval", "model.json", rows).stdout.split()[-1])


def saved(reprotree, name="model.json"):
    return json.loads((reprotree.folder / name).read_text())


def named(reprotree, name="model.json"):
    return [feature["levels"] for feature in saved(reprotree, name)["features"]["categorical"]]


def labelled(frame, objective):
    y = frame["y"]
    grades = np.digitize(y, [-1, 1])
    labels = {"binary": y > 0, "multiclass": grades, "ranking": grades, "gamma": np.exp(y / 2)}
    labels |= dict.fromkeys(["poisson", "tweedie"], np.floor(np.exp(y / 2)))
    return frame.assign(y=labels.get(objective, y), query=frame.index // 20)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_scores_beat_plain_sets_and_the_lack_of_the_column(reprotree, objective):
    write(reprotree, labelled(shops(1), objective))
    test = write(reprotree, labelled(shops(2), objective), "test.csv")
    ranks = objective == "ranking"

    def with_options(*options, ignored=()):
        ignored = [*ignored, *["query"] * (not ranks)]
        options += ("--group", "query") * ranks + ("--ignore", ",".join(ignored)) * bool(ignored)
        reprotree.train(*FIT, "--objective", objective, *options)
        return -loss(reprotree, test) if ranks else loss(reprotree, test)

    ours = with_options()
    assert saved(reprotree)["score_splits"]
    assert ours < min(with_options("--many-levels", 0), with_options(ignored=["shop"]))


@pytest.mark.parametrize("rows", [6000, 1000000 if FULL else 70000])
def test_identifiers_change_nothing_and_are_not_stored(reprotree, rows):
    frame = shops(1, rows).assign(email=[f"user{i}@example.org" for i in range(rows)])
    write(reprotree, frame)
    fit = (*FIT, "--rounds", 10, "--subsample", 0.8)
    done = reprotree.run("train", *fit, "--record", "record.json", "-o", "model.json")
    assert f'column "email" plays no part: each of its {rows} categories' in done.stderr
    for name in ("model.json", "record.json"):
        assert "example.org" not in (reprotree.folder / name).read_text()
    assert "warning" not in done.stderr + reprotree.run("eval", "model.json", "rows.csv").stderr
    assert saved(reprotree)["fingerprint"] == reprotree.train(*fit, "--ignore", "email")


def test_the_titanics_passengers_and_tickets_are_not_stored(reprotree, outside):
    people = pd.read_csv(outside("data/titanic.csv")).drop(columns=["PassengerId", "Cabin"])
    write(reprotree, people[people.index % 5 != 4])
    test = write(reprotree, people[4::5], "test.csv")
    reprotree.train("rows.csv", "--label", "Survived", "--ignore", "Name,Ticket")
    without = loss(reprotree, test)
    reprotree.train("rows.csv", "--label", "Survived")
    names, _, tickets, _ = named(reprotree)
    assert names == tickets == []
    assert loss(reprotree, test) == pytest.approx(without, rel=0.01)


def test_levels_that_tell_nothing_cost_little(reprotree):
    frames = [shops(seed) for seed in (1, 2)]
    for frame, name in zip(frames, ("rows.csv", "test.csv"), strict=True):
        write(reprotree, frame.assign(shop=frame["shop"].to_numpy()[::-1]), name)
    reprotree.train(*FIT, "--ignore", "shop")
    without = loss(reprotree, "test.csv")
    reprotree.train(*FIT)
    assert not saved(reprotree)["score_splits"]
    assert loss(reprotree, "test.csv") < 1.01 * without


@pytest.mark.parametrize("options", ["", "--level-folds 1", "--weight w", "--max-set-levels 2000"])
def test_every_named_level_is_needed_and_has_several_rows(reprotree, options):
    frame = shops(1).assign(w=5)
    write(reprotree, frame)
    reprotree.train(*FIT, "--rounds", 20, *options.split())
    (levels,) = named(reprotree)
    assert frame["shop"].value_counts()[levels].min() >= 2

    model = saved(reprotree)
    apart = set()
    for tree in model["trees"]:
        for value in (v for f, v in zip(tree["feature"], tree["value"], strict=True) if f == 0):
            apart.update(codes_apart(model, value))
    assert apart == set(range(len(levels)))


def test_a_feature_that_no_tree_splits_names_no_level(reprotree):
    rows = reprotree.write("rows.csv", "x,c,y\n" + "0,ann,0\n0,bob,0\n1,ann,5\n1,bob,5\n" * 9)
    assert reprotree.train(rows, "--label", "y", "--keep-levels", "all", model="all.json") == (
        reprotree.train(rows, "--label", "y")
    )
    assert (named(reprotree), named(reprotree, "all.json")) == ([[]], [["ann", "bob"]])


def test_rare_levels_train_the_way_that_new_ones_take(reprotree):
    """Guests who come once pay more than the regulars."""
    lines = [f"regular{i % 20},1\n" for i in range(400)] + [f"guest{i},9\n" for i in range(100)]
    reprotree.write("rows.csv", "who,y\n" + "".join(lines))
    reprotree.train(*FIT, "--objective", "regression")
    asked = reprotree.write("asked.csv", "who\nregular3\nguest3\nstranger\n")
    regular, guest, stranger = np.ravel(reprotree.predict(asked))
    assert (regular, guest) == pytest.approx((1, 9), abs=0.01)
    assert stranger == guest


def test_only_levels_that_are_surely_new_get_a_warning(reprotree):
    frame = shops(1)
    reprotree.train(write(reprotree, frame), "--label", "y", "--rounds", 5)
    assert "warning" not in reprotree.run("predict", "model.json", "rows.csv").stderr
    write(reprotree, frame.assign(shop=frame["shop"].str.upper()), "upper.csv")
    assert (
        "never occurred in training" in reprotree.run("predict", "model.json", "upper.csv").stderr
    )


@pytest.mark.parametrize("objective", ["regression", "multiclass", "ranking"])
def test_a_checkpoint_that_names_few_levels_resumes_to_the_same_bytes(reprotree, objective):
    frame = labelled(shops(1), objective)
    write(reprotree, frame)
    write(reprotree, frame.sample(frac=1, random_state=0).iloc[:, ::-1], "shuffled.csv")
    fit = (*FIT, "--objective", objective, "--subsample", 0.8, "--max-depth", 1)
    fit += ("--group" if objective == "ranking" else "--ignore", "query")
    reprotree.train(*fit, "--rounds", 30, model="whole.json")
    reprotree.train(*fit, "--rounds", 1, model="part.json")
    assert len(named(reprotree, "part.json")[0]) < len(named(reprotree, "whole.json")[0])
    for rounds in (15, 30):
        reprotree.train(
            "shuffled.csv", "--resume", "part.json", "--rounds", rounds, model="part.json"
        )
    assert saved(reprotree, "part.json") == saved(reprotree, "whole.json")


def test_resuming_on_other_rows_learns_their_levels_and_keeps_the_old_trees(reprotree):
    old, new = shops(1), shops(2).assign(shop=lambda frame: "new" + frame["shop"])
    reprotree.train(write(reprotree, old), "--label", "y", "--rounds", 10)
    before = reprotree.predict("rows.csv"), loss(reprotree, write(reprotree, new, "new.csv"))
    reprotree.train("new.csv", "--resume", "model.json", "--rounds", 40)
    assert any(level.startswith("new") for level in named(reprotree)[0])
    assert reprotree.predict("rows.csv", "--rounds", 10) == before[0]
    assert loss(reprotree, "new.csv") < 0.8 * before[1]


def test_the_reported_training_loss_is_that_of_the_models_predictions(reprotree):
    """Training itself goes by scores from other folds."""
    write(reprotree, shops(1))
    printed = reprotree.run("train", *FIT, "-o", "model.json").stdout.split()
    assert float(printed[1]) == loss(reprotree, "rows.csv")


def test_a_feature_and_its_scores_are_one_feature_to_constraints_and_contributions(reprotree):
    write(reprotree, shops(1))
    reprotree.train(*FIT, "--interaction-constraints", "[[shop]]", "--monotone-constraints", "x:1")
    assert saved(reprotree)["score_splits"]
    assert all(len(set(tree["feature"]) - {-1}) <= 1 for tree in saved(reprotree)["trees"])
    shares = reprotree.predict("rows.csv", "--contribs")
    for row, (margin,) in zip(shares, reprotree.predict("rows.csv"), strict=True):
        assert len(row) == 3
        assert math.isclose(math.fsum(row), margin, abs_tol=2**-44)


@pytest.mark.parametrize("objective", ["regression", "multiclass"])
def test_xgboost_reaches_the_same_leaves_by_an_export(reprotree, objective):
    write(reprotree, labelled(shops(1), objective))
    reprotree.train(*FIT, "--objective", objective, "--ignore", "query", "--rounds", 20)
    reprotree.run("export", "model.json", "-o", "export.json")
    reprotree.run("diff", "model.json", "export.json")
    new = shops(2)[["shop", "x"]].astype({"x": "float32"}).astype({"x": "float64"})
    leaves = reprotree.predict(write(reprotree, new, "new.csv"), "--leaves")
    new["shop"] = new["shop"].astype("category").cat.set_categories(named(reprotree)[0])
    booster = xgboost.Booster(model_file=reprotree.folder / "export.json")
    theirs = booster.predict(xgboost.DMatrix(new, enable_categorical=True), pred_leaf=True)
    assert theirs.tolist() == leaves


@pytest.mark.parametrize(
    ("before", "after"), [("l{}", "1{}.0"), ("", "l{}"), ("", "1{}.0"), ("{}", "1{}.0")]
)
def test_resuming_learns_levels_that_are_spelled_in_another_way(reprotree, before, after):
    for name, spelling in (("rows.csv", before), ("new.csv", after)):
        lines = (f"{i % 4 * 9},{spelling.format(i % 4)},{i % 3}\n" for i in range(80))
        reprotree.write(name, "y,c,x\n" + "".join(lines))
    reprotree.train(*FIT, "--categorical", "c", "--rounds", 1)
    reprotree.train("new.csv", "--resume", "model.json", "--rounds", 100)
    assert loss(reprotree, "new.csv") < 0.01


def test_a_level_whose_mean_is_beyond_doubt_is_scored_without_folds(reprotree):
    """With folds, a deep tree would tell them apart, and predictions would take one's leaf."""
    rng = np.random.default_rng(0)
    state = np.arange(1600) % 40
    write(reprotree, pd.DataFrame({"state": state, "y": state**2 + rng.normal(size=1600) * 20}))
    fit = (*FIT, "--categorical", "state", "--max-depth", 10)
    assert reprotree.train(*fit, "--level-folds", 2) == reprotree.train(*fit)
    assert saved(reprotree)["score_splits"]


def write_visits(reprotree, count, each):
    """Of other patients for the test, and with one outcome for each."""
    for seed, name in enumerate(("rows.csv", "test.csv")):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=count)
        people = {"id": [f"{name}{i}" for i in range(count)], "y": rng.logistic(size=count) < 2 * x}
        visits = pd.concat([pd.DataFrame(people | {"x": x})] * each)
        write(reprotree, visits.assign(x=visits["x"] + rng.normal(size=len(visits)) / 5), name)


def test_a_new_patient_is_predicted_though_every_old_one_had_one_outcome(reprotree):
    write_visits(reprotree, 2000, 3)
    reprotree.train(*FIT, "--ignore", "id")
    without = loss(reprotree, "test.csv")
    reprotree.train(*FIT)
    assert loss(reprotree, "test.csv") < 1.15 * without


def test_a_new_patient_gets_no_extreme_prediction_though_the_old_ones_came_often(reprotree):
    write_visits(reprotree, 400, 60)
    reprotree.train(*FIT)
    assert loss(reprotree, "test.csv") < np.log(2)


def test_rows_with_counts_teach_as_much_as_their_copies(reprotree):
    rng = np.random.default_rng(0)
    job = rng.integers(16, size=20000)
    rows = pd.DataFrame({"job": [f"j{j}" for j in job], "y": rng.random(20000) < job / 16})
    reprotree.train(write(reprotree, rows, "copies.csv"), "--label", "y")
    of_copies = loss(reprotree, "copies.csv")
    write(reprotree, rows.value_counts().reset_index())
    reprotree.train(*FIT, "--weight", "count")
    assert loss(reprotree, "copies.csv") < 1.01 * of_copies


@pytest.mark.parametrize("classes", [2, 5])
def test_counts_of_many_small_levels_are_learned_and_keep_the_promise(reprotree, classes):
    """Five values are a regression's."""
    rows = shops(0, 20000).drop(columns="x")
    rows["y"] = pd.qcut(rows["y"], classes, labels=False)
    write(reprotree, rows[15000:], "test.csv")
    reprotree.train(write(reprotree, rows[:15000]), "--label", "y")
    of_copies = loss(reprotree, "test.csv")
    write(reprotree, rows[:15000].value_counts().reset_index())
    fit = (*FIT, "--weight", "count")
    assert "as counts" in reprotree.run("train", *fit, "-o", "model.json").stderr
    assert loss(reprotree, "test.csv") < 1.03 * of_copies
    assert "Reproducible: all" in reprotree.run("verify", *fit, "--rounds", 2).stdout


def test_whole_weights_of_a_sample_are_not_counts(reprotree):
    rows = shops(0).drop(columns="x")
    weights = np.random.default_rng(0).integers(200, 2000, len(rows))
    write(reprotree, rows.assign(y=rows["y"] > 0, w=weights))
    assert "counts" not in reprotree.run("train", *FIT, "--weight", "w", "-o", "model.json").stderr
    assert saved(reprotree)["score_splits"]


def test_hundreds_of_large_levels_may_interact_with_another_feature(reprotree):
    rng = np.random.default_rng(0)
    level, x = np.arange(30000) % 500, rng.choice([-1, 1], 30000)
    y = x * (2 + rng.choice([-1, 1], 500)[level]) + rng.normal(size=30000) / 4
    write(reprotree, pd.DataFrame({"level": level, "x": x, "y": y}))
    reprotree.train(*FIT, "--categorical", "level")
    assert loss(reprotree, "rows.csv") < 0.27
