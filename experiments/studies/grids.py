"""The three bounds from which a grid can be chosen, with and without an outlier."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure as Canvas

import reprotree
from reprotree.oracle import Oracle

from ..harness.datasets import Floats, Source, normals
from ..harness.drawing import legend_below, series
from ..harness.exhibits import Code, Exhibit, Figure, Number, Table, tiny
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.results import Result, Results
from .terms import columns_of

BOUNDS = ("signs", "absolute", "largest")
SEEDS = 5


def judge(case: dict[str, object], samples: list[Floats]) -> Result:
    """The coarsest step, the worst error and the widest bound, on grids of 53 bits."""
    found: dict[str, dict[str, float]] = {bound: {} for bound in BOUNDS}
    for terms in samples:
        oracle = Oracle(terms)
        for bound, worst in found.items():
            claim = reprotree.sum(terms, method="grid", bound=bound)
            verdict = oracle.judge(claim, method="grid", bound=bound)
            if not verdict.bound_held:
                raise Broken(f"the error passes its bound on the {bound} grid, for {case}")
            exponent = reprotree.grid_for(terms, bound=bound).exponent
            measures = {"exponent": exponent, "error": verdict.error, "bound": verdict.bound}
            worst |= {name: max(value, worst.get(name, value)) for name, value in measures.items()}
    return Result(case | {"terms": len(samples[0])}, bits=found)


def judge_outliers(count: int, powers: range, seeds: int) -> list[Result]:
    """The first term becomes 2^power, which for 0 is no outlier."""
    samples, results = [normals(count, seed) for seed in range(seeds)], []
    for power in powers:
        for terms in samples:
            terms[0] = 2.0**power
        results.append(judge({"outlier": 2**power}, samples))
    return results


def judge_columns(source: Source) -> list[Result]:
    return [
        judge({"table": source.name, "index": index, "column": name}, [terms])
        for index, (name, terms) in enumerate(columns_of(source))
    ]


def trials(plan: Plan) -> Iterator[Trial]:
    yield from (Trial(table.name, partial(judge_columns, table)) for table in plan.tables)
    if not plan.tables:
        sweep = partial(judge_outliers, plan.size(1 << 20, 1 << 14), range(0, 33, 4))
        yield Trial("N(0,1) with one outlier", partial(sweep, plan.size(SEEDS, 1)))


def wasted(r: Result, bound: str) -> int:
    return int(r[bound]["exponent"] - r["signs"]["exponent"])


def draw(results: Results, canvas: Canvas) -> None:
    steps, errors = canvas.subplots(1, 2, sharex=True)
    sizes = results.values("outlier")
    for index, bound in enumerate(BOUNDS):
        look = series(index)
        steps.plot(sizes, [r[bound]["exponent"] for r in results], label=bound, **look)
        errors.plot(sizes, [r[bound]["error"] for r in results], **look)
        limits = [r[bound]["bound"] for r in results]
        errors.plot(sizes, limits, color=look["color"], linestyle=":", linewidth=0.8)
    errors.plot([], [], color="#555555", linestyle=":", linewidth=0.8, label="its bound")
    steps.set_xscale("log", base=2)
    steps.set(xlabel="Size of the outlier", ylabel="Exponent of the step")
    errors.set(xlabel="Size of the outlier", ylabel="Absolute error", yscale="log")
    legend_below(canvas, len(BOUNDS) + 1)


def exhibits(results: Results) -> Iterator[Exhibit]:
    def row(r: Result) -> tuple[str, ...]:
        name = r["column"] if "column" in r.case else f"{r['outlier']:,}"
        errors = (tiny(r[bound]["error"]) for bound in BOUNDS)
        return name, str(r["signs"]["exponent"]), *(str(wasted(r, b)) for b in BOUNDS[1:]), *errors

    own = bool(results.values("table"))
    wastes = (f"Bits wasted by {bound}" for bound in BOUNDS[1:])
    header = ("Column" if own else "Outlier", "Exponent of signs", *wastes, *map(Code, BOUNDS))
    yield Table("grids", header, [row(r) for r in results])
    if not own:
        yield Figure("grid-bounds", partial(draw, results), 2.1)
        yield Number("grids.terms", f"{results[0]['terms']:,}")
        yield Number("grids.wasted-without", str(wasted(results[0], "largest")))
        for bound in BOUNDS[1:]:
            yield Number(f"grids.wasted-by-{bound}", str(max(wasted(r, bound) for r in results)))


EXPERIMENT = Experiment(
    "grids",
    "How many bits does each bound on a grid waste?",
    trials,
    exhibits,
    f"0 to {SEEDS - 1} for the terms",
    takes_terms=True,
)
