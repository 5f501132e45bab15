"""Correctly rounded matrix products beside NumPy's own, on the same BLAS and threads."""

import hashlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from threadpoolctl import threadpool_info, threadpool_limits

import reprotree as rt
from reprotree.oracle import judge_product

from ..harness.datasets import Floats, normals
from ..harness.drawing import legend_below, series
from ..harness.exhibits import Exhibit, Figure, Number, Table, share, span, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.results import Result, Results
from ..learners.sum_timers import race_calls

TYPES = ("float32", "float64")
KINDS = ("normal", "orthogonal", "integer", "sparse", "cancelling", "spread")
JUDGED = 24  # rows and columns, by MPFR


def factors(kind: str, n: int, dtype: str) -> tuple[Floats, Floats]:
    a, b = normals(2 * n * n, 0).reshape(2, n, n)
    draws = np.random.default_rng(0)
    if kind == "orthogonal":
        a = np.linalg.qr(a)[0]
        b = a.T.copy()
    elif kind == "integer":
        a, b = np.round(10 * a), np.round(10 * b)
    elif kind == "sparse":
        a, b = (np.where(draws.random((n, n)) < 0.01, own, 0) for own in (a, b))
    elif kind == "cancelling":
        a[:, n // 2 :], b[n // 2 :] = a[:, : n // 2], -b[: n // 2]
    elif kind == "spread":
        most = 200 if dtype == "float64" else 50
        a, b = (np.ldexp(own, draws.integers(-most, most + 1, (n, n))) for own in (a, b))
    return a.astype(dtype), b.astype(dtype)


def race(plan: Plan, kind: str, n: int, dtype: str) -> Result:
    a, b = factors(kind, n, dtype)
    calls: dict[str, Any] = {
        "NumPy": partial(np.matmul, a, b),
        "reprotree": partial(rt.matmul, a, b),
    }
    with threadpool_limits(plan.threads):
        seconds = race_calls(
            calls, plan.size(5 if n < 4096 else 3, 1), *plan.size((0.3, 0.3), (0, 0))
        )
    ours, theirs = calls["reprotree"](), calls["NumPy"]()
    corner = slice(JUDGED), slice(JUDGED)
    if not judge_product(ours[corner], a[:JUDGED], b[:, :JUDGED]):
        raise Broken(f"a {kind} product of {dtype} is not correctly rounded")
    blas = next(own for own in threadpool_info() if "numpy" in own["filepath"])
    observed = {
        "right": float(np.mean(ours == theirs)),
        "blas": f"{blas['internal_api']} {blas['version']}, {blas.get('architecture')}",
    }
    is_portable = kind != "orthogonal"  # whose factors come from LAPACK
    bits = {"sha256": hashlib.sha256(ours.tobytes()).hexdigest()} if is_portable else {}
    return Result({"kind": kind, "n": n, "type": dtype}, bits, seconds, observed)


def trials(plan: Plan) -> Iterator[Trial]:
    cases = [("normal", n) for n in plan.size((256, 512, 1024, 2048, 4096), (64,))]
    cases += [(kind, plan.size(1024, 64)) for kind in KINDS[1:]]
    for kind, n in cases:
        for dtype in TYPES:
            yield Trial(f"{kind}, {n}, {dtype}", partial(race, plan, kind, n, dtype))


def ratio(r: Result) -> float:
    return r.usual("reprotree") / r.usual("NumPy")


def draw(results: Results, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2)
    for index, dtype in enumerate(TYPES):
        sizes = results.where(kind="normal", type=dtype)
        left.plot(sizes.values("n"), list(map(ratio, sizes)), label=dtype, **series(index))
        kinds = results.where(n=results[-1]["n"], type=dtype)
        places = np.arange(len(kinds)) + 0.4 * index - 0.2
        right.barh(places, list(map(ratio, kinds)), 0.4, color=series(index)["color"])
    left.set(xlabel="n", ylabel="Time over NumPy's", title="N(0,1)", ylim=(0, None))
    left.set_xscale("log", base=2)
    right.set(xlabel="Time over NumPy's", title=f"n = {results[-1]['n']:,}")
    right.set_yticks(range(len(KINDS)), KINDS)
    right.invert_yaxis()
    legend_below(canvas, 2)


def exhibits(results: Results) -> Iterator[Exhibit]:
    yield Figure("product-times", partial(draw, results), 2.4)
    rows = [
        (
            f"{r['type']}, {r['kind']}",
            f"{r['n']:,}",
            *(three(1e3 * r.usual(name)) for name in r.seconds),
            f"{ratio(r):.1f}",
            share(r["right"]),
        )
        for dtype in TYPES
        for r in results.where(type=dtype)
    ]
    header = ("Factors", "n", "NumPy, ms", "reprotree, ms", "Ratio", "NumPy's right")
    yield Table("products", header, rows)

    normal = results.where(kind="normal")
    for dtype in TYPES:
        yield Number(f"products.{dtype}", span(map(ratio, normal.where(type=dtype)), ".1f"))
    yield Number("products.sizes", span((r["n"] for r in normal), ","))
    yield Number("products.other", span((ratio(r) for r in results if r not in normal), ".0f"))
    yield Number("products.numpy-right", span((r["right"] for r in normal), ".0%"))


EXPERIMENT = Experiment(
    "products",
    "What does a correctly rounded matrix product cost?",
    trials,
    exhibits,
    "0 for the factors",
    takes_tables=False,
)
