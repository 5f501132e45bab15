"""Whole fits on tables that are not continuous or not tall, beside the fastest of five peers."""

from collections.abc import Iterator
from functools import partial

from ..harness.exhibits import Code, Exhibit, Strong, Table, spread, three, without_repeats
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results
from ..learners.contenders import PEERS, Entry
from ..learners.race import race
from ..learners.workloads import SEEDS, workloads
from .fits import described

GENERATED = ("leaf-wise", "small-deep", "one-hot", "small-integers", "many-levels", "text")


def trials(plan: Plan) -> Iterator[Trial]:
    entries = {name: Entry(name, plan.threads) for name in ("reprotree", *PEERS)}
    chosen = plan.size((*GENERATED, "flights", "tweets"), ("one-hot", "many-levels"))
    for work in workloads(plan, *chosen):
        yield Trial(work.name, partial(race, work, entries, plan.size(5, 1), drops_the_slow=True))


def peers_of(r: Result) -> list[str]:
    return [name for name in r.seconds if name in PEERS]


def summary_row(r: Result) -> tuple[str, ...]:
    ours, fastest = r["reprotree"], min(peers_of(r), key=r.usual)
    leanest = min(r[peer]["mib"] for peer in peers_of(r) if peer in ("XGBoost", "LightGBM"))
    predictor = max(r[peer]["rows_per_second"] for peer in peers_of(r))
    return (
        Code(r["workload"]),
        fastest,
        Strong(f"{r.usual(fastest) / r.usual('reprotree'):.1f}"),
        f"{ours['test_loss'] / r[fastest]['test_loss']:.3f}",
        f"{ours['mib'] / max(leanest, 1):.2f}",
        f"{ours['rows_per_second'] / predictor:.1f}",
    )


def full_row(r: Result, learner: str) -> tuple[str, ...]:
    own = r[learner]
    measures = f"{own['mib']:,.0f}", f"{own['test_loss']:#.4g}", three(own["rows_per_second"] / 1e6)
    return Code(r["workload"]), learner, spread(r.seconds[learner]), *measures


def exhibits(results: Results) -> Iterator[Exhibit]:
    yield described("shape-workloads", results)
    header = ("Workload", "Fastest peer", "Speed", "Loss", "Memory", "Prediction speed")
    yield Table("shapes-summary", header, [summary_row(r) for r in results], labels=2)
    yield Table(
        "shapes",
        ("Workload", "Learner", "Whole fit, s", "MiB", "Test loss", "M rows/s"),
        without_repeats(full_row(r, learner) for r in results for learner in r.seconds),
        labels=2,
    )


EXPERIMENT = Experiment(
    "shapes", "Does the lead hold on other kinds of table?", trials, exhibits, SEEDS, False
)
