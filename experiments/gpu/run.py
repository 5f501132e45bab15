#!/usr/bin/env python3
"""Runs the bundle that scripts/gpu-check builds, each section in a process of its own.

The results are rewritten after every section, and what the sanitizers print is kept beside them.
The exit status is 0, or 1 if bits differ or a section fails, or 2 if there is no GPU to use.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

HERE = Path(__file__).resolve().parent
CHECKS = (
    "goldens",
    "paths",
    "sums",
    "histograms",
    "evaluators",
    "fits",
    "shapes",
    "kernels",
    "threads",
)
SANITIZERS = ("memcheck", "racecheck", "synccheck", "initcheck")
SECTIONS = (*CHECKS, "xgboost", *SANITIZERS)
FIRST_PASS = ("goldens", "paths", "sums", "kernels", "memcheck")
FIRST_PASS_SECONDS = 170  # in all
OBJECTED = 99  # a sanitizer's exit status
PASSED = "passed"


def within(seconds: float, *command: object, log: IO[str] | None = None) -> int | None:
    """The exit status, or None if it took too long. Its children end with it."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=log, stderr=log, start_new_session=True) as process:
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def failure(status: int | None) -> str:
    if status is None:
        return "FAILED: timed out"
    if status < 0:
        return f"FAILED: killed by {signal.Signals(-status).name}"
    return "FAILED: different bits" if status == 1 else f"FAILED: exit status {status}"


class Run:
    def __init__(self, path: Path, scratch: Path, patience: float) -> None:
        self.path, self.scratch, self.patience = path, scratch, patience
        self.part = scratch / "part.json"
        notes = (HERE / "build.txt").read_text().splitlines()
        built = dict(note.split("=", 1) for note in notes)
        self.results: dict[str, Any] = {**built, "complete": False, "sections": {}, "targets": []}

    def gather(self, *command: object) -> str:
        """Runs a program that writes its share of the results, and keeps whatever it wrote."""
        status = within(self.patience, *command, "--output", self.part)
        if self.part.exists():
            part = json.loads(self.part.read_text())
            self.results["targets"] += part.pop("targets", [])
            self.results |= part
            self.part.unlink()
        return PASSED if status == 0 else failure(status)

    def check(self, *arguments: object) -> str:
        return self.gather(HERE / "gpu_check", "--goldens", HERE / "goldens.txt", *arguments)

    def race_xgboost(self) -> str:
        if not find_spec("xgboost"):
            return "skipped: not installed"
        if "fits" not in self.results:
            return "skipped: it needs the tables of fits"
        return self.gather(sys.executable, HERE / "xgboost_fits.py", self.path, self.scratch)

    def sanitize(self, tool: str) -> str:
        if not shutil.which("compute-sanitizer"):
            return "skipped: not installed"
        sanitizer = ("compute-sanitizer", "--tool", tool, "--error-exitcode", OBJECTED)
        checked = (HERE / "gpu_check", "--small", "--output", self.scratch / "unread.json")
        log = self.path.with_suffix(f".{tool}.log")
        with log.open("w") as stream:
            status = within(self.patience, *sanitizer, *checked, log=stream)
        if "Device not supported" in log.read_text():
            return "skipped: it does not support this device"
        if status == OBJECTED:
            return f"FAILED: see {log.name}"
        return PASSED if status == 0 else failure(status)

    def section(self, name: str, *, leave_tables: bool) -> None:
        start = time.monotonic()
        if name in CHECKS:
            outcome = self.check(name, *(("--tables", self.scratch) if leave_tables else ()))
        else:
            outcome = self.sanitize(name) if name in SANITIZERS else self.race_xgboost()
        seconds = round(time.monotonic() - start, 1)
        self.results["sections"][name] = {"outcome": outcome, "seconds": seconds}
        print(f"{name}: {outcome} ({seconds} s)", flush=True)
        self.save()

    def save(self) -> None:
        fresh = self.path.with_name(self.path.name + ".new")
        fresh.write_text(json.dumps(self.results, indent=1) + "\n")
        fresh.replace(self.path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, default=Path("gpu-check.json"))
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each section")
    parser.add_argument("--first-pass", action="store_true", help="the most telling, in 3 minutes")
    asked = parser.parse_args()
    if asked.first_pass:
        asked.only, asked.timeout = FIRST_PASS, FIRST_PASS_SECONDS / (len(FIRST_PASS) + 1)
    if not os.access(asked.results.parent, os.W_OK):
        parser.error(f"cannot write to the folder of {asked.results}")
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(asked.results, Path(scratch), asked.timeout)
        if run.check("machine") != PASSED:
            return 2
        leave_tables = "xgboost" in asked.only and find_spec("xgboost") is not None
        for name in SECTIONS:
            if name in asked.only:
                run.section(name, leave_tables=leave_tables)
        run.results["complete"] = set(asked.only) == set(SECTIONS)
        run.save()
    print(f"The results are in {asked.results}")
    return any(s["outcome"].startswith("FAILED") for s in run.results["sections"].values())


if __name__ == "__main__":
    sys.exit(main())
