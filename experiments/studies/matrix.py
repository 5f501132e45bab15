"""Each layer's result under each perturbation, by our methods and by the controls."""

import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import reprotree

from ..harness.datasets import Dataset, Floats, Source, generated
from ..harness.exhibits import Code, Exhibit, Number, Strong, Table, without_repeats
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.product import WITHOUT_FMA, Program, built
from ..harness.results import Result, Results

SAMPLING = "subsample=0.8 colsample-bynode=0.8"
SUMS = ("int64", "pre-rounded"), ("float64", "float32")
LAYERS = {  # the methods that promise to hold, and the controls
    "sum": (("exact", "binned", "grid"), ("plain", "vector")),
    "cuts": (("exact",), ("sampled",)),
    "histogram": SUMS,
    "split": SUMS,
    "trees": (("default",), ("sums", "sums32", "bins", "sampling", "columns", "libm")),
}


@dataclass(frozen=True)
class Perturbation:
    """A change from one thread on the rows as given."""

    request: dict[str, object]  # to native/probe_layer.c
    order: str = "given"
    hides_fma: bool = False
    layers: tuple[str, ...] = tuple(LAYERS)  # that it can reach


PERTURBATIONS = {
    "Run again": Perturbation({}),
    "7 threads": Perturbation({"threads": 7, "static": True}),
    "Shuffled": Perturbation({}, order="shuffled"),
    "Sorted": Perturbation({}, order="sorted"),
    "Columns shuffled": Perturbation({}, order="columns", layers=("trees",)),
    "5 shards": Perturbation({"shards": 5}),
    "Portable ISA": Perturbation({"portable": True}),
    "Rounding up": Perturbation({"rounding_up": True}),
    "No FMA": Perturbation({}, hides_fma=True),
    "Other evaluator": Perturbation({"per_segment": True}, layers=("split", "trees")),
    "Resumed": Perturbation({"resumed": True}, layers=("trees",)),
}


def gradients_of(data: Dataset) -> Floats:
    """The first output's residuals after a few rounds, and their magnitudes as hessians."""
    rows = data.train
    model = reprotree.train(
        reprotree.Table(rows.x, rows.y), {"objective": data.objective, "rounds": 5}
    )
    predicted = model.predict(rows.x).reshape(len(rows), -1)[:, 0]
    residuals = predicted - (rows.y == 0 if data.objective == "multiclass" else rows.y)
    weighted = residuals * (1 if rows.weights is None else rows.weights)
    return np.column_stack([weighted, np.abs(weighted)])


def save_orders(data: Dataset, folder: Path) -> None:
    count, terms = len(data.train), gradients_of(data)
    orders = {
        "given": np.arange(count),
        "shuffled": np.random.default_rng(0).permutation(count),
        "sorted": np.argsort(data.train.y, kind="stable"),
    }
    for name, order in orders.items():
        data.train[order].save(folder / f"{name}.npy")
        np.save(folder / f"{name}-terms.npy", terms[order])
    data.with_columns_shuffled(0).train.save(folder / "columns.npy")
    np.save(folder / "columns-terms.npy", terms)


def probe(folder: Path, request: dict[str, object], change: Perturbation) -> str:
    files = {"table": f"{change.order}.npy", "terms": f"{change.order}-terms.npy"}
    program = Program(built("probe_layer"), folder, WITHOUT_FMA if change.hides_fma else {})
    return program.run(json.dumps(request | files | change.request)).strip()


def measure(plan: Plan, source: Source, layer: str) -> list[Result]:
    data, results = source.load(), []
    promising, controls = LAYERS[layer]
    changes = {name: change for name, change in PERTURBATIONS.items() if layer in change.layers}
    rounds = plan.size(20, 4)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(plan.threads) as pool:
        save_orders(data, Path(folder))
        for method in promising + controls:
            settings = f"objective={data.objective} rounds={rounds} {SAMPLING}"
            if layer == "trees" and method in controls:
                settings += " column-order=given" if method == "columns" else f" relax={method}"
            request = {"layer": layer, "method": method, "settings": settings, **data.train.columns}
            each = partial(probe, Path(folder), dict(request))
            first, *others = pool.map(each, [Perturbation({}), *changes.values()])
            held = {name: digest == first for name, digest in zip(changes, others, strict=True)}
            case = {"table": source.name, "rows": len(data.train), "layer": layer, "method": method}
            if method in controls:
                results.append(Result(case, observed={"held": held}))
            elif all(held.values()):
                results.append(Result(case, bits={"held": held, "digest": first}))
            else:
                raise Broken(f"{layer} by {method} did not hold: {held}")
    return results


def trials(plan: Plan) -> Iterator[Trial]:
    # A sample for cuts has 200,000 rows, so only a longer table can show that order matters.
    for source in plan.tables_or(generated("binary", "binary", plan.size(210_000, 5_000), 20)):
        for layer in LAYERS:
            yield Trial(f"{source.name}: {layer}", partial(measure, plan, source, layer))


def row(r: Result) -> tuple[str, ...]:
    method = r["method"] + " (control)" * (not r.bits)
    marks = {True: "=", False: Strong("≠"), None: ""}
    return r["layer"], Code(method), *(marks[r["held"].get(name)] for name in PERTURBATIONS)


def exhibits(results: Results) -> Iterator[Exhibit]:
    for index, (_, runs) in enumerate(results.by("table")):
        name = f"matrix-{index + 1}" if index else "matrix"
        header = (f"Layer, on {runs[0]['table']}" if index else "Layer", "Method", *PERTURBATIONS)
        yield Table(name, header, without_repeats(map(row, runs)), labels=2)
    controls = [r for r in results if not r.bits]
    yield Number("matrix.rows", f"{results[0]['rows']:,}")
    yield Number("matrix.comparisons", str(sum(len(r["held"]) for r in results if r.bits)))
    yield Number("matrix.controls", str(len(controls)))
    yield Number("matrix.exposed", str(sum(not all(r["held"].values()) for r in controls)))


EXPERIMENT = Experiment(
    "matrix",
    "Does each layer keep its bits under each perturbation?",
    trials,
    exhibits,
    "0 for the rows, the shuffle and sampling",
)
