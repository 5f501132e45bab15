"""A LibSVM file gives the bits of the same table as CSV, at a cost that follows its entries."""

import json
import math
import random
import subprocess
import sys

import pytest

ROWS, COLUMNS = 2500, 150
CATEGORY, WEIGHT = 5, 9

OPTIONS = {
    "plain": (),
    "sampled": ("--subsample", 0.7, "--colsample-bytree", 0.5),
    "weighted": ("--weight", WEIGHT, "--subsample", 0.7),
    "categorical": ("--categorical", CATEGORY, "--subsample", 0.7),
    "few bins": ("--max-bin", 3),
    "many bins": ("--max-bin", 2000),
    "deep": ("--max-depth", 12, "--min-child-weight", 0),
    "positional bins": ("--relax", "bins"),
}


def random_cell(rng, column):
    if column == CATEGORY:
        return rng.randrange(7)
    if column == WEIGHT:
        return rng.choice([1, 2, rng.uniform(0.1, 5)])
    odd = [math.nan, 0.0, -0.0, math.inf, -math.inf]
    if column % 4 == 0 and rng.random() < 0.2:
        return rng.choice(odd)
    return [rng.gauss(0, 1), 1, -rng.randint(1, 5)][column % 3]


def random_rows(rng, count):
    """Columns from full to nearly empty, in no order, and rows that are empty or repeated."""
    shares = [min(1, 3 / (1 + column * 7 % COLUMNS)) for column in range(COLUMNS)]
    shares[CATEGORY], shares[WEIGHT] = 0.2, 1
    rows = [(0, {WEIGHT: 1, COLUMNS - 1: 1})]
    while len(rows) < count:
        filled = rng.choice([0, 1, 1, 1, 2])
        cells = {c: random_cell(rng, c) for c, s in enumerate(shares) if rng.random() < s * filled}
        cells.setdefault(WEIGHT, 1)
        terms = (c % 5 - 2 if math.isnan(x) else 3 * math.tanh(x) for c, x in cells.items())
        rows += [(round(sum(terms) + rng.gauss(0, 1), 3), cells)] * rng.choice([1, 1, 1, 3])
    return rows


def write_libsvm(reprotree, name, rows):
    lines = (" ".join([str(y), *(f"{c}:{x}" for c, x in cells.items())]) for y, cells in rows)
    return reprotree.write(name, "\n".join(lines) + "\n")


def write_csv(reprotree, name, rows):
    lines = [[*(f"x{c}" for c in range(COLUMNS)), "y"]]
    lines += [[*(str(cells.get(c, 0)) for c in range(COLUMNS)), str(y)] for y, cells in rows]
    return reprotree.write(name, "\n".join(map(",".join, lines)) + "\n")


@pytest.fixture
def twins(reprotree, seed):
    rows = random_rows(random.Random(seed), ROWS)
    return write_libsvm(reprotree, "rows.svm", rows), write_csv(reprotree, "rows.csv", rows)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("name", OPTIONS)
def test_twins_have_one_fingerprint(reprotree, twins, name):
    sparse, dense = twins
    options = ("--rounds", 12, *OPTIONS[name])
    assert reprotree.train(sparse, *options) == reprotree.train(dense, "--label", "y", *options)


@pytest.mark.seeds(1)
def test_twins_agree_under_every_perturbation(reprotree, twins):
    sparse, dense = twins
    options = ("--rounds", 4, "--weight", WEIGHT, "--categorical", CATEGORY, *OPTIONS["sampled"])
    runs = json.loads(reprotree.run("verify", sparse, *options, "--json").stdout)["runs"]
    assert any("shards" in run["name"] for run in runs)
    assert {run["fingerprint"] for run in runs} == {
        reprotree.train(dense, "--label", "y", *options)
    }


@pytest.mark.seeds(1)
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("output", [(), ("--contribs",)], ids=["predictions", "contributions"])
def test_twins_get_the_same_predictions(reprotree, twins, threads, output):
    sparse, dense = twins
    reprotree.train(dense, "--label", "y", "--rounds", 8)
    expected = reprotree.run("predict", "model.json", dense, *output).stdout
    got = reprotree.run("predict", "model.json", sparse, *output, "--threads", threads).stdout
    assert got.splitlines() == expected.splitlines()


@pytest.mark.seeds(1)
@pytest.mark.parametrize("relax", ["sums", "sums32"])
def test_float_controls_fit_as_well(reprotree, twins, relax):
    def rmse(*options):
        reprotree.train(twins[0], "--rounds", 20, *options)
        return float(
            reprotree.run("eval", "model.json", twins[0], "--metric", "rmse").stdout.split()[1]
        )

    assert rmse("--relax", relax) == pytest.approx(rmse(), rel=0.01)


def peak_mib(reprotree, *arguments):
    """A small process starts the command, as a child's peak includes the size of its parent."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", script, *reprotree.command, *map(str, arguments)]
    return int(subprocess.check_output(command, cwd=reprotree.folder)) / 1024


def test_memory_follows_the_entries(reprotree):
    """At a byte a cell, this table would take 1,900 MiB. The bound leaves room for sanitizers."""
    rng = random.Random(1)
    cells = ({c: rng.randint(1, 9) for c in rng.sample(range(40_000), 4)} for _ in range(50_000))
    rows = write_libsvm(reprotree, "wide.svm", [(rng.randrange(2), row) for row in cells])
    options = ("--rounds", 2, "--subsample", 0.8, "--min-child-weight", 0, "--threads", 2)
    assert peak_mib(reprotree, "train", rows, *options, "--valid", rows, "-o", "model.json") < 512
    assert peak_mib(reprotree, "predict", "model.json", rows, "--threads", 2) < 512


def test_contributions_of_a_wide_table_come_in_blocks(reprotree):
    lines = [f"{i % 5} {i % 7}:{i % 3} 99999:{i % 2}\n" for i in range(100)]
    reprotree.train(reprotree.write("wide.svm", "".join(lines)), "--rounds", 2)
    whole = reprotree.run("predict", "model.json", "wide.svm", "--contribs").stdout.splitlines()
    ends = reprotree.write("ends.svm", "".join(lines[:2] + lines[-20:]))
    assert len(whole) == 101
    assert (
        reprotree.run("predict", "model.json", ends, "--contribs").stdout.splitlines()
        == whole[:3] + whole[-20:]
    )


def test_nan_is_missing_beside_any_other_spelling(reprotree):
    def rows(gap):
        return reprotree.write(
            "a.svm", "".join(f"{i % 2} 0:{gap if i % 2 else i}\n" for i in range(20))
        )

    assert reprotree.train(rows("NaN"), "--missing", -1) == reprotree.train(
        rows(-1), "--missing", -1
    )
