"""The oracle, and records."""

import json
import random
import shutil
from fractions import Fraction

import pytest

FIT = ("rows.csv", "--label", "y", "--rounds", 3)


def findings(reprotree, *arguments):
    report = json.loads(
        reprotree.run("train", *arguments, "--oracle", "-o", "m.json", "--json").stdout
    )
    assert report["fingerprint"] == reprotree.train(*arguments)
    return report["oracle"]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--subsample 0.6 --colsample-bynode 0.5 --alpha 0.2 --gamma 0.1 --max-leaves 9",
        "--monotone-constraints x0:1,x1:-1 --max-delta-step 0.4 --alpha 0.1 --min-child-samples 9",
        "--tree-method exact",
        "--tree-method approx --max-cat-to-onehot 20",
    ],
)
def test_at_62_bits_exact_arithmetic_finds_no_better_split(reprotree, options):
    reprotree.run(
        "generate", "binary", "--rows", 600, "--mixed", "--weight-spread", 1, "-o", "rows.csv"
    )
    found = findings(reprotree, *FIT, "--weight", "weight", "--max-depth", 4, *options.split())
    assert found["histograms"] > 20
    assert (found["terms"], found["zeroed_gradients"], found["other_splits"]) == (1800, 0, [])
    for errors in found["gradients"], found["hessians"]:
        assert 0 < errors["largest_error"] <= errors["bound"] < 1e-12
        assert 0 < errors["worst_share_of_bound"] <= 1


def test_a_worked_case_on_a_narrow_grid(reprotree):
    """The step is 1, so the labels round to 0, 0, 3 and 3, and the last feature's edge is lost."""
    reprotree.write(
        "rows.csv", "a,b,y\n0,0,0.25\n0,0,0.25\n0,1,3.25\n1,0,3\n" + "0,0,0\n" * 4 + "0,0,1\n"
    )
    stump = (
        "--max-depth 1 --rounds 1 --base-score 0 --lambda 0 --grid-bits 5 --objective regression"
    )
    found = findings(reprotree, *FIT, *stump.split())
    exact_gain = Fraction(13, 4) ** 2 + Fraction(9, 2) ** 2 / 8 - Fraction(31, 4) ** 2 / 9
    assert found["zeroed_gradients"] == 2
    assert found["gradients"] == {"largest_error": 0.75, "bound": 2.0, "worst_share_of_bound": 1.0}
    (other,) = found["other_splits"]
    assert (other["tree"], other["node"], other["chosen"]["feature"]) == (0, 0, 0)
    assert other["exact"] == {
        "feature": 1,
        "threshold": 0.5,
        "missing_left": True,
        "gain": float(exact_gain),
    }
    assert (
        '  exact  "b" <= 0.5'
        in reprotree.run("train", *FIT, *stump.split(), "--oracle", "-o", "m.json").stdout
    )


def test_errors_grow_as_the_sums_get_coarser(reprotree):
    reprotree.run("generate", "regression", "--rows", 500, "--weight-spread", 3, "-o", "rows.csv")
    ways = ["", "--grid-bound largest", "--relax sums32", "--grid-bits 14"]
    found = [findings(reprotree, *FIT, "--weight", "weight", *way.split()) for way in ways]
    errors = [way["gradients"]["largest_error"] for way in found]
    assert errors == sorted(set(errors))
    assert found[-1]["zeroed_gradients"] > 0
    assert found[-1]["other_splits"]


def test_the_oracle_is_exact_across_the_whole_range(reprotree):
    reprotree.write("rows.csv", "x,y\n0,1e150\n0,5e-324\n1,0\n1,0\n")
    found = findings(reprotree, *FIT, "--rounds", 1, "--base-score", 0)
    assert (found["gradients"]["largest_error"], found["zeroed_gradients"]) == (5e-324, 1)


@pytest.fixture
def recorded(reprotree):
    """The header and rows of a recorded fit, and its fingerprint."""
    for seed, name in enumerate(("rows.csv", "valid.csv")):
        reprotree.run("generate", "ranking", "--rows", 300, "--mixed", "--seed", seed, "-o", name)
    options = (
        "--group group --ignore x1 --subsample 0.7 --valid valid.csv --early-stopping-rounds 2"
    )
    fingerprint = reprotree.train(*FIT, *options.split(), "--record", "run.json")
    header, *rows = (reprotree.folder / "rows.csv").read_text().splitlines()
    return header, rows, fingerprint


def replay(reprotree, *arguments, status):
    report = json.loads(reprotree.run("replay", *arguments, "--json", status=status).stdout)
    return {part: set(report[part]) for part in ("data", "settings", "result") if report[part]}


def test_a_record_replays_elsewhere_on_the_same_rows_in_any_order(reprotree, recorded):
    header, rows, fingerprint = recorded
    (reprotree.folder / "far").mkdir()
    for name in "rows.csv", "valid.csv", "run.json":
        shutil.move(reprotree.folder / name, reprotree.folder / "far")
    done = reprotree.run("replay", "far/run.json", "--threads", 7, "-o", "again.json")
    assert done.stdout.splitlines()[-4:] == [
        "data      same",
        "settings  same",
        "result    same",
        f"fingerprint {fingerprint}",
    ]
    assert '"threads"' in done.stdout
    assert (reprotree.folder / "again.json").read_bytes() == (
        reprotree.folder / "model.json"
    ).read_bytes()

    random.Random(1).shuffle(rows)
    parts = [reprotree.write(f"{i}.csv", "\n".join([header, *rows[i::2]])) for i in (0, 1)]
    assert replay(reprotree, "far/run.json", *parts, status=0) == {}


