"""experiments/run as a user meets it. scripts/check-experiments sets these up."""

import gzip
import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PYTHON = os.environ.get("REPROTREE_TEST_EXPERIMENTS")
pytestmark = pytest.mark.skipif(not PYTHON, reason="for scripts/check-experiments")

COMMAND = [PYTHON, "-m", "experiments", "--quick"]
ENVIRONMENT = os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT / 'build/python'}"}


@pytest.fixture
def run(tmp_path):
    def call(*words, status=0, output="out"):
        command = [*COMMAND, "--output", output, *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    return call


def findings(path):
    return json.loads(path.read_text())


def numbers(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns)).round(3)


def own_rows():
    x = numbers(200, 3)
    return [
        [a, "NA" if c > 1 else b, "red" if c > 0 else "blue", "no" if a < 0 else "yes", 1 + (b > 0)]
        for a, b, c in x.tolist()
    ]


def write(path, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))


def test_a_table_reversed_and_as_a_spreadsheet_saves_it_gives_the_clean_one_s_bits(run, tmp_path):
    rows = [["$a_1|x", "b", "colour", "sold", "w"], *own_rows()]
    write(tmp_path / "rows.csv", rows)
    words = (
        "accuracy",
        "matrix",
        "gradient-bits",
        "--table",
        "rows.csv",
        "--label",
        "sold",
        "--weight",
        "w",
    )
    assert r"| \$a\_1\|x |" in run(*words).stdout

    german = [[str(cell).replace(".", ",") for cell in row] for row in rows]
    write(tmp_path / "renamed.csv", [["Sales"], [], german[0], *german[:0:-1]], ";")
    again = run(*words, "--table", "renamed.csv", "--against", "out", output="again")
    assert again.stdout.count("none differ") == 3


def test_a_list_of_terms_is_judged_in_its_order_and_checked_in_any(run, tmp_path):
    (tmp_path / "terms.txt").write_text("1e16, 1, -1e16\n0.5\n")
    (tmp_path / "other.txt").write_text("1e16\n-1e16\n1\n0.5\n")
    run("--terms", "terms.txt")
    again = run("--terms", "other.txt", "--against", "out", output="again")
    assert again.stdout.count("none differ") == 3
    for folder, plain_error in ("out", 1 / 1.5), ("again", 0):
        (result,) = findings(tmp_path / folder / "accuracy.json")["results"]
        assert (result["bits"]["exact"][0], result["observed"]["plain"][0]) == (0, plain_error)


def test_a_check_tells_other_bits_from_other_rows(run, tmp_path):
    rows = [["a", "b", "colour", "sold", "w"], *own_rows()]
    write(tmp_path / "rows.csv", rows)
    words, earlier = ("matrix", "--table", "rows.csv", "--label", "sold"), tmp_path / "out"
    run(*words)
    text = (earlier / "matrix.json").read_text()
    (earlier / "matrix.json").write_text(text.replace('"digest": "', '"digest": "0', 1))
    assert "digest is" in run(*words, "--against", "out", output="again", status=1).stdout

    rows[1][0] += 0.5
    write(tmp_path / "rows.csv", rows)
    assert "other rows" in run(*words, "--against", "out", output="again", status=2).stderr


@pytest.mark.parametrize(("experiment", "cell"), [("fits", "inf"), ("peer-matrix", -1e39)])
def test_a_cell_that_the_peers_cannot_take_is_named(run, tmp_path, experiment, cell):
    rows = [["a", "b", "colour", "sold", "w"], *own_rows()]
    rows[7][1] = cell
    write(tmp_path / "rows.csv", rows)
    said = run(experiment, "--table", "rows.csv", "--label", "sold", status=2).stderr
    assert "column 'b' reaches" in said
    assert "Traceback" not in said


def test_public_sets_are_found_by_their_files(run, tmp_path):
    folder, x = tmp_path / "public", numbers(300, 4)
    folder.mkdir()
    assert "has none of HIGGS" in run("--public", "public", status=2).stderr
    with gzip.open(folder / "HIGGS.csv.gz", "wt") as file:
        np.savetxt(file, np.column_stack([x[:, 0] > 0, x]), delimiter=",")
    write(folder / "YearPredictionMSD.txt", [[2000 + int(3 * row[0]), *row] for row in x.tolist()])
    sparse = [
        [1 if row[0] > 0 else -1, *(f"{i + 1}:{v}" for i, v in enumerate(row))]
        for row in x.tolist()
    ]
    write(folder / "epsilon_normalized", sparse[:200], " ")
    write(folder / "epsilon_normalized.t", sparse[200:], " ")
    run("price", "--public", "public")
    cases = [r["case"] for r in findings(tmp_path / "out/price.json")["results"]]
    assert [(c["workload"], c["rows"], c["objective"]) for c in cases] == [
        ("HIGGS", 286, "binary"),
        ("YearPredictionMSD", 270, "regression"),
        ("Epsilon", 200, "binary"),
    ]


def test_an_interrupted_run_goes_on_and_a_finished_one_starts_afresh(run, tmp_path):
    command = [*COMMAND, "--output", "out", "causes"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as first:
        next(line for line in first.stderr if " 3/8 " in line)
        first.send_signal(signal.SIGINT)
        assert "Interrupted" in first.stderr.read()
    resumed = run("causes", "--check").stderr
    assert "trials were done before" in resumed
    assert " 1/8 " not in resumed
    assert " 1/8 " in run("causes").stderr
    assert {"commit", "machine", "seeds"} <= findings(tmp_path / "out/causes.json").keys()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("speed", "no experiment speed"),
        ("--label y", "need --table"),
        ("--table absent.csv --label y", "absent.csv"),
        ("--table short.csv --label y", "need 100"),
        ("--table short.csv --label y --check", "--against"),
        ("reading --table short.csv --label y", "takes no table"),
        ("fits --terms short.csv", "takes no list"),
        ("accuracy --terms short.csv", "columns"),
        ("accuracy --table short.csv", "give --terms"),
        ("grids --against out", "would replace"),
        ("grids --against nowhere", "nowhere/grids.json"),
    ],
)
def test_a_bad_request_names_its_cause(run, tmp_path, words, cause):
    write(tmp_path / "short.csv", [["x", "y"], *numbers(20, 2).tolist()])
    assert cause in run(*words.split(), status=2).stderr
    assert not (tmp_path / "out").exists()


def test_the_defaults_learn_from_the_tail_numbers_of_flights():
    """A constant has a log loss of 0.55 there."""
    script = (
        "from experiments.learners.at_defaults import our_fit\n"
        "from experiments.learners.r_tables import r_tables\n"
        "(flights,) = (table for table in r_tables() if table.name == 'nycflights13/flights')\n"
        "print(our_fit(flights.load())['loss'])"
    )
    assert float(subprocess.check_output([PYTHON, "-c", script], env=ENVIRONMENT)) <= 0.48
