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

WORKLOADS = ("tall", "tall-sampled", "leaf-wise", "one-hot", "text", "medium", "flights", "tiny")
SAMPLED = ("leaf-wise", "tiny")  # these run again, drawing rows and so needing their identities
TURNS = {"tiny": 21, "tiny-sampled": 21}  # or else 7: a small difference needs many


def trials(plan: Plan) -> Iterator[Trial]:
    ours = Entry(threads=plan.threads)
    given = replace(ours, column_order="given")
    relaxed = {
        "relaxed": replace(given, relax="sums,bins,sampling,libm"),
        "integers": replace(given, relax="bins,sampling,libm"),  # which the screen needs
        "floats": replace(given, relax="sums32,bins,sampling,libm"),
        "default": ours,
    }
    works = workloads(plan, *plan.size(WORKLOADS, ("tiny",)))
    works += [
        replace(work, name=f"{work.name}-sampled", growth=replace(work.growth, subsample=0.8))
        for work in works
        if work.name in SAMPLED
    ]
    for work in works:
        entries = relaxed | {"given": given} if work.name == "tall" else relaxed
        yield Trial(work.name, partial(race, work, entries, plan.size(TURNS.get(work.name, 7), 1)))


def prices(r: Result, other: str) -> list[float]:
    """Each turn is compared with its own neighbour."""
    return [a / b for a, b in zip(r.seconds["default"], r.seconds[other], strict=True)]


def exhibits(results: Results) -> Iterator[Exhibit]:
    others = {"relaxed": "Over all relaxed", "integers": "Over all but sums"}
    others |= {"floats": "Over float sums"} if "floats" in results[0].seconds else {}
    rows = [
        (Code(r["workload"]), spread(r.seconds["default"]), *(spread(prices(r, o)) for o in others))
        for r in results
    ]
    yield Table("price", ("Workload", "Default, s", *others.values()), rows)
    for other in others:
        yield Number(f"price.{other}", span((median(prices(r, other)) for r in results), ".2f"))
        turns = (price for r in results for price in prices(r, other))
        yield Number(f"price.{other}.turns", span(turns, ".2f"))
    gains = (r.usual("relaxed") / r.usual("integers") for r in results)
    yield Number("price.doubles-over-integers", span(gains, ".2f"))
    yield Number("price.workloads", str(len(results)))
    yield Number("price.sampled", str(sum(r["subsample"] < 1 for r in results)))
    for r in results.where(workload="tall"):
        ours, given = (r[name]["bin_seconds"] for name in ("default", "given"))
        share = f"{(ours - given) / median(r.seconds['default']):.1%}"
        yield Table(
            "price-of-column-order",
            ("Workload", "Bin, s", "In given order", "Share of the fit", "Whole fit over given"),
            [(Code("tall"), three(ours), three(given), share, spread(prices(r, "given")))],
        )


EXPERIMENT = Experiment("price", "What does the promise cost in time?", trials, exhibits, SEEDS)
