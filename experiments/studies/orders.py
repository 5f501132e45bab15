"""The orders in which NumPy and its OpenBLAS add, as the oracle finds them by probing."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from reprotree.oracle import SummationTree, summation_tree

from ..harness.exhibits import Exhibit, Figure, Table
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results

TERMS = 72


def times_ones(rows: int, columns: int, x: Any) -> Any:
    return (np.tile(x, (rows, 1)) @ np.ones((len(x), columns), x.dtype))[0, 0]


FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sum": np.sum,
    "sum down a column": lambda x: np.stack([x, x], 1).sum(0)[0],
    "dot": lambda x: np.dot(x, np.ones_like(x)),
    "matmul, batch of 1": partial(times_ones, 1, 64),
    "matmul, batch of 64": partial(times_ones, 64, 64),
}
DRAWN = ("sum", "dot", "matmul, batch of 1", "matmul, batch of 64")


def probe(name: str, dtype: str) -> Result:
    tree = summation_tree(FUNCTIONS[name], TERMS, dtype, threads=1)
    found = {"steps": tree.steps, "precisions": tree.precisions, "replays": tree.replays}
    return Result({"function": name, "type": dtype}, observed=found)


def trials(plan: Plan) -> Iterator[Trial]:
    for dtype in plan.size(("float64", "float32", "float16"), ("float32",)):
        yield from (Trial(f"{name}, {dtype}", partial(probe, name, dtype)) for name in FUNCTIONS)


def tree_of(r: Result) -> SummationTree:
    return SummationTree(TERMS, tuple(map(tuple, r["steps"])), tuple(r["precisions"]), r["replays"])


def draw(results: Results, canvas: Canvas) -> None:
    for axes, name in zip(canvas.subplots(2, 2).flat, DRAWN, strict=True):
        tree_of(results.only(function=name, type="float32")).plot(axes)
        axes.set(title=name, xticks=[], xlabel="")
        axes.grid(False)


def exhibits(results: Results) -> Iterator[Exhibit]:
    def described(tree: SummationTree) -> str:
        return f"depth {tree.depth}, {' and '.join(map(str, tree.precisions))} bits"

    yield Figure("summation-trees", partial(draw, results), 3.4)
    rows = [(name, *(described(tree_of(r)) for r in own)) for name, own in results.by("function")]
    yield Table("orders", (f"{TERMS} terms", *results.values("type")), rows)


EXPERIMENT = Experiment(
    "orders",
    "In what order, and with how many bits, do NumPy and OpenBLAS add?",
    trials,
    exhibits,
    "none",
    takes_tables=False,
)
