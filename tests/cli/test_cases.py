"""Small inputs on which other learners have given wrong or unrepeatable answers."""

import json
import math
import random
from itertools import permutations

import pytest
from datasets import arguments_for

INF, NAN = math.inf, math.nan
UNPENALISED = ("--learning-rate", 1, "--reg-lambda", 0, "--min-child-weight", 0)
STUMP = ("--objective", "regression", "--rounds", 1, "--max-depth", 1, *UNPENALISED)


def write_rows(reprotree, rows, name="rows.csv"):
    """The last column is the label, y."""
    rows = list(rows)
    header = [*(f"x{i}" for i in range(len(rows[0]) - 1)), "y"]
    return reprotree.write(name, "\n".join(",".join(map(str, row)) for row in [header, *rows]))


def stump(reprotree, x, y, base_score=0, at=None):
    """Each prediction is its leaf's mean label, by way of the saved model."""
    rows = write_rows(reprotree, zip(x, y, strict=True))
    reprotree.train(rows, "--label", "y", *STUMP, "--base-score", base_score)
    asked = write_rows(reprotree, ((value, 0) for value in at or x))
    return [prediction for (prediction,) in reprotree.predict(asked)]


def test_labels_that_cancel_do_so_in_every_order(reprotree):
    rows = [(0, 2**60), (0, 1), (0, -(2**60)), (0, 1), (1, 5)]
    for order in permutations(rows):
        assert stump(reprotree, *zip(*order, strict=True), at=[0, 1]) == [0.5, 5]


@pytest.mark.parametrize("exponent", [-1070, -600, -60, 60, 600, 1020])
def test_labels_may_have_any_scale(reprotree, exponent):
    y = [2.0**exponent, 3 * 2.0**exponent]
    assert stump(reprotree, [0, 1], y) == y


@pytest.mark.parametrize("offset", [10**9, 2**51, -(10**15)])
def test_labels_may_share_a_large_offset(reprotree, offset):
    y = [offset, offset + 1]
    assert stump(reprotree, [0, 1], y, base_score="auto") == y


@pytest.mark.parametrize(
    "x",
    [
        (20180131, 20180132),
        (2**53 - 1, 2**53),
        (0.671, math.nextafter(0.671, 1)),
        (math.nextafter(0.671, 0), 0.671),
        (0, 5e-324),
        (-5e-324, -0.0),
        (1.7976931348623155e308, 1.7976931348623157e308),
        (1.7976931348623157e308, INF),
        (-INF, -1.7976931348623157e308),
        (-INF, INF),
    ],
    ids=str,
)
def test_neighbouring_values_are_told_apart(reprotree, x):
    assert stump(reprotree, x, [0, 1]) == [0, 1]


def test_infinity_is_a_value_and_nan_is_missing(reprotree):
    assert stump(reprotree, [0, 1, INF, NAN, NAN], [0, 0, 0, 1, 1]) == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("x", [[-0.0, 0.0, 1], [0.0, -0.0, 1]])
def test_both_zeros_are_one_value(reprotree, x):
    assert stump(reprotree, x, [0, 2, 5]) == [1, 1, 5]


def test_a_constant_column_splits_only_from_its_missing_cells(reprotree):
    assert stump(reprotree, [7, 7, 7], [1, 2, 6]) == [3, 3, 3]
    assert stump(reprotree, [7, 7, NAN, NAN], [0, 0, 1, 1]) == [0, 0, 1, 1]


@pytest.mark.parametrize(("few", "many"), ["ab", "ba"])
def test_an_unseen_level_goes_to_the_heavier_child(reprotree, few, many):
    x, y = [few] * 30 + [many] * 70, [5] * 30 + [-5] * 70
    assert stump(reprotree, x, y, at=["z", "", few, many]) == [-5, -5, 5, -5]


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]], ids=str)
def test_saturated_probabilities_stay_finite(reprotree, y):
    rows = write_rows(reprotree, zip([0, 0, 1, 1], y, strict=True))
    reprotree.train(rows, "--label", "y", "--objective", "binary", "--rounds", 2000, *UNPENALISED)
    trees = json.loads((reprotree.folder / "model.json").read_text())["trees"]
    metrics = reprotree.run("eval", "model.json", rows, "--metric", "logloss,rmse", "--json").stdout
    assert all(math.isfinite(float(value)) for tree in trees for value in tree["value"])
    assert all(math.isfinite(m) for (m,) in reprotree.predict(rows, "--output-margin"))
    assert [round(p, 12) for (p,) in reprotree.predict(rows)] == y
    assert all(0 <= value < 1e-12 for value in json.loads(metrics).values())


@pytest.mark.seeds(6)
def test_one_hot_splits_match_a_table_encoded_by_hand(reprotree, seed):
    rng = random.Random(seed)
    count = rng.choice([10, 10, 200, 2000])
    rows = [(*rng.choices("abcd", k=3), rng.gauss(0, 1)) for _ in range(count)]
    encoded = [(*(int(x == level) for x in row[:3] for level in "abcd"), row[3]) for row in rows]
    predictions = []
    for table in rows, encoded:
        file = write_rows(reprotree, table)
        reprotree.train(file, "--label", "y", "--max-cat-to-onehot", 5, "--rounds", 5)
        predictions.append(reprotree.predict(file))
    assert predictions[0] == predictions[1]


@pytest.mark.parametrize("stops", [[4, 10], range(1, 11)], ids=["4 + 6", "ten of 1"])
def test_resuming_in_new_processes_writes_the_unbroken_model(reprotree, stops):
    reprotree.run("generate", "binary", "--rows", 2000, "--mixed", "-o", "rows.csv")
    options = ("rows.csv", "--label", "y", "--subsample", 0.5, "--colsample-bytree", 0.5)
    reprotree.train(*options, "--rounds", 10, model="whole.json")
    reprotree.train(*options, "--rounds", stops[0])
    for rounds in stops[1:]:
        reprotree.train("rows.csv", "--resume", "model.json", "--rounds", rounds)
    resumed, whole = (reprotree.folder / name for name in ("model.json", "whole.json"))
    assert resumed.read_bytes() == whole.read_bytes()


def test_column_sampling_offers_every_column(reprotree, outside):
    reprotree.train(*arguments_for("higgs", outside), "--colsample-bytree", 0.25)
    trees = json.loads((reprotree.folder / "model.json").read_text())["trees"]
    used = [set(tree["feature"]) - {-1} for tree in trees]
    assert max(map(len, used)) == 7
    assert set().union(*used) == set(range(28))


@pytest.mark.parametrize("exponent", [-1000, -600, 0, 600, 1000])
def test_rmse_may_have_any_scale(reprotree, exponent):
    size = 3 * 2.0**exponent
    rows = write_rows(reprotree, [(0, size), (0, -size)])
    reprotree.train(rows, "--label", "y", *STUMP)
    assert json.loads(reprotree.run("eval", "model.json", rows, "--json").stdout) == {"rmse": size}
