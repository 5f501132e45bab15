"""`check` passes honest models, and finds what was altered in others whose hashes fit."""

import json
import math

import pytest
from forging import sealed
from goldens import GOLDENS

from scale import FULL

FIT = (
    "rows.csv",
    "--label",
    "y",
    "--rounds",
    40,
    "--max-depth",
    4,
    "--many-levels",
    3,
    "--subsample",
    0.8,
)


@pytest.fixture
def model(reprotree):
    reprotree.run("generate", "multiclass", "--rows", 600, "--mixed", "-o", "rows.csv")
    reprotree.train(*FIT)
    return json.loads((reprotree.folder / "model.json").read_text())


def check(reprotree, *options, status=0, model="model.json", rows="rows.csv"):
    return json.loads(reprotree.run("check", model, rows, "--json", *options, status=status).stdout)


def finding(reprotree, model, *options):
    return check(reprotree, *options, status=1, model=reprotree.write("forged.json", sealed(model)))


@pytest.mark.parametrize("golden", GOLDENS if FULL else GOLDENS[::5], ids=str)
def test_every_kind_of_model_passes(reprotree, golden):
    reprotree.train(*golden.arguments(reprotree))
    assert check(reprotree, "--spot", 3)["holds"]
    assert check(reprotree)["holds"]


def test_any_order_and_any_threads(reprotree, model):
    assert model["score_splits"]
    header, *rows = (reprotree.folder / "rows.csv").read_text().splitlines()
    other = "\n".join(",".join(line.split(",")[::-1]) for line in [header, *sorted(rows)])
    same = reprotree.write("same.json", sealed(model))
    for threads in 1, 2:
        found = check(
            reprotree, "--threads", threads, model=same, rows=reprotree.write("other.csv", other)
        )
        assert (found["rounds"], found["fingerprint"]) == (list(range(40)), model["fingerprint"])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("what", ["leaf", "threshold", "cover", "round"])
def test_an_altered_tree_is_found(reprotree, model, what, threads):
    tree, categories = (
        model["trees"][13 * 4 + 2],
        [f["feature"] for f in model["features"]["categorical"]],
    )
    cuts = [
        n for n, f in enumerate(tree["feature"]) if tree["left"][n] >= 0 and f not in categories
    ]
    node = {"leaf": len(tree["left"]) - 1, "round": 0}.get(what, cuts[-1])
    if what == "round":
        tree |= model["trees"][12 * 4 + 2]
    else:
        column = tree["cover" if what == "cover" else "value"]
        column[node] = math.nextafter(column[node], math.inf)
    found = finding(reprotree, model, "--threads", threads)
    assert found["place"] == {"round": 13, "output": 2, "node": node}
    assert found["published"] != found["rebuilt"]


def test_an_altered_set_or_start_is_found(reprotree, model):
    split = model["score_splits"][-1]
    split["apart"] = f"{int(split['apart'][0], 16) ^ 1:x}{split['apart'][1:]}"
    assert "by the set" in finding(reprotree, model)["published"]
    model["base_margins"][3] += 1e-15
    found = finding(reprotree, model, "--spot", 1)
    assert (found["place"], found["rebuilt"].split()[:3]) == (None, ["the", "base", "margin"])


def test_one_changed_label_is_found(reprotree, model):
    header, first, *rows = (reprotree.folder / "rows.csv").read_text().splitlines()
    other = next(row for row in rows if row.rpartition(",")[2] != first.rpartition(",")[2])
    changed = f"{first.rpartition(',')[0]},{other.rpartition(',')[2]}"
    reprotree.write("other.csv", "\n".join([header, changed, *rows]))
    assert (
        "did NOT make"
        in reprotree.run("check", "model.json", "other.csv", "--spot", 1, status=1).stdout
    )


def test_a_spot_check_finds_the_rounds_that_it_draws(reprotree, model):
    draws = [check(reprotree, "--spot", 5) for _ in range(2)]
    assert draws[0]["seed"] != draws[1]["seed"]
    assert check(reprotree, "--spot", 5, "--seed", draws[0]["seed"]) == draws[0]
    misses = [math.comb(40 - altered, 5) / math.comb(40, 5) for altered in range(40)]
    assert draws[0]["rounds_caught"] == next(m for m, miss in enumerate(misses) if miss <= 0.05)

    last = check(reprotree, "--spot", 5, "--seed", 1)["rounds"][-1]
    model["trees"][4 * last]["gain"][0] *= 2
    assert finding(reprotree, model, "--spot", 5, "--seed", 1)["place"]["round"] == last
    other = next(
        s for s in range(2, 99) if last not in check(reprotree, "--spot", 5, "--seed", s)["rounds"]
    )
    assert check(reprotree, "--spot", 5, "--seed", other, model="forged.json")["holds"]


def test_classes_cannot_trade_names(reprotree, model):
    model["label"]["spellings"] = model["label"]["classes"][::-1]
    assert "label" in reprotree.refuses(
        "check", reprotree.write("x.json", sealed(model)), "rows.csv"
    )


def test_a_label_that_the_objective_cannot_take_is_a_difference(reprotree):
    rows = [f"{i},{i % 2}" for i in range(50)]
    reprotree.train(reprotree.write("rows.csv", "\n".join(["x,y", *rows])), "--label", "y")
    reprotree.write("rows.csv", "\n".join(["x,y", *rows[1:], "0,2"]))
    assert "more than two values" in check(reprotree, status=1)["rebuilt"]


def test_a_model_that_uses_fewer_rounds_says_so(reprotree, model):
    reprotree.write("model.json", sealed(model | {"best_round": 3}))
    assert "only the first 4" in reprotree.run("check", "model.json", "rows.csv").stdout
