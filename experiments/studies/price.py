"""The default beside the same learner with every guarantee given up."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median

from ..harness.exhibits import Code, Exhibit, Number, Table, span, spread, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results
from ..learners.contenders import Entry
from ..learners.race import race
from ..learners.workloads import SEEDS, workloads
from .fits import HEADLINE

TURNS = {"tiny": 21, "sparse": 3}  # or else 9: a small difference needs many


def trials(plan: Plan) -> Iterator[Trial]:
    ours = Entry(threads=plan.threads)
    given = replace(ours, column_order="given")
    pair = {"relaxed": replace(given, relax="sums,bins,sampling,libm"), "default": ours}
    for work in workloads(plan, *plan.size(HEADLINE, ("tiny",))):
        entries = pair | {"given": given} if work.name == "tall" else pair
        yield Trial(work.name, partial(race, work, entries, plan.size(TURNS.get(work.name, 9), 1)))


def prices(r: Result, other: str = "relaxed") -> list[float]:
    """Each turn is compared with its own neighbour."""
    return [a / b for a, b in zip(r.seconds["default"], r.seconds[other], strict=True)]


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = [
        (Code(r["workload"]), *map(spread, (r.seconds["default"], r.seconds["relaxed"], prices(r))))
        for r in results
    ]
    yield Table("price", ("Workload", "Default, s", "Relaxed, s", "Default over relaxed"), rows)
    yield Number("price.range", span((median(prices(r)) for r in results), ".2f"))
    for r in results.where(workload="tall"):
        ours, given = (r[name]["bin_seconds"] for name in ("default", "given"))
        share = f"{(ours - given) / median(r.seconds['default']):.1%}"
        yield Table(
            "price-of-column-order",
            ("Workload", "Bin, s", "In given order", "Share of the fit", "Whole fit over given"),
            [(Code("tall"), three(ours), three(given), share, spread(prices(r, "given")))],
        )


EXPERIMENT = Experiment("price", "What does the promise cost in time?", trials, exhibits, SEEDS)
