"""The device-wide split evaluator beside the per-segment one, on the CPU's threads.

A batch has 2^depth nodes, with the rows dealt among them at random. The default tables have about
the same number of bins in all. scripts/gpu-check makes this comparison on a GPU.
"""

import json
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure as Canvas

from ..harness.datasets import Dataset, Rows, Source, generate
from ..harness.drawing import legend_below, literal, series
from ..harness.exhibits import Exhibit, Figure, Number, Table, span, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.product import Program, built
from ..harness.results import Result, Results

MOST_BINS, USUAL_BINS = 65_535, 256
BINNINGS = {  # the bins of each feature
    "even": [256] * 64,
    "harmonic": [3456 // rank for rank in range(1, 65)],
    "three wide": [5420] * 3 + [2] * 61,
    "one wide": [16_258] + [2] * 63,
}


def coarsened(name: str, bins: Sequence[int], rows: int) -> Source:
    def make() -> Dataset:
        table = generate("regression", rows, len(bins), seed=0)
        places = np.argsort(np.argsort(table.x, axis=0, kind="stable"), axis=0)
        coarse = Rows((places * bins // rows).astype(float), table.y)
        return Dataset("regression", coarse, coarse)

    return Source(name, make)


def measure(plan: Plan, source: Source) -> list[Result]:
    rows, results = source.load().train, []
    with tempfile.TemporaryDirectory() as folder:
        Rows(rows.x, rows.y).save(Path(folder) / "rows.npy")
        table = ("rows.npy", rows.columns["label"], USUAL_BINS if plan.tables else MOST_BINS)
        for depth in plan.size((0, 2, 4, 6, 8), (0, 4)):
            program = Program(built("time_evaluators"), Path(folder))
            found = json.loads(program.run(*table, depth, plan.threads, plan.size(15, 1)))
            results.append(Result({"bins": source.name, "depth": depth}, **found))
    return results


def trials(plan: Plan) -> Iterator[Trial]:
    defaults = (
        coarsened(name, bins, plan.size(1 << 18, 1 << 12)) for name, bins in BINNINGS.items()
    )
    return (Trial(s.name, partial(measure, plan, s)) for s in plan.tables_or(*defaults))


def lead(r: Result) -> float:
    return r.usual("per-segment") / r.usual("device-wide")


def draw(results: Results, canvas: Canvas) -> None:
    times, leads = canvas.subplots(1, 2, sharex=True)
    for index, (bins, runs) in enumerate(results.by("bins")):
        depths = runs.values("depth")
        times.plot(depths, [r.usual("device-wide") * 1e3 for r in runs], **series(index))
        leads.plot(depths, [lead(r) for r in runs], label=literal(bins), **series(index))
    leads.axhline(1, color="#555555", linewidth=0.7)
    times.set(xlabel="Depth", ylabel="Device-wide time\nfor a level, ms", yscale="log")
    leads.set(xlabel="Depth", ylabel="Per-segment time\nover device-wide", xticks=depths)
    legend_below(canvas, len(BINNINGS))


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = [
        (
            bins,
            f"{runs[0]['most_bins']:,} of {runs[0]['cells']:,}",
            *(f"{three(r.usual('device-wide') * 1e3)}, {lead(r):.2f}" for r in runs),
        )
        for bins, runs in results.by("bins")
    ]
    depths = (f"Depth {depth}" for depth in results.values("depth"))
    yield Table("evaluators", ("Bins", "Cells of the widest feature", *depths), rows)
    yield Figure("evaluator-times", partial(draw, results), 2.2)
    yield Number("evaluators.root", span(map(lead, results.where(depth=0)), ".2f"))
    yield Number("evaluators.deeper", span((lead(r) for r in results if r["depth"]), ".2f"))


EXPERIMENT = Experiment(
    "evaluators",
    "When does a device-wide scan beat one for each segment?",
    trials,
    exhibits,
    "0 for the rows and for dealing them",
)
