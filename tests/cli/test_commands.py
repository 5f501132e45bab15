"""What each command prints."""

import csv
import io
import json
import os
import pty

import numpy as np
import pytest

FIT = ("rows.csv", "--label", "y", "--rounds", 6)


@pytest.fixture(autouse=True)
def tables(reprotree):
    for seed, name in enumerate(["rows.csv", "test.csv"]):
        reprotree.run("generate", "binary", "--rows", 600, "--mixed", "--seed", seed, "-o", name)


def test_train_says_what_it_inferred_unless_quiet(reprotree):
    notes = reprotree.run("train", *FIT, "-o", "model.json").stderr
    assert "600 rows of 10 features" in notes
    assert "objective binary" in notes
    assert reprotree.run("train", *FIT, "-o", "model.json", "--quiet").stderr == ""


def test_validation_scores_are_those_of_eval(reprotree):
    options = ("--valid", "test.csv", "--valid", "rows.csv", "--metric", "error")
    options += ("--metric", "logloss", "-o", "model.json")
    report = json.loads(reprotree.run("train", *FIT, *options, "--json").stdout)
    for name, file in ("train", "rows.csv"), ("valid", "test.csv"), ("valid2", "rows.csv"):
        scores = json.loads(reprotree.run("eval", "model.json", file, "--json").stdout)
        assert scores == {m: report["metrics"][f"{name}-{m}"] for m in ("logloss", "error")}
    assert len(report["curves"]["valid-logloss"]) == 6
    assert report["curves"]["valid-logloss"][-1] == report["metrics"]["valid-logloss"]

    plain = reprotree.run("train", *FIT, *options)
    *scores, last = (line.split() for line in plain.stdout.splitlines())
    assert {name: float(value) for name, value in scores} == report["metrics"]
    assert last == ["fingerprint", report["fingerprint"]]
    assert "round 5  valid-logloss" in plain.stderr
    assert reprotree.train(*FIT) == report["fingerprint"]


def test_the_progress_bar_is_only_for_a_terminal(reprotree):
    ours, theirs = pty.openpty()
    reprotree.train(*FIT, stderr=theirs)
    os.close(theirs)
    shown = b""
    while not shown.endswith(b"\r\x1b[K"):
        shown += os.read(ours, 4096)
    os.close(ours)
    assert b"[####....................] 1/6" in shown
    assert "\x1b" not in reprotree.run("train", *FIT, "-o", "model.json").stderr


def test_options_take_the_spellings_of_xgboost(reprotree):
    theirs = ("--max_depth=3", "--eta", 0.3, "--n_estimators", 4, "--objective=binary:logistic")
    ours = ("--max-depth", 3, "--learning-rate", 0.3, "--rounds", 4)
    assert reprotree.train(*FIT, *theirs) == reprotree.train(*FIT, *ours) != reprotree.train(*FIT)


def test_a_list_may_be_given_in_parts(reprotree):
    whole = reprotree.train(*FIT, "--ignore", "x0,x1")
    assert reprotree.train(*FIT, "--ignore", "x0", "--ignore", "x1") == whole
    assert reprotree.train(*FIT, "--ignore", "x1") != whole


def test_the_same_command_line_resumes(reprotree):
    options = (*FIT, "--ignore", "x0", "--categorical", "x2", "--subsample", 0.5)
    reprotree.train(*options, "--rounds", 2)
    assert reprotree.train(*options, "--resume", "model.json") == reprotree.train(*options)


def test_a_coarse_grid_gets_a_warning(reprotree):
    reprotree.run("generate", "regression", "--rows", 600, "-o", "rows.csv")
    warning = reprotree.run("train", *FIT, "-o", "model.json", "--quiet", "--grid-bits", 11).stderr
    assert warning.startswith("reprotree: warning: in round ")
    assert "raise grid-bits" in warning


@pytest.mark.parametrize(
    ("labels", "header", "margin_header"),
    [
        ([1.5, 2.5, 3.5], ["prediction"], ["prediction"]),
        (["yes", "no"], ["p_yes"], ["margin_yes"]),
        ([10, 9], ["p_10"], ["margin_10"]),
        (["=1+1", 'a,"b"', "é\nz"], ["p_=1+1", 'p_a,"b"', "p_é\nz"], None),
    ],
)
def test_predict_names_its_columns(reprotree, labels, header, margin_header):
    table = io.StringIO()
    csv.writer(table).writerows([("x", "y"), *enumerate(labels * 2)])
    reprotree.train(reprotree.write("rows.csv", table.getvalue()), "--label", "y")
    for options, expected in ((), header), (("--output-margin",), margin_header):
        printed = reprotree.run("predict", "model.json", "rows.csv", *options).stdout
        names, *rows = csv.reader(io.StringIO(printed))
        assert names == expected or not expected
        assert [len(row) for row in rows] == [len(header)] * 2 * len(labels)


def test_predict_writes_to_a_file_what_it_prints(reprotree):
    reprotree.train(*FIT)
    printed = reprotree.run("predict", "model.json", "test.csv").stdout
    assert reprotree.run("predict", "model.json", "test.csv", "-o", "p.csv").stdout == ""
    assert (reprotree.folder / "p.csv").read_text() == printed


def test_generate_writes_one_table_as_text_or_as_an_array(reprotree):
    """The table is wide enough to be written in two blocks."""
    for name in "wide.csv", "wide.npy":
        shape = ("--rows", 1100, "--features", 1000, "--weight-spread", 1)
        reprotree.run("generate", "regression", *shape, "-o", name)
    array = np.load(reprotree.folder / "wide.npy")
    assert array.shape == (1100, 1002)
    assert len(np.unique(array, axis=0)) == 1100
    assert (array == np.loadtxt(reprotree.folder / "wide.csv", delimiter=",", skiprows=1)).all()


def test_info_reports_the_choices_that_it_was_given(reprotree):
    options = ("info", "--threads", 37, "--isa", "portable")
    facts = json.loads(reprotree.run(*options, "--json").stdout)
    assert (facts["threads"], facts["isa"], facts["numerics"]) == (37, "portable", 2)
    assert [line.split()[0] for line in reprotree.run(*options).stdout.splitlines()] == list(facts)
    assert reprotree.run("--version").stdout == f"reprotree {facts['version']}\n"


def test_resuming_on_other_rows_gets_a_warning(reprotree):
    reprotree.train(*FIT)
    resume = ("--resume", "model.json", "--rounds", 7, "-o", "more.json", "--quiet")
    header, *rows = (reprotree.folder / "rows.csv").read_text().splitlines()
    reversed_rows = reprotree.write("reversed.csv", "\n".join([header, *rows[::-1]]))
    assert reprotree.run("train", reversed_rows, *resume).stderr == ""
    flipped = rows[0][:-1] + "10"[int(rows[0][-1])]
    for other in rows[1:], [flipped, *rows[1:]]:
        file = reprotree.write("other.csv", "\n".join([header, *other]))
        assert "not those that the model was" in reprotree.run("train", file, *resume).stderr


def test_a_model_without_a_split_gets_a_warning(reprotree):
    command = ("train", *FIT, "-o", "model.json", "--quiet", "--min-child-weight", 1000)
    assert "no tree has a split" in reprotree.run(*command).stderr
