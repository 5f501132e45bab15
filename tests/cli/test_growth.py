"""Constraints, limits on leaves and rows, and the tree methods."""

import itertools
import json
import random

import numpy as np
import pytest

from models import OBJECTIVES

FIT = ("rows.csv", "--label", "y")


def generate(reprotree, kind, *options, rows=1500, name="rows.csv"):
    """Returns the options that train on it."""
    reprotree.run("generate", kind, "--rows", rows, *options, "-o", name)
    return (*FIT, "--objective", kind, *["--group", "group"] * (kind == "ranking"))


def trees(reprotree):
    return json.loads((reprotree.folder / "model.json").read_text())["trees"]


@pytest.mark.parametrize("kind", ["regression", "binary", "quantile", "ranking"])
@pytest.mark.parametrize(
    "growth", ["", "--max-leaves 20 --reg-alpha 1", "--tree-method exact --subsample 0.5"]
)
def test_margins_are_monotone_on_a_dense_grid(reprotree, kind, growth):
    fit = generate(reprotree, kind, "--features", 4)
    fine, coarse = np.linspace(-3.5, 3.5, 36), [-1.5, 0.1, 2]
    grid = (",".join(map(str, row)) for row in itertools.product(fine, coarse, fine, coarse))
    reprotree.write("grid.csv", "\n".join(["x0,x1,x2,x3", *grid]))

    def slopes(*options):
        reprotree.train(*fit, "--rounds", 25, *growth.split(), *options)
        margins = np.reshape(reprotree.predict("grid.csv", "--output-margin"), (36, 3, 36, 3))
        return np.diff(margins, axis=0), -np.diff(margins, axis=2)

    assert all(slope.min() < 0 for slope in slopes())
    assert all(
        slope.min() == 0 < slope.max() for slope in slopes("--monotone-constraints", "x0:1,x2:-1")
    )


def test_features_of_different_sets_do_not_interact_on_a_dense_grid(reprotree):
    fit = generate(reprotree, "regression", "--features", 3)
    grid = (",".join(map(str, row)) for row in itertools.product(np.linspace(-3, 3, 20), repeat=3))
    reprotree.write("grid.csv", "\n".join(["x0,x1,x2", *grid]))

    def interactions(*options):
        reprotree.train(*fit, "--rounds", 30, *options)
        margins = np.reshape(reprotree.predict("grid.csv"), (20, 20, 20))
        return [
            np.abs(np.diff(np.diff(margins, axis=a), axis=b)).max() > 1e-12
            for a, b in ((0, 1), (0, 2), (1, 2))
        ]

    assert interactions() == [True, True, True]
    assert interactions("--interaction-constraints", "[[x0,x2],[x1,x2]]") == [False, True, True]
    assert interactions("--interaction-constraints", "[[0,1]]") == [True, False, False]


@pytest.mark.parametrize(
    ("option", "spellings"),
    [
        (
            "--monotone-constraints",
            [
                "x0:1,x2:-1",
                "(1,0,-1)",
                "[1, 0, -1]",
                "+1,0,-1",
                "{'X0': 1, \"x2\": -1}",
                "0:1,f2:-1",
            ],
        ),
        (
            "--interaction-constraints",
            ["[[x0,x1],[x2]]", "[0,1],[2]", '[ ["x1", "x0"] ]', "[[0,1]" + ",[2]" * 200 + "]"],
        ),
    ],
)
def test_constraints_are_read_as_people_write_them(reprotree, option, spellings):
    fit = (*generate(reprotree, "regression", "--features", 3, rows=300), "--rounds", 4)
    (fingerprint,) = {reprotree.train(*fit, option, spelling) for spelling in spellings}
    assert fingerprint != reprotree.train(*fit)
    reprotree.train(*fit, option, spellings[-1], "--rounds", 1)
    assert reprotree.train("rows.csv", "--resume", "model.json", "--rounds", 4) == fingerprint


@pytest.mark.parametrize(
    ("option", "text", "words"),
    [
        ("monotone", "age:1", 'there is no feature "age"'),
        ("monotone", "y:1", 'there is no feature "y"'),
        ("monotone", "(1,0)", "2 signs for 5 features"),
        ("monotone", "x0:2", '"2" is not 1, -1 or 0'),
        ("monotone", "x3:1", '"x3" is a category'),
        ("monotone", "x0:1,x0:-1", "two directions"),
        ("monotone", "(1,0,0,0,0", "cannot read its end"),
        ("interaction", "[[x0,age]]", 'there is no feature "age"'),
        ("interaction", "[[0,5]]", "from 0 to 4"),
        ("interaction", "x0,x1", "write it as in [["),
    ],
)
def test_a_bad_constraint_is_refused(reprotree, option, text, words):
    fit = generate(reprotree, "regression", "--features", 5, "--mixed", rows=50)
    assert words in reprotree.refuses(
        "train", *fit, f"--{option}-constraints", text, "-o", "m.json"
    )


