"""Inputs on which careless defaults give a wrong model."""

import json
import random

import numpy as np
import pytest

from models import NUMERIC_OBJECTIVES


def report(reprotree, *options):
    return json.loads(reprotree.run("train", *options, "-o", "model.json", "--json").stdout)


@pytest.mark.parametrize("objective", ["gamma", "poisson", "tweedie"])
def test_a_log_link_does_not_overshoot(reprotree, objective):
    rows = reprotree.write("rows.csv", "x,y\n" + "0,1\n1,1000\n" * 1000)
    reprotree.train(rows, "--label", "y", "--objective", objective)
    assert np.ravel(reprotree.predict(rows))[:2] == pytest.approx([1, 1000], rel=0.1)


@pytest.mark.parametrize("objective", NUMERIC_OBJECTIVES)
@pytest.mark.parametrize("noise", [0, 1, 10])
def test_labels_may_span_ten_orders_of_magnitude(reprotree, objective, noise):
    """The noise is in orders of magnitude too, and at 10 hides the feature."""
    rng = random.Random(noise)
    places = [rng.uniform(-5, 5) for _ in range(2000)]
    lines = (f"{x},{10 ** ((x + 5 + noise * rng.random()) % 10 - 5)}\n" for x in places)
    fit = (reprotree.write("rows.csv", "x,y\n" + "".join(lines)), "--label", "y")
    fit += ("--objective", objective)
    (constant,) = report(reprotree, *fit, "--rounds", 0)["metrics"].values()
    (fitted,) = report(reprotree, *fit)["metrics"].values()
    assert fitted < constant
    assert np.isfinite(reprotree.predict("rows.csv")).all()


@pytest.mark.parametrize("objective", ["gamma", "poisson", "tweedie"])
@pytest.mark.parametrize("unit", [1e-12, 1e-5, 0.01])
def test_rates_may_have_any_unit(reprotree, objective, unit):
    rows = reprotree.write("rows.csv", "x,y\n" + f"0,{unit}\n1,{5 * unit}\n" * 200)
    reprotree.train(rows, "--label", "y", "--objective", objective)
    assert np.ravel(reprotree.predict(rows))[:2] / unit == pytest.approx([1, 5], rel=0.02)


def test_rare_counts_keep_the_usual_penalties(reprotree):
    rows = reprotree.write("rows.csv", "x,y\n" + ("0,0\n1,0\n" * 50 + "1,1\n") * 10)
    fit = (rows, "--label", "y", "--objective", "poisson")
    usual = ("--reg-lambda", 1, "--min-child-weight", 1)
    assert reprotree.train(*fit) == reprotree.train(*fit, *usual)


def test_a_metric_that_is_only_watched_does_not_stop_training(reprotree, outside):
    """With so few positives, the error stays that of a constant for the first rounds."""
    rng = random.Random(0)
    lines = [line for line in outside("data/adult.data").read_text().splitlines() if line]
    rows = [line for line in lines if "<=50K" in line or rng.random() < 1 / 6]
    reprotree.write("rows.csv", "\n".join(rows[::2]))
    reprotree.write("valid.csv", "\n".join(rows[1::2]))
    fit = ("rows.csv", "--label", 14, "--valid", "valid.csv", "--early-stopping-rounds", 10)
    both = report(reprotree, *fit, "--metric", "error,logloss")
    assert both["best_round"] > 30
    assert both["fingerprint"] == report(reprotree, *fit, "--metric", "logloss")["fingerprint"]


def test_a_number_of_leaves_lifts_the_default_depth(reprotree):
    reprotree.run("generate", "regression", "--rows", 3000, "-o", "rows.csv")
    fit = ("train", "rows.csv", "--label", "y", "--rounds", 1, "--num-leaves", 255, "-q")

    def leaves_and_warnings(*options):
        said = reprotree.run(*fit, *options, "-o", "model.json").stderr
        (tree,) = json.loads((reprotree.folder / "model.json").read_text())["trees"]
        return tree["left"].count(-1), said

    assert leaves_and_warnings() == (255, "")
    leaves, said = leaves_and_warnings("--max-depth", 4)
    assert leaves == 16
    assert "only 16 leaves" in said


