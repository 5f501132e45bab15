"""Where two of our models first part."""

import json

import numpy as np
import pytest

STEP = "x,z,y\n1,1,0\n2,3,0\n3,2,8\n4,4,8\n"
TRADED = STEP.replace("x,z", "z,x")  # it has the same fingerprint, and other predictions
STUMP = ("--label", "y", "--objective", "regression", "--rounds", 1, "--max-depth", 1)


def differ(reprotree, first, second, *options):
    """The report on a stump of the first table, and one of the second with more options."""
    a = reprotree.train(reprotree.write("a.csv", first), *STUMP, model="a.json")
    b = reprotree.train(reprotree.write("b.csv", second), *STUMP, *options, model="b.json")
    differs = a != b or second == TRADED
    done = reprotree.run("diff", "a.json", "b.json", "--json", status=int(differs))
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("kind", "second", "options"),
    [
        ("same", STEP.replace("x,z", "p,q"), ("--gamma", 1)),
        ("objective", STEP, ("--objective", "binary")),
        ("base-score", STEP, ("--base-score", 1)),
        ("same", "q,p,y\n1,1,0\n3,2,0\n2,3,8\n4,4,8\n", ()),
        ("split", TRADED, ()),
        ("split", STEP, ("--gamma", 1000)),
        ("cut", STEP.replace("3,2,8", "3.5,2,8"), ()),
        ("missing", STEP.replace("4,4,8", ",4,8"), ()),
        ("leaf", STEP, ("--reg-lambda", 2)),
        ("length", STEP, ("--rounds", 2)),
    ],
    ids=lambda value: value if isinstance(value, str) and "," not in value else "",
)
def test_each_kind_of_difference(reprotree, kind, second, options):
    assert differ(reprotree, STEP, second, *options)["kind"] == kind


def test_a_cut_has_its_distance_and_both_gains(reprotree):
    found = differ(reprotree, STEP, STEP.replace("3,2,8", f"{3 + 6 * 2.0**-51!r},2,8"))
    assert (found["ulps"], found["gain_ulps"], found["same_cuts"]) == (3, 0, False)
    gain = json.loads((reprotree.folder / "a.json").read_text())["trees"][0]["gain"][0]
    assert [side["gain"] for side in found["models"]] == [gain, gain]
    lines = reprotree.run("diff", "a.json", "b.json", status=1).stdout.splitlines()
    assert lines[0] == "tree 0, node 0: one feature is cut at different thresholds"
    assert lines[1].startswith('  a.json: "x" <= 2.5  yes 1, no 2')
    assert lines[-1] == "the models were trained on different cuts"


def test_a_distance_may_cross_zero(reprotree):
    found = differ(reprotree, STEP, STEP, "--base-score", -0.25)
    assert found["ulps"] == sum(int(np.float64(x).view(np.int64)) for x in (4, 0.25)) + 1
    assert found["same_cuts"]


def test_features_are_matched_by_name(reprotree):
    reprotree.train(reprotree.write("a.csv", STEP), *STUMP, model="a.json")
    swapped = reprotree.write("b.csv", "z,x,y\n1,1,0\n3,2,0\n2,3,8\n4,4,8\n")
    reprotree.train(swapped, *STUMP, model="b.json")
    reprotree.run("diff", "a.json", "b.json")


def test_levels_are_compared_by_name(reprotree):
    table = "c,y\nb,0\nb,0\nc,8\nd,8\nd,8\n"
    assert differ(reprotree, table, table.replace("c,8", "a,8"))["kind"] == "same"
    assert differ(reprotree, table, table.replace("b,0", "a,0"))["kind"] == "split"


@pytest.mark.seeds(4)
def test_the_first_difference_is_that_of_the_files(reprotree, seed):
    reprotree.run("generate", "multiclass", "--rows", 400, "--mixed", "--seed", seed, "-o", "r.csv")
    nodes = []
    for name, gamma in ("a.json", 0), ("b.json", 0.5):
        options = ("--gamma", gamma, "--keep-levels", "all")  # so that the codes agree
        reprotree.train("r.csv", "--label", "y", "--rounds", 9, *options, model=name)
        trees = json.loads((reprotree.folder / name).read_text())["trees"]
        nodes.append(
            [
                (t, n, *node)
                for t, tree in enumerate(trees)
                for n, node in enumerate(zip(tree["feature"], tree["value"], strict=True))
            ]
        )
    first = next(a[:2] for a, b in zip(*nodes, strict=False) if a != b)
    found = json.loads(reprotree.run("diff", "a.json", "b.json", "--json", status=1).stdout)
    assert (found["tree"], found["models"][0]["node"]) == first
