"""Each method's speed by size and by spread of exponents, beside a plain vector sum and the peers.

The contenders take turns on the same array, on one thread unless a name says otherwise. MPFR and
math.fsum get their terms already converted.
"""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from ..harness.datasets import Floats, Source, normals
from ..harness.drawing import legend_below, series
from ..harness.exhibits import Code, Exhibit, Figure, Number, Table, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.product import machine_facts
from ..harness.results import Result, Results
from ..learners.sum_timers import Call, Timer, python_timer, take_turns, xsum_timer
from .terms import METHODS

IN_CACHE, FROM_MEMORY = 1 << 16, 1 << 25
SIZES = (64, 512, 2048, 8192, IN_CACHE, 1 << 20, FROM_MEMORY)
SPREADS = (0, 30, 100, 250, 500, 1000)
EXACT_PEERS = ("xsum", "mpfr_sum", "math.fsum")
DRAWN = ("exact", "binned", "grid", "kahan", "pairwise", "xsum", "vector", "mpfr_sum", "math.fsum")
OPERATED = ("exact", "binned", "grid", "vector")

_normals = lru_cache(maxsize=1)(normals)


def terms_of(count: int, spread: int) -> Floats:
    """N(0,1), each times a power of two within the spread."""
    powers = np.random.default_rng(0).integers(-spread, spread + 1, count)
    return np.ldexp(_normals(count, 0), powers)


def timers_for(x: Floats, plan: Plan, everyone: bool) -> dict[str, Timer]:
    timers = {"vector": Call(x, "vector").timer(), "exact": Call(x).timer(), "xsum": xsum_timer(x)}
    if not everyone:
        return timers
    isas = machine_facts(plan.threads)["isas"][:-1]
    return timers | {
        **{f"exact, {isa}": Call(x, isa=isa).timer() for isa in isas},
        f"exact, {plan.threads} threads": Call(x, threads=plan.threads).timer(),
        **{method: Call(x, method).timer() for method in METHODS if method not in timers},
        "mpfr_sum": Call(x).timer("time_mpfr"),
        "math.fsum": python_timer(math.fsum, x.tolist()),
        "numpy.sum": python_timer(np.sum, x),
    }


def turns_of(
    plan: Plan, timers: dict[str, Timer]
) -> tuple[dict[str, list[float]], dict[str, float]]:
    return take_turns(timers, plan.size(7, 1), plan.size(0.02, 0.001))


def race(plan: Plan, case: dict[str, object], x: Floats, everyone: bool) -> Result:
    seconds, sums = turns_of(plan, timers_for(x, plan, everyone))
    exact = {name: s for name, s in sums.items() if name.startswith("exact") or name in EXACT_PEERS}
    if len(set(exact.values())) > 1:
        raise Broken(f"the exact sums differ: {exact}")
    return Result(case | {"terms": len(x)}, {"sum": sums["exact"]}, seconds)


def race_generated(plan: Plan, count: int, spread: int) -> Result:
    everyone = spread == 0 or count == IN_CACHE
    return race(plan, {"spread": spread}, terms_of(count, spread), everyone)


def race_cells(plan: Plan, source: Source) -> Result:
    cells = source.load().train.x.ravel(order="K")[:FROM_MEMORY]
    return race(plan, {"table": source.name}, cells[np.isfinite(cells)], everyone=True)


