"""Each method's error against MPFR, and its bound, by condition number and by length."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

import reprotree
from reprotree.oracle import Oracle, ill_conditioned

from ..harness.datasets import Floats, Source
from ..harness.drawing import legend_below, series
from ..harness.exhibits import Code, Exhibit, Figure, Number, Table, tiny
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.results import Result, Results
from .terms import CONTROLS, METHODS, columns_of

SEEDS = 5
USUAL_TERMS, USUAL_CONDITION = 10_000, 1e8
DRAWN = ("exact", "binned", "grid", "plain", "pairwise", "kahan", "neumaier")


def judge(
    case: dict[str, object], samples: Sequence[Floats], ordered: Sequence[str] = ("vector",)
) -> Result:
    """Each method's worst error and widest bound, over the true sum; or absolute, if that is 0.
    Those of the `ordered` methods may change, with the instruction set or a user's order."""
    worst: dict[str, list[float]] = {method: [0, 0] for method in METHODS}
    for terms in samples:
        oracle = Oracle(terms)
        size = abs(oracle.value()) or 1
        for method in METHODS:
            verdict = oracle.judge(reprotree.sum(terms, method=method), method=method)
            if not verdict.bound_held:
                raise Broken(f"the bound of {method} does not hold for {case}")
            found = (verdict.error / size, verdict.bound / size)
            worst[method] = list(map(max, worst[method], found))
    varying = {method: worst.pop(method) for method in ordered}
    return Result(case | {"sums": len(samples)}, bits=worst, observed=varying)


def judge_generated(by: str, terms: int, condition: float, seeds: int) -> Result:
    samples = [ill_conditioned(terms, condition, seed=seed) for seed in range(seeds)]
    return judge({"by": by, "terms": terms, "condition": condition}, samples)


def judge_columns(source: Source) -> list[Result]:
    results = []
    for index, (name, terms) in enumerate(columns_of(source)):
        case = {"table": source.name, "index": index, "column": name, "terms": len(terms)}
        condition = Oracle(terms).condition
        results.append(judge(case, [terms], ordered=CONTROLS))
        results[-1].bits["condition"] = condition if math.isfinite(condition) else None
    return results


def trials(plan: Plan) -> Iterator[Trial]:
    if plan.tables:
        yield from (Trial(table.name, partial(judge_columns, table)) for table in plan.tables)
        return
    seeds = plan.size(SEEDS, 1)
    for power in range(2, 41, plan.size(2, 6)):
        by_condition = partial(judge_generated, "condition", USUAL_TERMS, float(10**power), seeds)
        yield Trial(f"condition 1e{power}", by_condition)
    for power in range(2, plan.size(8, 6)):
        by_length = partial(judge_generated, "terms", 10**power, USUAL_CONDITION, seeds)
        yield Trial(f"{10**power:,} terms", by_length)


def draw_sweep(axes: Axes, results: Results, by: str) -> None:
    points = results.where(by=by)
    places = [r[by] for r in points]
    for index, method in enumerate(DRAWN):
        errors, bounds = zip(*(r[method] for r in points), strict=True)
        axes.plot(places, errors, label=method, zorder=3 + (method == "exact"), **series(index))
        axes.plot(places, bounds, color=series(index)["color"], linestyle=":", linewidth=0.8)
    axes.plot([], [], color="#555555", linestyle=":", linewidth=0.8, label="its bound")
    axes.set(xscale="log", yscale="log", ylim=(1e-18, 1e2))


def draw(results: Results, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    draw_sweep(left, results, "condition")
    draw_sweep(right, results, "terms")
    left.set(xlabel="Condition number", ylabel="Relative error", title=f"{USUAL_TERMS:,} terms")
    right.set(xlabel="Terms", title=f"Condition number $10^{math.log10(USUAL_CONDITION):.0f}$")
    legend_below(canvas, len(DRAWN) + 1)


def exhibits(results: Results) -> Iterator[Exhibit]:
    def row(r: Result, *first: str) -> tuple[str, ...]:
        condition = "infinite" if r["condition"] is None else tiny(r["condition"])
        return *first, f"{r['terms']:,}", condition, *(tiny(r[method][0]) for method in METHODS)

    header = ("Terms", "Condition", *map(Code, METHODS))
    if results.values("table"):
        rows = [row(r, r["table"], r["column"]) for r in results]
        yield Table("accuracy", ("Table", "Column", *header), rows, labels=2)
        return
    yield Table("accuracy", header, [row(r) for r in results], labels=0)
    yield Figure("sum-errors", partial(draw, results), 2.8)
    yield Number("accuracy.seeds", str(results[0]["sums"]))
    yield Number("accuracy.sums", f"{sum(r['sums'] for r in results) * len(METHODS):,}")
    for method in METHODS:
        usual = results.only(by="terms", terms=USUAL_TERMS)
        yield Number(f"accuracy.{method}", tiny(usual[method][0]))
    yield Number("accuracy.terms", f"{USUAL_TERMS:,}")
    yield Number("accuracy.condition", tiny(USUAL_CONDITION))


EXPERIMENT = Experiment(
    "accuracy",
    "How accurate is each way of adding, against MPFR?",
    trials,
    exhibits,
    f"0 to {SEEDS - 1} for the terms",
    takes_terms=True,
)
