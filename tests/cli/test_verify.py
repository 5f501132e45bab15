import json

import numpy as np
import pandas as pd
import pytest
from datasets import DATASETS, arguments_for

from models import OBJECTIVES
from scale import FULL, long_case

SAMPLING = ("--subsample", 0.7, "--colsample-bytree", 0.7)


def verify(reprotree, *arguments, status=0):
    return json.loads(reprotree.run("verify", *arguments, "--json", status=status).stdout)


@pytest.fixture
def rows(reprotree):
    shape = ("--rows", 3000, "--mixed", "--weight-spread", 2)
    reprotree.run("generate", "binary", *shape, "-o", "rows.csv")
    return "rows.csv", "--label", "y", "--weight", "weight", "--rounds", 8


@pytest.mark.parametrize(
    "sampling", [pytest.param((), marks=long_case), SAMPLING], ids=["whole", "sampled"]
)
@pytest.mark.parametrize("name", DATASETS)
def test_every_public_set_has_one_fingerprint(reprotree, outside, name, sampling):
    rounds = 100 if FULL else 1 if name == "letter" else 3
    arguments = (*arguments_for(name, outside), "--rounds", rounds, *sampling)
    report = verify(reprotree, *arguments)
    assert {run["fingerprint"] for run in report["runs"]} == {reprotree.train(*arguments)}


def test_every_perturbation_is_tried(reprotree, rows):
    names = " / ".join(run["name"] for run in verify(reprotree, *rows)["runs"])
    isas = json.loads(reprotree.run("info", "--json").stdout)["isas"]
    kinds = [
        "repeat",
        "7 threads",
        "static",
        "guided",
        "OpenMP",
        "shuffled",
        "reversed",
        "sorted by label",
    ]
    kinds += ["device-wide", "per-segment", "2 shards", "3 shards", "5 shards", "resumed", *isas]
    kinds += ["columns shuffled", "columns reversed"]
    assert [kind for kind in kinds if kind not in names] == []


