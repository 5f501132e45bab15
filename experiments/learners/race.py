"""Timing fits. Every fit has a new process, and the contenders take turns.

All get the same float32 array or CSR matrix, already in memory.
"""

import hashlib
import os
import pickle
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

from ..harness.datasets import Floats, Rows
from ..harness.failures import Broken, Failure
from ..harness.processes import in_new_process
from ..harness.results import Result
from .contenders import CONTENDERS, PEERS, Entry
from .tasks import Task
from .workloads import Workload

PREDICTIONS = 3  # of the test table, of which the median counts
CLOSE, HOPELESS = 1.3, 2  # times the fastest peer's fit
PATIENT_SECONDS = 20
WOKEN_BYTES, WOKEN_PER_BYTE = 1 << 30, 64


@dataclass(frozen=True)
class Fit:
    predictions_hash: str
    seconds: float
    measures: dict[str, float]


def resident_mib(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def wake_memory(path: Path) -> None:
    """A virtual machine may hand idle pages back to its host, and then takes many times as long to
    touch them. So work on a file starts just after plenty have been used and freed."""
    np.ones(min(WOKEN_BYTES, WOKEN_PER_BYTE * path.stat().st_size), np.uint8)


def loss(objective: str, test: Rows, predictions: Floats) -> float:
    p = predictions.astype(np.float64).reshape(len(test), -1)
    if objective == "regression":
        return float(np.sqrt(np.average((test.y - p[:, 0]) ** 2, weights=test.weights)))
    if objective == "binary":
        p = np.hstack([1 - p, p])
    right = np.maximum(p[np.arange(len(test)), test.y.astype(int)], 1e-16)
    return float(np.average(-np.log(right), weights=test.weights))


@contextmanager
def on_its_cores(entry: Entry) -> Iterator[None]:
    cores = sorted(os.sched_getaffinity(0))[: entry.cores or None]
    os.sched_setaffinity(0, cores)
    rivals = [
        subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do :; done"])
        for _ in range(entry.busy_cores)
    ]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def fit(entry: Entry, task: Task, stored: Path, most_seconds: float = 0) -> Fit:
    """Past any `most_seconds`, an alarm ends the process."""
    with stored.open("rb") as file:
        train, test = pickle.load(file)
    with on_its_cores(entry):
        contender = CONTENDERS[entry.learner](task, entry)
        wake_memory(stored)
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before = resident_mib("VmRSS")
        signal.setitimer(signal.ITIMER_REAL, most_seconds)
        start = time.perf_counter()
        contender.bin(train)
        binned = time.perf_counter()
        contender.boost()
        boosted = time.perf_counter()
        signal.setitimer(signal.ITIMER_REAL, 0)
    mib = resident_mib("VmHWM") - before

    seconds = []
    for _ in range(PREDICTIONS):
        predicting = time.perf_counter()
        predictions = contender.predict(test.x)
        seconds.append(time.perf_counter() - predicting)
    measures = {
        "bin_seconds": binned - start,
        "mib": mib,
        "test_loss": loss(task.objective, test, predictions),
        "rows_per_second": len(test) / median(seconds),
    }
    return Fit(hashlib.sha256(predictions.tobytes()).hexdigest(), boosted - start, measures)


def race(work: Workload, entries: Mapping[str, Entry], turns: int) -> Result:
    """Has the seconds of each whole fit, and for each entry the medians of its other measures.
    Fails unless all of reprotree's fits that keep the promise predict the same bits.

    Once a peer has finished, another that fails or is hopeless is noted as absent. Only those that
    came close get a second turn."""
    data = work.source.load()
    data.require_float32_range()
    task = Task(data.objective, data.outputs, work.growth, data.categorical)
    absent = {
        name: "cannot take it"
        for name, entry in entries.items()
        if not CONTENDERS[entry.learner].takes(task, data.train)
    }
    entries = {name: entry for name, entry in entries.items() if name not in absent}
    fits: dict[str, list[Fit]] = {name: [] for name in entries}
    with tempfile.TemporaryDirectory() as folder:
        stored = Path(folder) / "rows"
        with stored.open("wb") as file:
            pickle.dump((data.train.as_float32(), data.test.as_float32()), file)
        for turn, (name, entry) in product(range(turns), entries.items()):
            best = min((fits[n][0].seconds for n in fits if fits[n] and n in PEERS), default=0)
            is_judged = name in PEERS and best > 0
            if is_judged and turn and not (fits[name] and fits[name][0].seconds <= CLOSE * best):
                continue
            limit = max(HOPELESS * best, PATIENT_SECONDS) if is_judged else 0
            calls = [partial(fit, entry, task, stored, limit)] * entry.copies
            try:
                with ThreadPoolExecutor(entry.copies) as starter:
                    fits[name] += starter.map(in_new_process, calls)
            except (TimeoutError, Failure) as error:
                if not is_judged:
                    raise
                if not fits[name]:
                    absent[name] = "failed" if isinstance(error, Failure) else "stopped"
    fits = {name: runs for name, runs in fits.items() if runs}

    promised = [name for name, entry in entries.items() if entry.keeps_promise]
    digest, *others = {one.predictions_hash for name in promised for one in fits[name]}
    if others:
        raise Broken(f"reprotree's predictions differ between fits of {work.name}")
    medians = {
        name: {m: float(f"{median(f.measures[m] for f in runs):.6g}") for m in runs[0].measures}
        for name, runs in fits.items()
    }
    rows, features = data.train.x.shape
    return Result(
        {"workload": work.name, "rows": rows, "features": features, "objective": data.objective}
        | {
            name: value
            for name, value in vars(work.growth).items()
            if (name, value) != ("leaf_rows", 1)
        },
        bits={"predictions_sha256": digest},
        seconds={name: [one.seconds for one in runs] for name, runs in fits.items()},
        observed=medians | ({"absent": absent} if absent else {}),
    )
