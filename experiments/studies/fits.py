"""Whole fits beside the fastest of six peers: time, memory, test loss and prediction."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import geometric_mean, median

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
from ..harness.noise import range_of_ratio
from ..harness.product import machine_facts
from ..harness.results import Result, Results
from ..learners.contenders import PEERS, Entry
from ..learners.race import race
from ..learners.workloads import SEEDS, workloads

TURNS = {
    **dict.fromkeys(("tall", "tall-sampled", "tall-leafwise", "tall-missing"), 3),
    **dict.fromkeys(("medium", "wide"), 3),
    **dict.fromkeys(("images", "sparse"), 2),
    **dict.fromkeys(("leaf-wise", "small-deep", "one-hot", "small-integers", "many-levels"), 5),
    **dict.fromkeys(("text", "flights", "tweets"), 5),
    **dict.fromkeys(("tiny", "breast-cancer", "diabetes", "digits"), 9),
}
QUICK = ("sparse", "tall-missing", "one-hot", "many-levels", "digits")
EXCUSED = {"sparse": ("LightGBM", "quantized LightGBM")}  # they take half a minute a round


def trials(plan: Plan) -> Iterator[Trial]:
    ours = Entry("train", plan.threads)  # from Python, as the peers are
    entries = {"reprotree": ours}
    if machine_facts(plan.threads)["isa"] == "avx512":
        entries["AVX2"] = replace(ours, isa="avx2")
    for work in workloads(plan, *plan.size(tuple(TURNS), QUICK)):
        peers = {p: replace(ours, learner=p) for p in PEERS if p not in EXCUSED.get(work.name, ())}
        turns = plan.size(TURNS.get(work.name, 3), 1)
        yield Trial(work.name, partial(race, work, entries | peers, turns))


def peers_of(r: Result) -> list[str]:
    """Those that finished."""
    return [name for name in r.seconds if name in PEERS]


def fastest_peer(r: Result) -> str:
    return min(peers_of(r), key=r.usual)


def speed(r: Result, learner: str = "reprotree") -> float:
    return r.usual(fastest_peer(r)) / r.usual(learner)


def speed_range(r: Result) -> tuple[float, float]:
    return range_of_ratio(r.seconds[fastest_peer(r)], r.seconds["reprotree"])


def most_accurate_peer(r: Result) -> str:
    return min(peers_of(r), key=lambda peer: r[peer]["test_loss"])


def loss(r: Result) -> float:
    return float(r["reprotree"]["test_loss"] / max(r[most_accurate_peer(r)]["test_loss"], 1e-300))


def memory(r: Result) -> float:
    return float(r["reprotree"]["mib"] / max(min(r[peer]["mib"] for peer in peers_of(r)), 1))


def prediction(r: Result) -> float:
    fastest = max(r[peer]["rows_per_second"] for peer in peers_of(r))
    return float(r["reprotree"]["rows_per_second"] / fastest)


def described(r: Result) -> tuple[str, ...]:
    shape = f"{r['rows']:,} \N{MULTIPLICATION SIGN} {r['features']:,}"
    trees = f"{r['leaves']} leaves" if r["leaves"] else f"depth {r['depth']}"
    return Code(r["workload"]), r["objective"], shape, trees, str(r["rounds"])


def summary_row(r: Result) -> tuple[str, ...]:
    speeds = [Strong(f"{speed(r):.1f}"), span(speed_range(r), ".1f")]
    speeds += [f"{speed(r, 'AVX2'):.1f}"] if "AVX2" in r.seconds else []
    others = f"{loss(r):.3f}", f"{memory(r):.2f}", f"{prediction(r):.1f}"
    return Code(r["workload"]), fastest_peer(r), *speeds, *others


def full_row(r: Result, learner: str) -> tuple[str, ...]:
    own = r[learner]
    measures = f"{own['mib']:,.0f}", f"{own['test_loss']:#.4g}", three(own["rows_per_second"] / 1e6)
    return Code(r["workload"]), learner, spread(r.seconds[learner]), *measures


def full_rows(r: Result) -> Iterator[tuple[str, ...]]:
    yield from (full_row(r, learner) for learner in r.seconds)
    excused = dict.fromkeys(EXCUSED.get(r["workload"], ()), "not run")
    for peer, reason in (excused | r.observed.get("absent", {})).items():
        yield Code(r["workload"]), peer, reason, "", "", ""


def draw(results: Results, canvas: Canvas) -> None:
    axes, ranked = canvas.subplots(), sorted(results, key=speed)
    places = range(len(ranked))
    speeds, ranges = np.array([*map(speed, ranked)]), np.array([*map(speed_range, ranked)])
    axes.bar(places, speeds, color=COLOURS[0], label="reprotree")
    whiskers = abs(ranges.T - speeds)
    axes.errorbar(places, speeds, whiskers, fmt="none", ecolor="k", lw=0.8, label="Range of turns")
    for place, own, (_, most) in zip(places, speeds, ranges, strict=True):
        axes.annotate(
            f"{own:.1f}", (place, most), (0, 2), textcoords="offset points", ha="center", fontsize=7
        )
    axes.axhline(1, color=COLOURS[1], label="The fastest peer on each table")
    names = [literal(r["workload"]) for r in ranked]
    axes.set_xticks(places, names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_ylabel("Speed of a whole fit")
    axes.margins(x=0.01, y=0.08)
    axes.grid(False, axis="x")
    legend_below(canvas, 3)


def exhibits(results: Results) -> Iterator[Exhibit]:
    header = ("Workload", "Objective", "Rows \N{MULTIPLICATION SIGN} features", "Trees", "Rounds")
    yield Table("workloads", header, [described(r) for r in results], labels=2)
    has_avx2 = "AVX2" in results[0].seconds
    ratios = ("Speed", "Its range", *["With AVX2"] * has_avx2, "Loss", "Memory", "Prediction speed")
    rows = [summary_row(r) for r in results]
    yield Table("fits-summary", ("Workload", "Fastest peer", *ratios), rows, labels=2)
    yield Table(
        "fits",
        ("Workload", "Learner", "Whole fit, s", "MiB", "Test loss", "M rows/s"),
        without_repeats(row for r in results for row in full_rows(r)),
        labels=2,
    )
    yield Figure("fit-times", partial(draw, results), 2.6)

    yield Number("fits.workloads", str(len(results)))
    yield Number("fits.speed", span(map(speed, results), ".1f"))
    yield Number("fits.most-on", Code(max(results, key=speed)["workload"]))
    yield Number("fits.median", f"{median(map(speed, results)):.1f}")
    peers = [peer for peer in PEERS if any(peer in r.seconds for r in results)]
    yield Number("fits.peer-count", str(len(peers)))
    yield Number("fits.peers", f"{', '.join(peers[:-1])} and {peers[-1]}")
    yield Number("fits.ahead", str(sum(speed_range(r)[0] > 1 for r in results)))
    yield Number("fits.behind", str(sum(speed_range(r)[1] < 1 for r in results)))
    yield Number("fits.mean-loss", f"{geometric_mean(max(loss(r), 1e-300) for r in results):.3f}")
    yield Number("fits.higher-loss", str(sum(loss(r) > 1 for r in results)))
    ((peer, count),) = Counter(map(most_accurate_peer, results)).most_common(1)
    yield Number("fits.most-accurate", peer)
    yield Number("fits.most-accurate.workloads", str(count))
    yield Number("fits.worst-loss-on", Code(max(results, key=loss)["workload"]))
    yield Number("fits.more-memory", str(sum(memory(r) > 1 for r in results)))
    yield Number("fits.slower-prediction", str(sum(prediction(r) < 1 for r in results)))
    if has_avx2:
        yield Number("fits.avx2", span((speed(r, "AVX2") for r in results), ".1f"))
    for ratio in (loss, memory, prediction):
        yield Number(f"fits.{ratio.__name__}", span(map(ratio, results), ".2f"))


EXPERIMENT = Experiment(
    "fits", "Are fits faster than the peers', and as accurate?", trials, exhibits, SEEDS
)