def many_levelled(objective, rows=900):
    """Shops and items with effects of their own, identifiers, a copy, and sparse indicators."""
    random = np.random.default_rng(1)
    shop, item, x = random.integers(0, 30, rows), random.zipf(1.4, rows), random.normal(size=rows)
    signal = np.sin(shop) + np.cos(item) + x / 2 + random.normal(size=rows) / 3
    frame = pd.DataFrame({"shop": [f"s{s}" for s in shop], "item": [f"i{i}" for i in item]})
    frame = frame.assign(id=[f"u{row}" for row in range(rows)], x=x.round(2), copy=x.round(2))
    frame = frame.assign(**{f"flag{k}": (frame.index % 50 == k).astype(int) for k in range(3)})
    grade = np.digitize(signal, [-0.7, 0.7])
    labels = {"binary": grade // 2, "multiclass": grade, "ranking": grade, "poisson": grade}
    return frame.assign(y=labels.get(objective, np.exp(signal).round(3)))


def test_no_objective_is_left_out(reprotree):
    refusal = reprotree.refuses("verify", "rows.csv", "--objective", "?")
    listed = refusal.partition("one of ")[2].partition(", not ")[0].split(", ")
    assert set(listed) == {"auto", *OBJECTIVES}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_many_levelled_columns_give_one_fingerprint(reprotree, objective):
    frame = many_levelled(objective)
    fit = ["rows.csv", "--label", "y", "--objective", objective, "--rounds", 4, *SAMPLING]
    fit += ["--valid", "rows.csv", "--max-set-levels", 12]
    if objective == "ranking":
        frame["query"] = frame.index % 90
        fit += ["--group", "query"]
    frame.to_csv(reprotree.folder / "rows.csv", index=False)
    runs = verify(reprotree, *fit)["runs"]
    fingerprint = reprotree.train(*fit)
    assert {run["fingerprint"] for run in runs} == {fingerprint}
    assert reprotree.train(*fit, "--level-folds", 1) != fingerprint  # so label statistics took part


@pytest.mark.parametrize(
    ("header", "monotone", "interactions"),
    [
        ("a,b,c,d,e", "a:-1,c:1", "[[a,b],[c,d,e]]"),
        ("a,b,c,d,e", "(-1,0,1,0,0)", "[0,f1],[2,3,4]"),
        ("4,00,0,01,x", "4:-1,0:1", "[4,00],[0,01,x]"),
    ],
    ids=["by name", "by position", "by names that look like positions"],
)
def test_constraints_follow_their_columns(reprotree, header, monotone, interactions):
    x = np.random.default_rng(1).normal(size=(300, 5)).round(2)
    cells = np.column_stack([x, np.sin(2 * x).sum(axis=1) + x[:, 0] * x[:, 4]])
    np.savetxt(reprotree.folder / "rows.csv", cells, "%g", ",", header=f"{header},y", comments="")
    fit = ("rows.csv", "--header=yes", "--label", "y", "--rounds", 3)
    each = ("--monotone-constraints", monotone), ("--interaction-constraints", interactions)
    runs = verify(reprotree, *fit, *each[0], *each[1])["runs"]
    fingerprint = reprotree.train(*fit, *each[0], *each[1])
    assert {run["fingerprint"] for run in runs} == {fingerprint}
    assert fingerprint not in [reprotree.train(*fit, *alone) for alone in each]


def test_reversing_the_columns_exposes_a_learner_that_goes_by_their_order(reprotree):
    """The control's two fingerprints are those of the two files."""
    fit = ("--label", "y", "--rounds", 2, *SAMPLING)
    frame = many_levelled("regression", 200)
    frame.to_csv(reprotree.folder / "rows.csv", index=False)
    frame.iloc[:, ::-1].to_csv(reprotree.folder / "reversed.csv", index=False)
    files = "rows.csv", "reversed.csv"
    control = verify(reprotree, "rows.csv", *fit)["controls"][-1]
    expected = [reprotree.train(file, *fit, "--column-order", "given") for file in files]
    assert control["fingerprints"] == expected
    assert not control["same"]


@pytest.mark.parametrize("option", [("--column-order", "given"), ("--numerics", 1)])
def test_a_column_order_that_was_asked_for_is_kept_and_mentioned(reprotree, rows, option):
    printed = reprotree.run("verify", *rows, "--rounds", 2, *option).stdout.splitlines()
    lines = [line for line in printed if line.startswith("columns ")]
    assert len(lines) == 2
    assert all("not run: --column-order given" in line for line in lines)
    assert printed[-1].startswith("Reproducible: all")
    assert "The columns kept their order" in printed[-1]


def test_each_control_differs(reprotree, rows):
    """Only one exp in a thousand depends on FMA, so libm's control needs many distinct margins."""
    controls = verify(reprotree, *rows, "--subsample", 0.8, "--rounds", 20)["controls"]
    given_up = ["sums", "sums32", "bins", "sampling", "libm", "column-order"]
    assert [c["relax"] for c in controls] == given_up
    for control in controls:
        if "FMA" not in control.get("skipped", ""):
            assert len(set(control["fingerprints"])) == 2, control
            assert not control["same"], control


def test_relaxing_nothing_by_name_leaves_the_controls(reprotree, rows):
    usual = (*rows, "--rounds", 1, "--threads", 1)
    libm = verify(reprotree, *usual)["controls"][4]
    for spelling in ("--relax", "none"), ("--relax=none",):
        assert verify(reprotree, *usual, *spelling)["controls"][4] == libm


@pytest.mark.parametrize(
    ("relax", "exposed_by", "hidden_from"),
    [
        ("sums", "rows reversed", "per-segment evaluator"),
        ("bins", "2 shards", "7 threads"),
        ("sampling", "rows reversed", "7 threads"),
    ],
)
def test_a_relaxed_model_fails_the_check(reprotree, rows, relax, exposed_by, hidden_from):
    options = ("--subsample", 0.8, "--relax", relax, "--threads", 1, "--evaluator", "per-segment")
    report = verify(reprotree, *rows, *options, status=1)
    same = {run["name"]: run["same"] for run in report["runs"]}
    assert not report["reproducible"]
    assert same[hidden_from]
    assert not same[exposed_by]


def test_the_table_shows_the_fingerprint_on_every_line_before_the_controls(reprotree, rows):
    runs, controls, summary = reprotree.run("verify", *rows).stdout.split("\n\n")
    fingerprint = reprotree.train(*rows)
    assert all(fingerprint in line for line in runs.splitlines())
    assert "--relax sampling" in controls
    assert "set --subsample below 1" in controls
    assert summary.startswith(f"Reproducible: all {len(runs.splitlines())} runs")


def test_rows_may_come_from_a_pipe(reprotree, rows):
    text = (reprotree.folder / rows[0]).read_text()
    assert reprotree.train(*rows) in reprotree.run("verify", "-", *rows[1:], input=text).stdout


def test_a_control_that_overflows_leaves_the_verdict(reprotree):
    rows = reprotree.write("rows.csv", "x,y\n1,1e39\n2,3e39\n3,9e39\n")
    report = verify(reprotree, rows, "--label", "y", "--rounds", 2)
    assert report["reproducible"]
    assert "not finite" in report["controls"][1]["skipped"]