@pytest.mark.parametrize("column", [0, 3, 10, 11])
def test_any_two_cells_that_trade_places_change_the_data(reprotree, recorded, column):
    header, rows, _ = recorded
    cells = [row.split(",") for row in rows]
    other = next(row for row in cells if row[column] != cells[0][column])
    other[column], cells[0][column] = cells[0][column], other[column]
    reprotree.write("rows.csv", "\n".join([header, *map(",".join, cells)]))
    assert replay(reprotree, "run.json", status=1)["data"] == {"train-rows"}
    resumed = reprotree.run("train", "rows.csv", "--resume", "model.json", "-o", "more.json")
    assert "no unbroken run" in resumed.stderr


@pytest.mark.usefixtures("recorded")
def test_replay_tells_settings_from_data_from_result(reprotree):
    assert replay(reprotree, "run.json", "--seed", 1, status=1) == {
        "settings": {"seed"},
        "result": {"fingerprint"},
    }
    assert replay(reprotree, "run.json", "--max-leaves", 999, status=1) == {
        "settings": {"max-leaves"}
    }
    assert replay(reprotree, "run.json", "--valid", "rows.csv", status=1)["data"] == {"valid-rows"}
    record = json.loads((reprotree.folder / "run.json").read_text())
    assert {"compiler", "processor", "cores", "l2_kib"} <= set(record["machine"])
    reprotree.write("run.json", json.dumps(record | {"fingerprint": "0" * 64}))
    assert replay(reprotree, "run.json", status=1) == {"result": {"fingerprint"}}


@pytest.mark.usefixtures("recorded")
def test_what_cannot_be_recorded_or_replayed_is_refused(reprotree):
    record = json.loads((reprotree.folder / "run.json").read_text())
    for change, words in [
        ({"version": 3}, "upgrade it"),
        ({"data": [{}]}, "edited or damaged"),
        ({"settings": {"magic": "1"}}, "a newer reprotree"),
    ]:
        assert words in reprotree.refuses(
            "replay", reprotree.write("bad.json", json.dumps(record | change))
        )
    assert "is not a record" in reprotree.refuses("replay", "model.json")
    assert "is an input" in reprotree.refuses("replay", "run.json", "-o", "run.json")
    message = reprotree.refuses("train", *FIT, "-o", "m.json", "--record", "rows.csv")
    assert "is an input, and would be overwritten; choose another path for --record" in message
    assert "of its own" in reprotree.refuses("train", *FIT, "-o", "m.json", "--record", "-")
    assert "of its own" in reprotree.refuses("train", *FIT, "-o", "m.json", "--record", "./m.json")
    (reprotree.folder / "rows.csv").unlink()
    assert 'cannot find "rows.csv"' in reprotree.refuses("replay", "run.json")


def test_a_record_finds_its_files_from_its_own_folder_and_in_another_format(reprotree):
    (reprotree.folder / "project/data").mkdir(parents=True)
    reprotree.write(
        "project/data/a.csv", "a,b,y\n" + "".join(f"{i},{i % 3},{i % 5}\n" for i in range(30))
    )
    inside = type(reprotree)(reprotree.folder / "project")
    inside.train("data/a.csv", "--label", "y", "--record", "run.json")
    assert replay(reprotree, "project/run.json", status=0) == {}
    svm = reprotree.write("a.svm", "".join(f"{i % 5} 0:{i} 1:{i % 3}\n" for i in range(30)))
    assert "--label ''" in reprotree.refuses("replay", "project/run.json", svm)
    assert replay(reprotree, "project/run.json", svm, "--label", "", status=0) == {}


def test_a_resumed_run_is_recorded_only_if_it_will_replay(reprotree):
    reprotree.run("generate", "binary", "--rows", 200, "-o", "rows.csv")
    reprotree.train(*FIT, "--ignore", "x0")
    resume = (*FIT, "--resume", "model.json", "--rounds", 6, "--record", "run.json")
    assert "data options again" in reprotree.refuses("train", *resume, "-o", "more.json")
    reprotree.train(*resume, "--ignore", "x0")
    assert replay(reprotree, "run.json", status=0) == {}


def test_a_record_replays_on_columns_in_another_order(reprotree):
    lines = reprotree.run("generate", "binary", "--rows", 300, "--mixed").stdout.splitlines()
    reprotree.write("rows.csv", "\n".join(lines))
    reprotree.write("other.csv", "\n".join(",".join(line.split(",")[::-1]) for line in lines))
    fit = ("rows.csv", "--label", "y", "--rounds", 3, "--record", "run.json")
    reprotree.train(*fit)
    reprotree.run("replay", "run.json", "other.csv")
    reprotree.train(*fit, "--column-order", "given")
    reprotree.run("replay", "run.json", "other.csv", status=1)