def test_an_alpha_of_two_meanings_is_refused(reprotree):
    objective, meant = "pseudo-huber", "huber-slope"
    reprotree.run("generate", "regression", "--rows", 50, "-o", "rows.csv")
    fit = ("rows.csv", "--label", "y", "--objective", objective)
    assert meant in reprotree.refuses("train", *fit, "--alpha", 0.9, "-o", "model.json")
    assert reprotree.train(*fit, "--reg-alpha", 0.9) != reprotree.train(*fit, f"--{meant}", 0.9)


def test_the_order_of_equal_columns_does_not_decide_a_prediction(reprotree):
    asked = reprotree.write("asked.csv", "a,b\n0,1\n")
    stump = ("--label", "y", "--objective", "regression", "--rounds", 1, "--max-depth", 1)
    stump += ("--learning-rate", 1, "--reg-lambda", 0)

    def prediction(header, *options):
        rows = reprotree.write("rows.csv", f"{header}\n0,0,0\n0,0,0\n1,1,1\n1,1,1\n")
        reprotree.train(rows, *stump, *options)
        return reprotree.predict(asked)

    assert prediction("a,b,y") == prediction("b,a,y") == [[0]]
    assert prediction("b,a,y", "--column-order", "given") == [[1]]


def test_weights_may_add_up_to_one(reprotree):
    lines = reprotree.run("generate", "binary", "--rows", 1024, "--mixed").stdout.splitlines()
    reprotree.write("rows.csv", "\n".join([f"w,{lines[0]}", *(f"{2**-10},{x}" for x in lines[1:])]))
    reprotree.train("rows.csv", "--label", "y", "--ignore", "w")
    plain = np.ravel(reprotree.predict("rows.csv"))
    reprotree.train("rows.csv", "--label", "y", "--weight", "w")
    assert np.abs(np.ravel(reprotree.predict("rows.csv")) - plain).mean() < 0.05 < plain.std()


def test_a_constraint_by_position_needs_one_order_of_the_columns(reprotree):
    files = reprotree.write("1.csv", "b,a,y\n1,2,3\n"), reprotree.write("2.csv", "a,b,y\n4,5,7\n")
    fit = (*files, "--label", "y")
    for option, text in [("monotone", "(1,-1)"), ("monotone", "0:1"), ("interaction", "[[0]]")]:
        refusal = reprotree.refuses("train", *fit, f"--{option}-constraints", text, "-o", "m.json")
        assert "must name its features" in refusal
    reprotree.train(*fit, "--monotone-constraints", "b:1", "--interaction-constraints", "[[a]]")


def test_a_leaf_of_a_few_zeros_falls_by_a_bounded_step(reprotree):
    rows = reprotree.write("rows.csv", "x,y\n" + "0,0\n" * 3 + "1,0\n1,2000\n" * 50)
    fit = ("--objective", "tweedie", "--rounds", 10, "--split-shrinkage", 0)
    reprotree.train(rows, "--label", "y", *fit)
    assert reprotree.predict(rows)[0][0] == pytest.approx(100_000 / 103 / 2, rel=0.01)


@pytest.mark.parametrize("objective", ["poisson", "tweedie"])
def test_many_rows_may_lie_a_million_times_below_the_others(reprotree, objective):
    """The labels have the variance that the objective supposes."""
    rng, power = random.Random(0), {"poisson": 1, "tweedie": 1.5}[objective]
    means = [1e2, 1e8] * 2000
    lines = (f"{mean},{abs(rng.gauss(mean, mean ** (power / 2)))}\n" for mean in means)
    rows = reprotree.write("rows.csv", "x,y\n" + "".join(lines))
    reprotree.train(rows, "--label", "y", "--objective", objective)
    assert np.ravel(reprotree.predict(rows))[:2] == pytest.approx([1e2, 1e8], rel=0.1)


def test_resuming_on_rows_too_light_to_split_says_so(reprotree):
    rows = reprotree.write("rows.csv", "x,y,w\n" + "0,0,1\n1,5,1\n" * 50)
    light = reprotree.write("light.csv", "x,y,w\n" + "0,0,0.01\n1,5,0.01\n" * 50)
    reprotree.train(rows, "--label", "y", "--weight", "w", "--rounds", 2)
    resumed = ("--resume", "model.json", "--rounds", 4, "-o", "more.json")
    assert "no new tree has a split" in reprotree.run("train", light, *resumed).stderr
    assert "no new tree" not in reprotree.run("train", rows, *resumed).stderr
