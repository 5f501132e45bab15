"""Variances of arrays, groups and windows: their errors against MPFR, and their times.

Each peer gets the terms in its own container, made beforehand, and uses the threads that it likes.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bitrep
import duckdb
import numpy as np
import pandas as pd
import polars as pl
from matplotlib.figure import Figure as Canvas

import reprotree as rt
from reprotree.oracle import Oracle

from ..harness.datasets import Floats, normals
from ..harness.drawing import legend_below, series
from ..harness.exhibits import Exhibit, Figure, Number, Table, span, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.results import Result, Results
from ..learners.sum_timers import race_calls

Calls = dict[str, Callable[[], Any]]

CONTENDERS = ("reprotree", "NumPy", "pandas", "Polars", "DuckDB", "bitrep")
WINDOW = 50
BITREP_TERMS = 100_000  # it takes them one by one from Python, so its time is scaled up from these


def database(**columns: Any) -> Callable[[str], Any]:
    connection = duckdb.connect()
    connection.register("given", pd.DataFrame(columns))
    connection.execute("create table t as select * from given")
    return lambda query: connection.execute(query).fetchnumpy()["v"]


def by_bitrep(terms: list[float]) -> float:
    moments = bitrep.MomentsF64()
    for term in terms:
        moments.add(term)
    return float(moments.variance())


def variances(x: Floats) -> Calls:
    ask, few = database(x=x), x[:BITREP_TERMS].tolist()
    return {
        "reprotree": partial(rt.var, x),
        "NumPy": partial(np.var, x),
        "pandas": partial(pd.Series(x).var, ddof=0),
        "Polars": partial(pl.Series(x).var, ddof=0),
        "DuckDB": lambda: ask("select var_pop(x) v from t")[0],
        "bitrep": partial(by_bitrep, few),
    }


def rolling_variances(x: Floats, window: int) -> Calls:
    ask = database(x=x)
    frame = f"rows between {window - 1} preceding and current row"
    return {
        "reprotree": partial(rt.rolling_var, x, window),
        "pandas": partial(pd.Series(x).rolling(window).var, ddof=0),
        "Polars": partial(pl.Series(x).rolling_var, window, ddof=0),
        "DuckDB": partial(ask, f"select var_pop(x) over ({frame}) v from t"),
    }


def by_groups(x: Floats, keys: Any, operation: str) -> Calls:
    ask, frame, polars = (
        database(k=keys, x=x),
        pd.DataFrame({"k": keys, "x": x}),
        pl.DataFrame({"k": keys, "x": x}),
    )
    function = "sum" if operation == "sum" else "var_samp"
    return {
        "reprotree": partial(rt.group_sum if operation == "sum" else rt.group_var, x, keys),
        "pandas": lambda: frame.groupby("k").x.agg(operation),
        "Polars": lambda: polars.group_by("k").agg(getattr(pl.col("x"), operation)()),
        "DuckDB": partial(ask, f"select k, {function}(x) v from t group by k"),
    }


# ---- Errors ----


def judged(case: dict[str, Any], claims: dict[str, list[float]], truths: list[Oracle]) -> Result:
    """Each contender's worst error in ulps. One that is not finite counts as the largest double."""
    verdicts = {
        name: [o.judge(c) for o, c in zip(truths, own, strict=True)] for name, own in claims.items()
    }
    if not all(verdict.correctly_rounded for verdict in verdicts["reprotree"]):
        raise Broken(f"a variance is not correctly rounded, for {case}")
    worst = {name: min(max(v.ulps for v in own), 1.7e308) for name, own in verdicts.items()}
    return Result(case, {"reprotree": worst.pop("reprotree")}, observed=worst)


def errors_far_from_zero(power: int) -> Result:
    samples = list(normals(5 * 10_000, 0).reshape(5, -1) + float(10**power))
    results = [{name: call() for name, call in variances(x).items()} for x in samples]
    claims = {name: [own[name] for own in results] for name in results[0]}
    return judged({"offset": power}, claims, [Oracle(x, operation="var") for x in samples])


