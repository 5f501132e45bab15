"""The runner of scripts/gpu-check, around programs that differ, crash and hang on purpose."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).parents[2] / "experiments/gpu/run.py"

CHECK = """
import json, os, signal, sys, time
section = sys.argv[3]
fault = os.environ.get(section, "")
if fault == "hang":
    time.sleep(600)
if fault == "crash":
    os.kill(os.getpid(), signal.SIGSEGV)
if fault != "2":
    with open(sys.argv[-1], "w") as part:
        json.dump({section: ["found"], "targets": [section]}, part)
sys.exit(int(fault or 0))
"""
SANITIZER = """
import os, sys
print(os.environ.get("says", "ERROR SUMMARY: 0 errors"))
sys.exit(int(sys.argv[4]) if "says" in os.environ else 0)
"""


@pytest.fixture
def run(tmp_path):
    for name, source in (("gpu_check", CHECK), ("compute-sanitizer", SANITIZER)):
        (tmp_path / name).write_text(f"#!{sys.executable}{source}")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "build.txt").write_text("commit=abc\n")
    shutil.copy(RUNNER, tmp_path / "run")

    def run(*options, **faults):
        path = tmp_path / "results.json"
        command = [sys.executable, tmp_path / "run", path, *options]
        environment = {**os.environ, "PATH": str(tmp_path), **faults}
        status = subprocess.run(command, env=environment, check=False).returncode
        return status, json.loads(path.read_text()) if path.exists() else None

    return run


def outcomes(results):
    return {name: section["outcome"] for name, section in results["sections"].items()}


def test_a_section_that_fails_loses_no_other(run):
    only = ("--only", "goldens", "paths", "sums", "histograms", "fits", "memcheck")
    faults = {"goldens": "1", "paths": "crash", "sums": "hang", "histograms": "2"}
    status, results = run("--timeout", "3", *only, **faults)
    assert status == 1 and results["commit"] == "abc" and not results["complete"]
    assert outcomes(results) == {
        "goldens": "FAILED: different bits",
        "paths": "FAILED: killed by SIGSEGV",
        "sums": "FAILED: timed out",
        "histograms": "FAILED: exit status 2",
        "fits": "passed",
        "memcheck": "passed",
    }
    assert results["goldens"] == results["fits"] == ["found"] and "sums" not in results
    assert results["targets"] == ["machine", "goldens", "fits"]


def test_what_a_sanitizer_finds_is_kept(run, tmp_path):
    status, results = run("--only", "racecheck", says="a hazard")
    assert status == 1 and outcomes(results) == {"racecheck": "FAILED: see results.racecheck.log"}
    assert (tmp_path / "results.racecheck.log").read_text() == "a hazard\n"


def test_a_sanitizer_that_cannot_run_is_no_failure_and_no_pass(run):
    status, results = run("--only", "memcheck", says="Device not supported")
    assert status == 0 and outcomes(results)["memcheck"].startswith("skipped")


def test_without_a_gpu_nothing_is_written(run):
    assert run(machine="2") == (2, None)


def test_a_first_pass_takes_the_checks_of_bits_and_a_sanitizer(run):
    status, results = run("--first-pass")
    assert status == 0 and not results["complete"]
    assert set(outcomes(results)) == {"goldens", "paths", "sums", "kernels", "memcheck"}


def test_an_xgboost_that_was_carried_is_the_one_that_runs(run, tmp_path):
    (tmp_path / "xgboost.py").write_text("version = 'carried'")
    (tmp_path / "xgboost_fits.py").write_text(
        "import json, sys, xgboost\n"
        "json.dump({'xgboost': xgboost.version}, open(sys.argv[-1], 'w'))"
    )
    status, results = run("--only", "fits", "xgboost")
    assert status == 0 and results["xgboost"] == "carried"
