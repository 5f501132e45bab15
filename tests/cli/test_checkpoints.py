"""A run that is stopped at any moment resumes to the unbroken run's model."""

import fcntl
import json
import os
import random
import signal
import subprocess
import time

import pytest

ROUNDS = 400
FIT = ("rows.csv", "--label", "y", "--rounds", ROUNDS, "--max-depth", 2, "--subsample", 0.7)
VALID = ("--valid", "rows.csv")


@pytest.fixture(autouse=True)
def table(reprotree):
    reprotree.run("generate", "binary", "--rows", 300, "--mixed", "-o", "rows.csv")


def stop(reprotree, number, after_round, *options, disposition=signal.SIG_DFL):
    """Signals a run once it reports a round. Its reports fill a small pipe, so it cannot finish
    first. Returns its status and its last words."""
    ours, theirs = os.pipe()
    fcntl.fcntl(ours, fcntl.F_SETPIPE_SZ, 4096)
    arguments = ("train", *FIT, *VALID, "-o", "model.json", *options)
    with subprocess.Popen(
        [*reprotree.command, *map(str, arguments)],
        cwd=reprotree.folder,
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        preexec_fn=lambda: [signal.signal(n, disposition) for n in (signal.SIGINT, signal.SIGHUP)],
    ) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as reports:
            assert any(line.startswith(b"round %d " % after_round) for line in reports)
            process.send_signal(number)
            time.sleep(0.01)
            process.send_signal(number)  # As `timeout` does.
            rest = reports.read().decode()
    return process.returncode, rest


def saved_rounds(reprotree):
    return len(json.loads((reprotree.folder / "model.json").read_text())["trees"])


def assert_resumes_to_the_unbroken_run(reprotree):
    reprotree.train("rows.csv", *VALID, "--resume", "model.json")
    reprotree.train(*FIT, *VALID, model="unbroken.json")
    resumed, unbroken = (reprotree.folder / name for name in ("model.json", "unbroken.json"))
    assert resumed.read_bytes() == unbroken.read_bytes()


@pytest.mark.seeds(3)
def test_a_killed_run_resumes_from_its_checkpoint(reprotree, seed):
    every, after = random.Random(seed).choice([1, 7]), random.Random(seed).randrange(8, 60)
    status, _ = stop(reprotree, signal.SIGKILL, after, "--checkpoint-every", every)
    assert status == -signal.SIGKILL
    # One checkpoint may still be on its way to the disk.
    assert after - 2 * every <= saved_rounds(reprotree) < ROUNDS
    assert saved_rounds(reprotree) % every == 0
    assert_resumes_to_the_unbroken_run(reprotree)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_saves_the_finished_rounds(reprotree, number):
    status, words = stop(reprotree, number, 20)
    assert status == -number
    assert 20 <= saved_rounds(reprotree) < ROUNDS
    assert f"model.json holds {saved_rounds(reprotree)} of {ROUNDS} rounds" in words
    assert not list(reprotree.folder.glob("*.tmp"))
    assert_resumes_to_the_unbroken_run(reprotree)


def test_a_run_in_the_background_ignores_ctrl_c(reprotree):
    status, _ = stop(reprotree, signal.SIGINT, 20, disposition=signal.SIG_IGN)
    assert (status, saved_rounds(reprotree)) == (0, ROUNDS)