def errors_after_a_spike(power: int) -> Result:
    x = normals(1000, 0)
    x[100] = float(10**power)
    ends = range(200, len(x), 20)
    found = {name: np.asarray(call()) for name, call in rolling_variances(x, WINDOW).items()}
    truths = [Oracle(x[end + 1 - WINDOW : end + 1], operation="var") for end in ends]
    return judged(
        {"spike": power}, {name: own[ends].tolist() for name, own in found.items()}, truths
    )


# ---- Times ----


def timed(plan: Plan, task: str, make: Callable[[Floats], Calls]) -> Result:
    x = normals(plan.size(10**7, 10**4), 0)
    seconds = race_calls(make(x), plan.size(5, 1), plan.size(0.05, 0))
    if "bitrep" in seconds:
        seconds["bitrep"] = [own * max(len(x) / BITREP_TERMS, 1) for own in seconds["bitrep"]]
    return Result({"task": task, "terms": len(x)}, seconds=seconds)


def grouped(operation: str, groups: int, spacing: int, x: Floats) -> Calls:
    return by_groups(x, np.random.default_rng(0).integers(groups, size=len(x)) * spacing, operation)


def trials(plan: Plan) -> Iterator[Trial]:
    for power in plan.size(range(16), range(0, 16, 12)):
        yield Trial(f"a mean of 1e{power}", partial(errors_far_from_zero, power))
        yield Trial(f"a spike of 1e{power}", partial(errors_after_a_spike, power))
    tasks: dict[str, Callable[[Floats], Calls]] = {"Variance": variances}
    for operation, name in (("sum", "Sums"), ("var", "Variances")):
        for groups, spacing in plan.size(
            [(10, 1), (1000, 1), (10**6, 1), (10, 10**9), (10**6, 10**9)], [(10, 1)]
        ):
            task = f"{name} of {groups:,} groups" + ", keys far apart" * (spacing > 1)
            tasks[task] = partial(grouped, operation, groups, spacing)
    for window in plan.size([10, 1000, 10**6], [10]):
        tasks[f"Variances of windows of {window:,}"] = partial(rolling_variances, window=window)
    yield from (Trial(task, partial(timed, plan, task, make)) for task, make in tasks.items())


def draw(results: Results, canvas: Canvas) -> None:
    titles = {
        "offset": ("Variance of 10,000 terms", "Mean, in standard deviations"),
        "spike": (f"Windows of {WINDOW}, after a spike has left", "Spike, in standard deviations"),
    }
    for axes, (key, (title, label)) in zip(canvas.subplots(1, 2), titles.items(), strict=True):
        points = [r for r in results if key in r.case]
        for index, name in enumerate(CONTENDERS):
            if name in points[0].bits | points[0].observed:
                places = [10.0 ** r[key] for r in points]
                axes.plot(places, [r[name] for r in points], label=name, **series(index))
        axes.set(title=title, xlabel=label, ylabel="Worst error, ulps", xscale="log", yscale="log")
    legend_below(canvas, len(CONTENDERS))


def exhibits(results: Results) -> Iterator[Exhibit]:
    yield Figure("variance-errors", partial(draw, results), 2.6)
    rows = [
        (
            r["task"],
            *(three(1e3 * r.usual(name)) if name in r.seconds else "" for name in CONTENDERS),
        )
        for r in results
        if r.seconds
    ]
    yield Table("statistics-times", ("ms", *CONTENDERS), rows)

    timed = [r for r in results if r.seconds]
    for kind in ("Variance", "groups", "windows"):
        own = [r for r in timed if kind in r["task"].replace(",", "").split()]
        speeds = (min(r.usual(n) for n in [*r.seconds][1:]) / r.usual("reprotree") for r in own)
        yield Number(f"statistics.{kind.lower()}", span(speeds, ".1f"))


EXPERIMENT = Experiment(
    "statistics",
    "How right and how fast are variances, groups and windows, beside the peers?",
    trials,
    exhibits,
    "0 for the terms and their groups",
    takes_tables=False,
)
