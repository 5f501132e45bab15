"""Whole fits beside XGBoost and LightGBM: time, memory, test loss and prediction."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas

from ..harness.drawing import COLOURS, legend_below, literal
from ..harness.exhibits import (
    Code,
    Exhibit,
    Figure,
    Number,
    Strong,
    Table,
    span,
    spread,
    three,
    without_repeats,
)
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.product import machine_facts
from ..harness.results import Result, Results
from ..learners.contenders import Entry
from ..learners.race import race
from ..learners.workloads import SEEDS, workloads

PEERS = ("XGBoost", "LightGBM")
LEARNERS = ("reprotree", *PEERS)
HEADLINE = ("tall", "medium", "images", "tiny", "wide", "sparse")
OTHERS = ("tall-sampled", "tall-leafwise", "tall-missing", "breast-cancer", "diabetes", "digits")
TURNS = {"tiny": 7, "sparse": 1}  # or else 3


def trials(plan: Plan) -> Iterator[Trial]:
    ours = Entry(threads=plan.threads)
    entries = {"reprotree": ours}
    if machine_facts(plan.threads)["isa"] == "avx512":
        entries["AVX2"] = replace(ours, isa="avx2")
    peers = {peer: replace(ours, learner=peer) for peer in PEERS}
    for work in workloads(
        plan, *plan.size((*HEADLINE, *OTHERS), ("sparse", "tall-missing", "digits"))
    ):
        turns = plan.size(TURNS.get(work.name, 3), 1)
        yield Trial(work.name, partial(race, work, entries | peers, turns))


def speed(r: Result, learner: str = "reprotree") -> float:
    return min(map(r.usual, PEERS)) / r.usual(learner)


def boosting_speed(r: Result, learner: str = "reprotree") -> float:
    fastest = min(r[peer]["boost_seconds"] for peer in PEERS)
    return float(fastest / r[learner]["boost_seconds"])


def over_xgboost(r: Result, measure: str) -> float:
    return float(r["reprotree"][measure] / max(r["XGBoost"][measure], 1e-300))


def shape(r: Result) -> str:
    return f"{r['rows']:,} \N{MULTIPLICATION SIGN} {r['features']:,}"


def full_row(r: Result, learner: str) -> tuple[str, ...]:
    measures, emphasis = r[learner], Strong if learner == "reprotree" else str
    return (
        Code(r["workload"]),
        learner,
        three(measures["bin_seconds"]),
        three(measures["boost_seconds"]),
        spread(r.seconds[learner]),
        emphasis(f"{speed(r, learner):.2f}"),
        f"{boosting_speed(r, learner):.2f}",
        f"{measures['mib']:,.0f}",
        f"{measures['test_loss']:#.4g}",
        f"{measures['rows_per_second'] / 1e6:.2f}",
        f"{measures['row_seconds'] * 1e6:.0f}" if "row_seconds" in measures else "",
    )


def summary_row(r: Result) -> tuple[str, ...]:
    times = (three(r.usual(name)) for name in LEARNERS)
    losses = (f"{r[name]['test_loss']:#.4g}" for name in LEARNERS)
    speeds = Strong(f"{speed(r):.1f}"), f"{boosting_speed(r):.1f}"
    return Code(r["workload"]), *times, *speeds, *losses


def draw(results: Results, canvas: Canvas) -> None:
    axes, places = canvas.subplots(), np.arange(len(results))
    for index, learner in enumerate(LEARNERS):
        heights = [r.usual(learner) / r.usual("reprotree") for r in results]
        bars = axes.bar(
            places + (index - 1) * 0.29, heights, 0.27, color=COLOURS[index], label=learner
        )
        seconds = (r.usual(learner) for r in results)
        axes.bar_label(bars, [f"{s:.2g}" if s < 10 else f"{s:.0f}" for s in seconds], fontsize=6)
    axes.margins(x=0.01, y=0.08)
    axes.set_xticks(places, [f"{literal(r['workload'])}\n{shape(r)}" for r in results], fontsize=7)
    axes.set_ylabel("Time over reprotree's\n(seconds above the bars)")
    axes.grid(False, axis="x")
    legend_below(canvas, 3)


def described(name: str, results: Results) -> Table:
    def trees(r: Result) -> str:
        return f"{r['leaves']} leaves" if r["leaves"] else f"depth {r['depth']}"

    header = ("Workload", "Objective", "Rows \N{MULTIPLICATION SIGN} features", "Trees", "Rounds")
    rows = [
        (Code(r["workload"]), r["objective"], shape(r), trees(r), str(r["rounds"])) for r in results
    ]
    return Table(name, header, rows, labels=2)


def exhibits(results: Results) -> Iterator[Exhibit]:
    yield described("workloads", results)
    times = ("Bin, s", "Boost, s", "Whole fit, s", "Speed", "Of boosting")
    yield Table(
        "fits",
        ("Workload", "Learner", *times, "MiB", "Test loss", "M rows/s", "One row, µs"),
        without_repeats(full_row(r, learner) for r in results for learner in r.seconds),
        labels=2,
    )
    seconds, losses = ([f"{name}, {what}" for name in LEARNERS] for what in ("s", "loss"))
    header = ("Workload", *seconds, "Speed", "Of boosting", *losses)
    yield Table("fits-summary", header, [summary_row(r) for r in results])

    headline = Results(r for r in results if r["workload"] in HEADLINE) or results
    yield Figure("fit-times", partial(draw, headline), 2.4)
    yield Number("fits.speed", span(map(speed, headline), ".1f"))
    yield Number("fits.boosting", span(map(boosting_speed, headline), ".1f"))
    if all("AVX2" in r.seconds for r in headline):
        yield Number("fits.avx2", span((speed(r, "AVX2") for r in headline), ".1f"))
    least = min(results, key=speed)
    yield Number("fits.least", f"{speed(least):.1f}")
    yield Number("fits.least-on", Code(least["workload"]))
    for name, measure in {"memory": "mib", "prediction": "rows_per_second"}.items():
        yield Number(f"fits.{name}", span((over_xgboost(r, measure) for r in headline), ".2f"))


EXPERIMENT = Experiment(
    "fits", "Are fits faster than the peers', and as accurate?", trials, exhibits, SEEDS
)
