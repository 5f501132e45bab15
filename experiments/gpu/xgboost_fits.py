"""Times XGBoost's `hist` on the tables of `fits` and `shapes`: on the GPU, and by threads."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import xgboost

TURNS = 3
LEAD = 2  # how many times faster we aim to be
AIMED_AT = ("tall", "medium", "tall-x10")
OBJECTIVES = {
    "binary": "binary:logistic",
    "regression": "reg:squarederror",
    "multiclass": "multi:softprob",
}

Times = dict[str, dict[str, float]]
Ingest = Callable[..., xgboost.DMatrix]


def summary(ms: list[float]) -> dict[str, float]:
    figures = {"median": statistics.median(ms), "least": min(ms), "greatest": max(ms)}
    return {name: float(f"{figure:.4g}") for name, figure in figures.items()}


def table_of(fit: dict[str, Any], tables: Path) -> tuple[Any, Any]:
    """As fits.c left it."""
    with (tables / f"{fit['workload']}.table").open("rb") as file:

        def column(is_sparse: bool) -> tuple[Any, Any]:
            count = np.fromfile(file, np.uint32, 1)[0]
            return np.fromfile(file, np.uint32, count * is_sparse), np.fromfile(file, "f4", count)

        label = column(False)[1]
        rows, cells = zip(*(column(fit["sparse"]) for _ in range(fit["features"])), strict=True)
    if not fit["sparse"]:
        return np.column_stack(cells), label
    entries = np.concatenate(cells), np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    return scipy.sparse.csc_matrix(entries, (fit["rows"], fit["features"])).tocsr(), label


def time_fit(fit: dict[str, Any], x: Any, y: Any, ingest: Ingest, **where: Any) -> Times:
    settings = {"tree_method": "hist", "max_depth": fit["depth"], "eta": 0.1, **where}
    settings["objective"] = OBJECTIVES[fit["objective"]]
    if fit["leaves"]:
        settings |= {"grow_policy": "lossguide", "max_leaves": fit["leaves"]}
    if fit["objective"] == "multiclass":
        settings["num_class"] = int(y.max()) + 1
    types = ["c" if f in fit["categories"] else "q" for f in range(fit["features"])]
    typed = {"feature_types": types, "enable_categorical": True} if fit["categories"] else {}
    phases: dict[str, list[float]] = {"set_up": [], "round": [], "whole_fit": []}
    for _ in range(TURNS):  # the median passes over a first turn that loads kernels
        start = time.perf_counter()
        booster = xgboost.Booster(settings, [matrix := ingest(x, y, **typed)])
        booster.update(matrix, 0)  # which cuts and bins, if that is still to do
        ready = time.perf_counter()
        for done in range(1, fit["rounds"]):
            booster.update(matrix, done)
        boosted = time.perf_counter()
        device = json.loads(booster.save_config())["learner"]["generic_param"]["device"]
        if not device.startswith(where["device"]):
            raise SystemExit("XGBoost cannot use the GPU")
        del booster, matrix
        each = (boosted - ready) / (fit["rounds"] - 1)
        taken = (ready - start - each, each, time.perf_counter() - start)
        for times, seconds in zip(phases.values(), taken, strict=True):
            times.append(1e3 * seconds)
    return {phase: summary(times) for phase, times in phases.items()}


def through_cupy(x: Any, y: Any, **typed: Any) -> xgboost.DMatrix:
    """The way that its manual recommends. The copy to the device is part of the time."""
    import cupy

    return xgboost.QuantileDMatrix(cupy.asarray(x), cupy.asarray(y), **typed)


def aims(fit: dict[str, Any], theirs: list[Times]) -> list[dict[str, Any]]:
    found = []
    for phase in ("round", "whole_fit"):
        ratio = fit["ms"]["cuda"][phase]["median"] / min(t[phase]["median"] for t in theirs)
        what = f"{phase} of {fit['workload']}, over XGBoost's"
        met = ratio <= 1 / LEAD
        print(f"{'met' if met else 'MISSED':6} {what}: {ratio:.3g}, for at most {1 / LEAD}")
        found.append({"what": what, "measured": round(ratio, 4), "most": 1 / LEAD, "met": met})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("results", "tables", "--output"):
        parser.add_argument(name, type=Path)
    asked = parser.parse_args()
    ours = json.loads(asked.results.read_text())
    ways: dict[str, Ingest] = {"DMatrix": xgboost.DMatrix}
    if find_spec("cupy"):
        ways["QuantileDMatrix of CuPy arrays"] = through_cupy
    found: dict[str, Any] = {"version": xgboost.__version__, "fits": {}, "threads": {}}
    targets: list[dict[str, Any]] = []

    def save() -> None:
        fresh = asked.output.with_suffix(".new")
        fresh.write_text(json.dumps({"xgboost": found, "targets": targets}))
        fresh.replace(asked.output)

    for fit in ours["fits"] + ours.get("shapes", []):
        if not (asked.tables / f"{fit['workload']}.table").exists():
            continue
        x, y = table_of(fit, asked.tables)
        usable = {"DMatrix": xgboost.DMatrix} if fit["sparse"] else ways
        times = {name: time_fit(fit, x, y, way, device="cuda") for name, way in usable.items()}
        found["fits"][fit["workload"]] = times
        if fit["workload"] in AIMED_AT:
            targets += aims(fit, list(times.values()))
        save()
    if scaling := ours.get("threads"):
        fit = ours["fits"][0] | scaling  # the same table, with fewer rounds
        x, y = table_of(fit, asked.tables)
        for threads in (run["threads"] for run in scaling["runs"]):
            with xgboost.config_context(nthread=threads):
                found["threads"][threads] = time_fit(
                    fit, x, y, xgboost.QuantileDMatrix, device="cpu", nthread=threads
                )
            save()


if __name__ == "__main__":
    main()
