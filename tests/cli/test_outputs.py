"""What the command writes: over which files, for which rows, after a signal and to a terminal."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import time

import numpy as np
import pytest

ROWS = "a,b,y\n" + "".join(f"{i},{i % 3},{i // 4}\n" for i in range(12))
TRAIN = "train rows.csv --label y --rounds 2 --min-child-weight 0"

# The variants of each command replace each other's output, and no other's.
WRITERS = {
    "model": [f"{TRAIN} -o", "replay record.json -o"],
    "record": [f"{TRAIN} -o /dev/null --record"],
    "export": ["export model.json -o"],
    "predict": [
        f"predict {model} rows.csv {flag} -o"
        for model in ("model.json", "classes.json")
        for flag in ("", "--contribs", "--leaves", "--output-margin")
    ],
    "generate": [
        "generate regression --rows 9000 -o",
        "generate multiclass --rows 3 --mixed --weight-spread 1 --seed 5 -o",
        "generate ill-conditioned --rows 50 --condition 1e20 -o",
        "generate ranking --rows 40 --features 1 -o",
        "generate binary --rows 2 --features 20000 -o",
    ],
}
TABLES = [
    ROWS,
    "1\n2\n3\n",
    "x0,x1,y\n1,2,3\n4.5,5,6\n",
    "x0,y\n0.4967141530112327,1\n",
    "p_value\n0.05\n",
    "prediction,actual\n1,1\n",
    "1 0:2 3:1\n",
    '{"a": [1, 2]}',
]


@pytest.fixture
def trained(reprotree):
    reprotree.write("rows.csv", ROWS)
    reprotree.run(*f"{TRAIN} -o model.json --record record.json".split())
    reprotree.run(*f"{TRAIN} --objective multiclass -o classes.json".split())
    return reprotree


@pytest.mark.parametrize("kind", WRITERS)
def test_a_writer_replaces_only_its_own_output(trained, kind):
    path, own = trained.folder / "out.json", WRITERS[kind]
    path.touch()
    for line in [*own, own[0]]:
        trained.run(*line.split(), path)
    for other in WRITERS.keys() - {kind}:
        assert "would be overwritten" in trained.refuses(*WRITERS[other][0].split(), path)
    for table in TABLES:
        path.write_text(table)
        for line in (own[0], own[-1]):
            assert "would be overwritten" in trained.refuses(*line.split(), path)
        assert path.read_text() == table


def test_generate_replaces_only_its_own_arrays(reprotree):
    line, path = ["generate", "regression", "--rows", 4, "-o", "a.npy"], reprotree.folder / "a.npy"
    reprotree.run("generate", "ill-conditioned", "--rows", 9, "--condition", 9, "-o", "a.npy")
    reprotree.run(*line)
    np.save(path, np.load(path))
    assert "would be overwritten" in reprotree.refuses(*line)


def test_every_row_gets_its_prediction(trained):
    gaps = trained.write("gaps.csv", "a,b\n1,2\n,\n9,1\n,\n")
    spelled = trained.write("spelled.csv", "a,b\n1,2\nNA,NA\n9,1\nNA,NA\n")
    assert trained.predict(gaps) == trained.predict(spelled) and len(trained.predict(gaps)) == 4
    padded = trained.write("padded.csv", ROWS + ",,\n,,\n")
    scores = [trained.run("eval", "model.json", rows).stdout for rows in (padded, "rows.csv")]
    assert scores[0] == scores[1]


def test_a_record_of_doubtful_data_replays(reprotree):
    rows = reprotree.write("rows.csv", ROWS + "unknown,0,0\n")
    assert "--categorical" in reprotree.refuses("train", rows, "--label", "y", "-o", "model.json")
    fingerprint = reprotree.train(rows, "--label", "y", "--as-is", "--record", "record.json")
    assert reprotree.run("replay", "record.json").stdout.split()[-1] == fingerprint


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(reprotree, number):
    line = [*reprotree.command, "generate", "regression", "--rows", "2000000000", "-o", "out.csv"]
    with subprocess.Popen(
        line, cwd=reprotree.folder, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not any(reprotree.folder.iterdir()):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number and not any(reprotree.folder.iterdir())


# ---- Control characters ----

ODD, SHOWN = "\x1b[1m\x7f\x9b\u202eé", r"\u001B[1m\u007F\u009B\u202Eé"


def on_a_terminal(reprotree, *arguments, status=0):
    ours, theirs = pty.openpty()
    reprotree.run(*arguments, status=status, stdout=theirs, stderr=theirs)
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 1 << 16)
    os.close(theirs)
    os.close(ours)
    return shown.decode()


@pytest.fixture
def odd(reprotree):
    rows = "".join(f"{ODD}{i % 2},{i},{ODD}{i % 2}\n" for i in range(8))
    options = [reprotree.write(ODD, f"k{ODD},x,y\n{rows}"), "--label", "y", "--rounds", 1]
    options += ["--min-child-weight", 0]
    reprotree.train(*options, "--record", "record.json")
    reprotree.train(*options, "--learning-rate", 1, model=f"{ODD}.json")
    return reprotree


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (f"train {ODD} --label y -o /dev/null", 0),
        (f"train no{ODD} --label y -o /dev/null", 2),
        ("inspect model.json", 0),
        ("inspect model.json --json", 0),
        ("inspect model.json --tree 0", 0),
        (f"diff model.json {ODD}.json", 1),
        (f"predict model.json {ODD} --contribs", 0),
        (f"predict model.json {ODD} -o /dev/stdout", 0),
        (f"sum {ODD} --column x --group-by y -q", 0),
        (f"sum {ODD} --column x --group-by y -q --json", 0),
        ("replay edited.json -q", 0),
    ],
    ids=ascii,
)
def test_a_terminal_is_shown_controls_as_text(odd, line, status):
    record = json.loads((odd.folder / "record.json").read_text())
    record["machine"]["processor"] = ODD
    odd.write("edited.json", json.dumps(record))
    shown = on_a_terminal(odd, *line.split(" "), status=status)
    assert SHOWN in shown and not set(shown) & set("\x7f\x9b\u202e") and "\x1b[1m" not in shown


def test_a_pipe_gets_the_true_names(odd):
    assert odd.run("predict", "model.json", ODD).stdout.startswith(f"p_{ODD}1\n")
    line = ["sum", ODD, "--column", "x", "--group-by", "y"]
    assert list(csv.reader(io.StringIO(odd.run(*line).stdout)))[1] == [f"{ODD}0", "12"]
    assert json.loads(odd.run(*line, "--json").stdout)["groups"][0]["group"] == f"{ODD}0"
