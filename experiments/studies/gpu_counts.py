"""What the GPU's kernels do in one round, as the tests' emulator counts it. Nothing is timed."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..harness.datasets import normals
from ..harness.exhibits import Exhibit, Table, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.product import BUILD, Program
from ..harness.results import Result, Results

EMULATED = BUILD / "tests/reprotree_emulated"
LIKE_AN_H100 = "processors=132,shared_bytes=232448"
PARTITIONING = ("route_by_answers", "mark_sides", "place_sides")


def counts(folder: Path, device: str, *words: object) -> Any:
    program = Program((str(EMULATED),), folder, {"REPROTREE_EMULATOR": f"report=1,{device}"})
    printed = program.finish(*words, "--device", "cuda", "--quiet").stderr
    return json.loads(printed[printed.index('{"launches"') :])


def total(report: Any, count: str, *kernels: str) -> int:
    return sum(k[count] for k in report["kernels"] if k["name"].startswith(kernels or ""))


def measure_round(plan: Plan) -> Result:
    """A round is what a fit of one has over a fit of none."""
    rows, features = plan.size((1_000_000, 28), (17_000, 2))
    with tempfile.TemporaryDirectory() as name:
        shape = ("--rows", rows, "--features", features)
        Program(folder=Path(name)).run("generate", "binary", *shape, "-o", "rows.npy")
        fit = ("train", "rows.npy", "--label", features, "--max-depth", 8, "-o", "model.json")
        none, one = (counts(Path(name), LIKE_AN_H100, *fit, "--rounds", n) for n in (0, 1))
    found = {name: one[name] - none[name] for name in ("launches", "waits")} | {
        "bytes_fetched": one["bytes_fetched"],
        "before": total(none, "instructions"),
        "histograms": total(one, "instructions", "add_rows"),
        "partitioning": total(one, "instructions", *PARTITIONING),
        "passes": total(one, "shared_atomic_passes", "add_rows")
        / total(one, "shared_atomics", "add_rows"),
    }
    return Result({"part": "round", "rows": rows}, observed=found)


def measure_scan(plan: Plan, spread: int) -> Result:
    """With a spread, the second half cancels the first, so that whole accumulators are needed."""
    count = plan.size(1 << 20, 1 << 12)
    terms = normals(count, 0)
    if spread:
        half = np.ldexp(terms[::2], np.arange(count // 2) * 7919 % (2 * spread + 1) - spread)
        terms = np.concatenate([half, -half])
    with tempfile.TemporaryDirectory() as name:
        np.save(Path(name) / "terms.npy", terms)
        report = counts(Path(name), "processors=8", "sum", "terms.npy", "--operation", "scan")
    each = total(report, "instructions") / count
    return Result({"part": "scan", "spread": spread}, observed={"instructions": each})


def trials(plan: Plan) -> Iterator[Trial]:
    yield Trial("a round", partial(measure_round, plan))
    for spread in (0, 200):
        yield Trial(f"a scan within 2^±{spread}", partial(measure_scan, plan, spread))


def exhibits(results: Results) -> Iterator[Exhibit]:
    r = results.only(part="round")
    plain, cancelling = (three(scan["instructions"]) for scan in results.where(part="scan"))
    rows = [
        ("Launches in the round", str(r["launches"])),
        ("Times that the host waits in it", str(r["waits"])),
        (
            "Warp instructions before it, mostly cuts and bins, in millions",
            three(r["before"] / 1e6),
        ),
        ("Those of its histograms", three(r["histograms"] / 1e6)),
        ("Those of its partitioning", three(r["partitioning"] / 1e6)),
        ("Turns of shared memory for each atomic of a histogram", f"{r['passes']:.2f}"),
        ("KB copied from the device in the whole fit", three(r["bytes_fetched"] / 1e3)),
        ("Warp instructions for a term of an exact scan", plain),
        ("The same, if the terms span 2^±200 and cancel", cancelling),
    ]
    yield Table("gpu-counts", ("Count", "Value"), rows)


EXPERIMENT = Experiment(
    "gpu-counts",
    "How much work do the GPU's kernels do, under the emulator?",
    trials,
    exhibits,
    "0 for the rows and the terms",
    takes_tables=False,
    lacks=lambda: "" if EMULATED.exists() else "the emulator, which scripts/test builds with nvcc",
)