def test_leaves_hold_enough_rows_whatever_their_weights(reprotree):
    fit = generate(reprotree, "binary", "--mixed", "--weight-spread", 3)
    reprotree.train(*fit, "--weight", "weight", "--min-child-samples", 17, "--rounds", 10)
    leaves = np.transpose(reprotree.predict("rows.csv", "--leaves"))
    assert min(np.unique(tree, return_counts=True)[1].min() for tree in leaves) == 17


def test_leaf_wise_growth_spends_its_leaves_on_more_gain(reprotree):
    fit = (*generate(reprotree, "regression"), "--rounds", 1, "--max-depth", 0)

    def gain(*options):
        reprotree.train(*fit, "--max-leaves", 23, *options)
        assert trees(reprotree)[0]["left"].count(-1) == 23
        return sum(trees(reprotree)[0]["gain"])

    assert gain() == gain("--grow-policy", "lossguide") > gain("--grow-policy", "depthwise")
    assert reprotree.train(*fit, "--max-leaves", 99999) == reprotree.train(*fit)


@pytest.mark.parametrize("kind", ["regression", "multiclass"])
def test_hist_with_a_bin_for_each_value_predicts_as_exact(reprotree, kind):
    """Scores are left out: predictions go by other ones than those of the training rows."""
    fit = (*generate(reprotree, kind, "--mixed"), "--rounds", 8, "--level-folds", 1)
    exact = reprotree.train(*fit, "--tree-method", "exact", model="exact.json")
    assert reprotree.train(*fit, "--max-bin", 65535) != exact
    assert reprotree.predict("rows.csv") == reprotree.predict("rows.csv", model="exact.json")


def test_exact_splits_between_any_two_of_many_values(reprotree):
    reprotree.write("rows.csv", "x,y\n" + "".join(f"{x},{int(x > 69998)}\n" for x in range(70003)))
    reprotree.train(*FIT, "--objective", "regression", "--tree-method", "exact", "--rounds", 1)
    assert trees(reprotree)[0]["value"][0] == 69998.5


CHOICES = {
    "--tree-method": ["approx", "exact"],
    "--max-leaves": [3, 12],
    "--grow-policy": ["depthwise"],
    "--max-bin": [7, 700],
    "--min-child-samples": [5, 30],
    "--max-delta-step": [0.1, 1],
    "--reg-alpha": [0.1],
    "--max-set-levels": [4],
    "--level-folds": [1, 2],
    "--min-level-rows": [25],
    "--subsample": [0.6],
    "--colsample-bytree": [0.8],
    "--colsample-bylevel": [0.7],
    "--colsample-bynode": [0.6],
    "--monotone-constraints": ["x0:1,x2:-1", "x1:-1"],
    "--interaction-constraints": ["[[0,1,3],[2,3,4,5]]"],
    "--grid-bits": [24, 40],
    "--grid-bound": ["largest"],
}
METRICS = {"binary": "auc,error", "multiclass": "auc,merror", "ranking": "ndcg@5,rmse"}


@pytest.mark.seeds(8)
def test_any_mix_of_features_has_one_fingerprint_under_every_perturbation(reprotree, seed):
    rng, kind = random.Random(seed), OBJECTIVES[seed % len(OBJECTIVES)]
    table = ["--mixed", "--features", 8] + ["--weight-spread", 2] * (rng.random() < 0.5)
    fit = generate(reprotree, kind, *table, "--seed", seed, rows=rng.randint(100, 700))
    options = ["--rounds", 5, "--max-depth", rng.randint(2, 6), "--min-child-weight", 0.01]
    options += ["--weight", "weight"] * ("--weight-spread" in table)
    options += ["--base-margin", "x7"] * (kind != "multiclass" and rng.random() < 0.3)
    for name, values in CHOICES.items():
        options += [name, rng.choice(values)] * (rng.random() < 0.45)
    if rng.random() < 0.6:
        generate(reprotree, kind, *table, rows=200, name="valid.csv")
        options += [
            "--valid",
            "valid.csv",
            "--early-stopping-rounds",
            1,
            "--metric",
            METRICS.get(kind, "auto"),
        ]
    report = json.loads(reprotree.run("verify", *fit, *options, "--json").stdout)
    assert {run["fingerprint"] for run in report["runs"]} == {reprotree.train(*fit, *options)}
    assert any(len(tree["left"]) > 1 for tree in trees(reprotree))


def test_repeated_constraints_add_up(reprotree):
    fit, option = (
        (*generate(reprotree, "regression", rows=300), "--rounds", 4),
        "--monotone-constraints",
    )
    assert reprotree.train(*fit, option, "x3:-1", option, "x2:1") == reprotree.train(
        *fit, option, "x3:-1,x2:1"
    )
