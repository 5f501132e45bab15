"""A fault on one rank ends the job, soon and with one message, and spoils no checkpoint."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from shards import lines_of, write_shards

from scale import long_case

SOON = {"timeout": 30}
TRAIN = ("train", "--label", "y", "-o", "model.json")


@pytest.fixture
def parts(reprotree):
    reprotree.run("generate", "binary", "--rows", 600, "-o", "rows.csv")
    header, *rows = lines_of(reprotree, "rows.csv")
    return write_shards(reprotree, [header], [rows[:200], rows[200:400], rows[400:]])


@pytest.fixture
def checkpoint(reprotree, parts):
    reprotree.train(*parts, "--label", "y", "--rounds", 2)
    before = (reprotree.folder / "model.json").read_bytes()
    yield
    assert (reprotree.folder / "model.json").read_bytes() == before


def each_with(reprotree, ranks, *lines):
    """A job of one rank for each command line, and its words."""
    words = [*lines[0]]
    for line in lines[1:]:
        words += ["--mpi", ":", "-n", 1, *reprotree.command, *line]
    return ranks(1), words


@pytest.mark.parametrize(
    ("line", "complaint", "fails_alone"),
    [
        ("1,2,3\n", "line 202 has 3 cells", True),
        ("1," * 9 + "oops,1\n", 'line 202, column "x9": "oops"', False),  # all judge a column
    ],
)
def test_a_bad_line(reprotree, ranks, parts, checkpoint, line, complaint, fails_alone):
    reprotree.write(parts[1], "".join([*lines_of(reprotree, parts[1]), line]))
    error = ranks(3).refuses(*TRAIN, *parts, **SOON)
    assert ("rank 1 on " in error) == fails_alone
    assert f"part-1.csv, {complaint}" in error


def test_a_missing_file(reprotree, ranks, parts, checkpoint):
    (reprotree.folder / parts[2]).unlink()
    error = ranks(3).refuses(*TRAIN, *parts, "--resume", "model.json", "--rounds", 5, **SOON)
    assert "rank 2 on " in error
    assert "cannot read part-2.csv" in error


@pytest.mark.parametrize(
    ("odd", "complaint"),
    [
        (["--eta", 0.2], "differ in learning-rate (0.1 against 0.2)"),
        (["--valid", "rows.csv"], "differ in --valid (nothing against rows.csv)"),
        (["part-0.csv"], "differ in their files (nothing against part-0.csv)"),
        (["--sead", 1], 'train has no option "--sead"'),
    ],
)
def test_mismatched_settings(reprotree, ranks, checkpoint, odd, complaint):
    usual = (*TRAIN, "rows.csv")
    job, words = each_with(reprotree, ranks, usual, (*usual, "--threads", 2), (*usual, *odd))
    error = job.refuses(*words, **SOON)
    assert complaint in error
    assert "ranks 0 and 2" in error or "rank 2 on " in error


def test_one_name_for_different_files_is_not_divided(reprotree, ranks, parts):
    for rank in range(2):
        (reprotree.folder / f"host-{rank}").mkdir()
        (reprotree.folder / parts[rank]).rename(reprotree.folder / f"host-{rank}/local.csv")
    job = ranks(1)
    job.command[3:3] = ["--wdir", "host-0"]
    words = (*TRAIN, "local.csv")
    error = job.refuses(
        *words, "--mpi", ":", "-n", 1, "--wdir", "host-1", *reprotree.command, *words
    )
    assert "differ in the contents of local.csv" in error


def test_a_file_for_a_rank_that_is_not_there_is_not_left_out(ranks, checkpoint):
    error = ranks(2).refuses(*TRAIN, "part-{rank}.csv", "--resume", "model.json", **SOON)
    assert "has a file for rank 2 too" in error


def test_predictions_wait_in_tmpdir(ranks, parts, checkpoint):
    job = ranks(2)
    job.command[3:3] = ["env", "TMPDIR=absent"]
    assert "set TMPDIR" in job.refuses("predict", "model.json", *parts, **SOON)


def test_an_output_may_be_no_ranks_input(reprotree, ranks, parts, checkpoint):
    """Even one that holds predictions, which could otherwise be replaced."""
    reprotree.write(parts[2], reprotree.run("predict", "model.json", parts[0]).stdout)
    error = ranks(3).refuses("predict", "model.json", "part-{rank}.csv", "-o", parts[2], **SOON)
    assert "part-2.csv is an input" in error


@long_case  # waits out the ranks' patience
def test_a_failure_does_not_wait_for_a_rank_that_is_stuck(reprotree, ranks):
    os.mkfifo(reprotree.folder / "silent")
    assert "rank 1 on " in ranks(2).refuses(*TRAIN, "silent", "absent.csv", **SOON)


def descendants(pid):
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, path.read_text().split()):
            yield child
            yield from descendants(child)


def pid_of_rank(job, rank):
    marks = {f"{name}={rank}".encode() for name in ("OMPI_COMM_WORLD_RANK", "PMI_RANK")}
    (pid,) = (
        pid
        for pid in descendants(job.pid)
        if marks.intersection(Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"))
    )
    return pid


@pytest.mark.parametrize(
    ("rank", "number"), [(0, signal.SIGKILL), (2, signal.SIGKILL), (1, signal.SIGTERM)]
)
def test_a_killed_rank(reprotree, ranks, parts, rank, number):
    words = [*TRAIN, *parts, "--rounds", "1000000", "--max-depth", "2", "--checkpoint-every", "1"]
    model = reprotree.folder / "model.json"
    command = [*ranks(3).command, *words, "--mpi"]
    with subprocess.Popen(command, cwd=reprotree.folder, stderr=subprocess.PIPE, text=True) as job:
        while not model.exists() and job.poll() is None:
            time.sleep(0.01)
        os.kill(pid_of_rank(job, rank), number)
        errors = job.communicate(**SOON)[1]
    assert job.returncode != 0
    assert errors.count("interrupted; model.json holds") == (number == signal.SIGTERM)

    rounds = len(json.loads(model.read_text())["trees"]) + 2
    resumed = reprotree.train(*parts, "--resume", model, "--rounds", rounds)
    assert resumed == reprotree.train(*parts, "--label", "y", "--max-depth", 2, "--rounds", rounds)


@pytest.mark.parametrize("rank", [0, pytest.param(2, marks=long_case)])
def test_a_silent_rank_is_named(reprotree, ranks, parts, rank):
    words = [*TRAIN, *parts, "--rounds", "1000000", "--checkpoint-every", "1", "--timeout", "3"]
    command = [*ranks(3).command, *words, "--mpi"]
    with subprocess.Popen(command, cwd=reprotree.folder, stderr=subprocess.PIPE, text=True) as job:
        while not (reprotree.folder / "model.json").exists() and job.poll() is None:
            time.sleep(0.01)
        os.kill(pid_of_rank(job, rank), signal.SIGSTOP)
        errors = job.communicate(**SOON)[1]
    assert job.returncode == 2
    assert errors.count("reprotree: error: ") == 1
    assert (
        f"rank {rank} stayed silent for 3 seconds; if that was only slow, raise --timeout" in errors
    )


def test_a_build_without_mpi_says_so(reprotree, has_mpi, parts):
    if has_mpi:
        pytest.skip("needs a build without MPI")
    assert "--mpi needs a build with MPI" in reprotree.refuses(*TRAIN, *parts, "--mpi")


def test_ranks_without_the_option_are_warned(reprotree, monkeypatch):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "4")
    assert "without --mpi" in reprotree.run("info").stderr
