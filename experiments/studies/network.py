"""A small neural network on three BLAS libraries, at several numbers of threads and batch sizes."""

import hashlib
import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from ..harness.exhibits import Code, Exhibit, Figure, Number, Table, share
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken, Failure
from ..harness.product import Program, built
from ..harness.results import Result, Results

LIBRARIES = {"OpenBLAS": "openblas-pthread", "BLIS": "blis-pthread", "reference": "blas"}
WAYS = {"blas": "sgemm", "exact": "rs_matmul"}


def outputs(way: str, library: str, threads: int, batch: int) -> Any:
    found = next(Path("/usr/lib").glob(f"*/{LIBRARIES[library]}/libblas.so.3"), None)
    if not found:
        raise Failure(f"this needs Debian's {library} BLAS")
    environment = {"LD_LIBRARY_PATH": str(found.parent), "OMP_NUM_THREADS": str(threads)}
    with tempfile.NamedTemporaryFile() as file:
        Program(built("network"), environment=environment).run(way, batch, file.name)
        return np.fromfile(file.name, np.uint32)


def compare(plan: Plan, way: str) -> list[Result]:
    """Each run against the first."""
    cases = list(itertools.product(LIBRARIES, (1, 2), plan.size((256, 64, 7, 1), (256, 7))))
    runs, results = [outputs(way, *case) for case in cases], []
    for (library, threads, batch), run in zip(cases, runs, strict=True):
        case = {"way": way, "library": library, "threads": threads, "batch": batch}
        found = {
            "changed": float(np.mean(run != runs[0])),
            "sha256": hashlib.sha256(run).hexdigest(),
        }
        if way == "exact" and found["changed"]:
            raise Broken(f"the network's outputs changed, for {case}")
        results.append(Result(case, found) if way == "exact" else Result(case, observed=found))
    return results


def trials(plan: Plan) -> Iterator[Trial]:
    yield from (Trial(name, partial(compare, plan, way)) for way, name in WAYS.items())


def draw(results: Results, canvas: Canvas) -> None:
    batches = results.values("batch")
    labels = [
        f"{r['library']}, {r['threads']}" for r in results.where(way="blas", batch=batches[0])
    ]
    for axes, (way, name) in zip(canvas.subplots(1, 2, sharey=True), WAYS.items(), strict=True):
        changed = np.reshape([r["changed"] for r in results.where(way=way)], (-1, len(batches)))
        axes.pcolormesh(changed, vmin=0, vmax=2, cmap="Oranges", edgecolor="white")
        for (row, column), value in np.ndenumerate(changed):
            axes.text(column + 0.5, row + 0.5, share(value), ha="center", va="center")
        axes.set(title=name, xlabel="Batch size", ylim=(len(labels), 0))
        axes.set_xticks(np.arange(len(batches)) + 0.5, batches)
        axes.set_yticks(np.arange(len(labels)) + 0.5, labels)
        axes.grid(False)
    canvas.supylabel("BLAS, threads", size="medium")


def exhibits(results: Results) -> Iterator[Exhibit]:
    yield Figure("network", partial(draw, results), 2.2)
    rows = [
        (Code(WAYS[way]), str(len(own)), str(len({r["sha256"] for r in own})))
        for way, own in results.by("way")
    ]
    yield Table("network-outputs", ("Product", "Runs", "Different sets of outputs"), rows)
    for way, runs, outputs in rows:
        yield Number(f"network.{way}.runs", runs)
        yield Number(f"network.{way}.outputs", outputs)


EXPERIMENT = Experiment(
    "network",
    "Do a network's outputs keep their bits across BLAS libraries, threads and batch sizes?",
    trials,
    exhibits,
    "1 for the weights and inputs",
    takes_tables=False,
)
