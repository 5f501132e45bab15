"""`cv`, holding rows out, several outputs and the peers' names, on the command line."""

import json
import random

import pytest

FIT = ("rows.csv", "--label", "y", "--max-depth", 3)


@pytest.fixture(autouse=True)
def rows(reprotree):
    reprotree.run("generate", "regression", "--rows", 400, "--mixed", "-o", "rows.csv")


def test_each_fold_is_a_model_that_train_gives(reprotree):
    stopping = ("--eta", 0.9, "--early-stopping-rounds", 2)
    found = json.loads(reprotree.run("cv", *FIT, *stopping, "--folds", 3, "--json").stdout)
    assert len(found["curves"]["valid-rmse-mean"]) == found["rounds"] + 2
    assert found["valid-rmse-mean"] == min(found["curves"]["valid-rmse-mean"])
    one = ("--eta", 0.9, "--rounds", found["rounds"], "--folds", 3, "--fold", 3)
    assert reprotree.train(*FIT, *one) == found["fold-3"]
    assert "--fold" in reprotree.refuses("train", *FIT, "--folds", 3, "-o", "model.json")


def test_a_fit_that_holds_rows_out_reports_them_and_replays(reprotree):
    stopping = ("--eta", 0.9, "--early-stopping-rounds", 2, "--validation-fraction", 0.3)
    train = ("train", *FIT, *stopping, "-o", "model.json", "--record", "record.json", "--json")
    found = json.loads(reprotree.run(*train).stdout)
    assert found["metrics"]["valid-rmse"] == min(found["curves"]["valid-rmse"])
    reprotree.run("replay", "record.json")


@pytest.mark.seeds(6)
def test_columns_that_only_held_out_rows_tell_apart_may_come_in_any_order(reprotree, seed):
    rng = random.Random(seed)
    x = [[int(rng.random() < 0.025) for _ in range(120)] for _ in range(80)]
    y = [round(2 * sum(row[:40]) + rng.gauss(0, 0.3), 3) for row in x]
    names, fingerprints = [f"c{c}" for c in range(120)], set()
    for step, header in (1, []), (-1, []), (-1, [[*names, "y"]]):
        rows = header + [[*row[::step], label] for row, label in zip(x, y, strict=True)]
        reprotree.write("rows.csv", "\n".join(",".join(map(str, row)) for row in rows))
        stopping = ("--validation-fraction", 0.25, "--early-stopping-rounds", 5)
        fingerprints.add(reprotree.train("rows.csv", "--label", 120, *stopping))
    assert len(fingerprints) == 1


def test_outputs_are_named_by_their_labels_or_quantiles(reprotree):
    reprotree.train("rows.csv", "--label", "y,x0", "--rounds", 2)
    assert reprotree.run("predict", "model.json", "rows.csv").stdout.startswith(
        "prediction_y,prediction_x0\n"
    )
    assert "2 labels, not 1" in reprotree.refuses("eval", "model.json", "rows.csv", "--label", "y")
    assert "one for each" in reprotree.refuses("export", "model.json", "-o", "out.json")
    reprotree.train(*FIT, "--objective", "quantile", "--quantile-alpha", "0.1,0.9", "--rounds", 2)
    header = reprotree.run("predict", "model.json", "rows.csv", "--contribs").stdout.split()[0]
    assert header.startswith("shap_0.1:x0,")
    assert header.endswith(",bias_0.9")


def test_several_labels_by_position(reprotree):
    lines = [f"{i % 7},{i % 5},{i % 7 + i % 3},{i % 3}" for i in range(60)]
    reprotree.train(reprotree.write("bare.csv", "\n".join(lines)), "--label", "2,0", "--rounds", 2)
    features = "\n".join(",".join(line.split(",")[1::2]) for line in lines)
    assert reprotree.predict(reprotree.write("new.csv", features)) == reprotree.predict("bare.csv")


def test_the_peers_names(reprotree):
    theirs = ("--num_iterations", 3, "--lambda_l1", 1, "--boosting", "gbdt", "--verbosity", -1)
    assert reprotree.train(*FIT, *theirs) == reprotree.train(*FIT, "--rounds", 3, "--reg-alpha", 1)
    assert "only plain" in reprotree.refuses(
        "train", *FIT, "--boosting", "dart", "-o", "model.json"
    )