def race_operations(plan: Plan) -> list[Result]:
    x, y = normals(2 * IN_CACHE, 0).reshape(2, -1)
    work: dict[str, dict[str, Any]] = {
        "Sum of floats": {"x": x.astype(np.float32)},
        "Absolute sum": {"operation": "abs_sum"},
        "Mean": {"operation": "mean"},
        "Norm": {"operation": "norm"},
        "Dot product": {"operation": "dot", "y": y},
        "Scan": {"operation": "scan"},
    }
    for length in 16, 1024:
        offsets = np.arange(0, IN_CACHE + 1, length, dtype=np.uintp)
        pieces = {"indices": offsets, "pieces": IN_CACHE // length}
        work[f"Segments of {length:,}"] = {"operation": "segmented_sum", **pieces}
    for groups in 16, 4096:
        keys = np.random.default_rng(0).integers(groups, size=IN_CACHE, dtype=np.uintp)
        work[f"{groups:,} groups"] = {"operation": "grouped_sum", "indices": keys, "pieces": groups}

    def timer(name: str, method: str) -> Timer:
        method = "plain" if (name, method) == ("Scan", "vector") else method  # which has no scan
        common: dict[str, Any] = {"x": x, "method": method}
        return Call(**(common | work[name])).timer()

    return [
        Result(
            {"operation": name, "terms": IN_CACHE},
            seconds=turns_of(plan, {method: timer(name, method) for method in OPERATED})[0],
        )
        for name in work
    ]


def trials(plan: Plan) -> Iterator[Trial]:
    if plan.tables:
        yield from (Trial(table.name, partial(race_cells, plan, table)) for table in plan.tables)
        return
    for count in plan.size(SIZES, (512, IN_CACHE)):
        for spread in plan.size(SPREADS, (0, 1000)):
            label = f"{count:,} terms, exponents within ±{spread}"
            yield Trial(label, partial(race_generated, plan, count, spread))
    yield Trial("other operations", partial(race_operations, plan))


def ns(r: Result, contender: str) -> float:
    return float(r.usual(contender) / r["terms"] * 1e9)


def draw(results: Results, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2, sharey=True)
    by_size, by_spread = results.where(spread=0), results.where(terms=IN_CACHE, operation=None)
    for axes, points, by in ((left, by_size, "terms"), (right, by_spread, "spread")):
        for index, name in enumerate(DRAWN):
            line = {"linestyle": "--" if name in EXACT_PEERS else "-", **series(index)}
            axes.plot(points.values(by), [ns(r, name) for r in points], label=name, **line)
    left.set(xlabel="Terms", ylabel="Time for a term, ns", title="N(0,1)", xscale="log")
    right.set(xlabel="Spread of exponents, ± bits", title=f"{IN_CACHE:,} terms", yscale="log")
    legend_below(canvas, 5)


def methods_table(columns: dict[str, Result]) -> Table:
    names = next(iter(columns.values())).seconds
    rows = [(Code(name), *(three(ns(r, name)) for r in columns.values())) for name in names]
    return Table("sum-methods", ("ns a term", *columns), rows)


def exhibits(results: Results) -> Iterator[Exhibit]:
    if results.values("table"):
        yield methods_table({f"{r['table']}, {r['terms']:,} cells": r for r in results})
        return
    sums, operations = results.where(operation=None), [r for r in results if "operation" in r.case]
    cached, longest = sums.only(terms=IN_CACHE, spread=0), sums.where(spread=0)[-1]
    yield methods_table({f"{r['terms']:,} terms": r for r in (cached, longest)})
    rows = [
        (f"{terms:,}", *(f"{three(ns(r, 'exact'))}, {three(ns(r, 'xsum'))}" for r in spreads))
        for terms, spreads in sums.by("terms")
    ]
    yield Table("sum-spreads", ("Terms", *(f"2^±{s}" for s in sums.values("spread"))), rows)
    rows = [(r["operation"], *(three(ns(r, m)) for m in OPERATED)) for r in operations]
    yield Table("sum-operations", ("ns a term", *map(Code, OPERATED)), rows)
    yield Figure("sum-times", partial(draw, results), 2.8)

    yield Number("sum-speed.longest", f"{longest['terms']:,}")
    widest = sums.where(terms=longest["terms"])[-1]
    for place, r in {"cache": cached, "memory": longest, "widest": widest}.items():
        yield Number(f"sum-speed.{place}.vector", f"{r.usual('exact') / r.usual('vector'):.1f}")
        yield Number(f"sum-speed.{place}.xsum", f"{r.usual('xsum') / r.usual('exact'):.1f}")
    slowest = max(r.usual("exact") / r.usual("vector") for r in sums)
    yield Number("sum-speed.worst.vector", f"{slowest:.0f}")
    yield Number("sum-speed.cases", str(len(sums)))
    yield Number("sum-speed.losses", str(sum(r.usual("xsum") < r.usual("exact") for r in sums)))


EXPERIMENT = Experiment(
    "sum-speed",
    "How fast is each way of adding, beside the peers?",
    trials,
    exhibits,
    "0 for the terms, their exponents and their groups",
    takes_terms=True,
)
