"""What a model costs outside its rounds: one row from Python, checkpoints, and loading."""

import tempfile
import timeit
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from ..harness.datasets import generate
from ..harness.exhibits import Exhibit, Table, spread
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.processes import in_new_process
from ..harness.product import Program
from ..harness.results import Result, Results
from ..learners.shapes import sparse

ROWS, ROUNDS = 3000, 100
CHECKPOINT_EVERY = 50

Calls = Mapping[str, Callable[[], Any]]


def in_turns(case: str, calls: Calls, turns: int, each: int) -> Result:
    """The first call is ours, and the second is what it is measured against."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for name, call in [*calls.items()] * turns:
        seconds[name].append(timeit.timeit(call, number=each) / each)
    return Result({"task": case}, seconds=seconds)


def one_row(plan: Plan, columns: int, form: str) -> Result:
    import lightgbm
    import pandas as pd

    import reprotree

    is_sparse = form == "CSR matrix"
    source = sparse(ROWS, columns, 100).load().train if is_sparse else None
    rows = source or generate("binary", ROWS, columns, seed=0)
    x = pd.DataFrame(rows.x).add_prefix("x") if form.startswith("frame") else rows.x
    if form == "frame with a category":
        x["x0"] = pd.Categorical(np.where(x["x0"] > 0, "high", "low"))
    ours = reprotree.train(reprotree.Table(x, rows.y), {"rounds": ROUNDS})
    settings = {"objective": "binary", "verbose": -1}
    theirs = lightgbm.train(settings, lightgbm.Dataset(x, rows.y), ROUNDS)
    calls: Calls = {
        "reprotree": partial(ours.predict, x[:1]),
        "LightGBM": partial(theirs.predict, x[:1]),
    }
    return in_turns(f"One row of {columns:,} columns: {form}", calls, plan.size(9, 1), 200)


def files(plan: Plan) -> list[Result]:
    import xgboost

    import reprotree

    rounds, turns = plan.size((2700, 5), (100, 1))
    with tempfile.TemporaryDirectory() as name:
        folder, program = Path(name), Program(folder=Path(name))
        generate("regression", plan.size(50_000, 1_000), 20, seed=0).save(folder / "rows.npy")
        fit = ("train", "rows.npy", "--label", 20, "--rounds", rounds, "--learning-rate", 0.02)
        train = partial(program.run, *fit, "--threads", plan.threads, "--quiet", "-o")
        fits = {
            "reprotree": partial(train, "often.json", "--checkpoint-every", CHECKPOINT_EVERY),
            "none": partial(train, "once.json"),
        }
        task = f"{rounds:,} rounds with a checkpoint every {CHECKPOINT_EVERY}"
        results = [in_turns(task, fits, turns, 1)]
        saved = folder / "once.json"
        if saved.read_bytes() != (folder / "often.json").read_bytes():
            raise Broken("checkpoints changed the model's file")

        program.run("export", saved, "-o", "xgboost.json")
        xgboost.Booster(model_file=folder / "xgboost.json").save_model(folder / "xgboost.ubj")
        for suffix, form in {"json": "JSON", "ubj": "binary format"}.items():
            loads: Calls = {
                "reprotree": partial(reprotree.Model.load, saved),
                f"XGBoost, from its {form}": partial(
                    xgboost.Booster, model_file=folder / f"xgboost.{suffix}"
                ),
            }
            task = f"Loading that model of {saved.stat().st_size / 1e6:.0f} MB"
            found = in_turns(task, loads, turns, 1)
            results.append(Result(found.case | {"against": form}, seconds=found.seconds))
    return results


def trials(plan: Plan) -> Iterator[Trial]:
    forms = ("array", "frame", "frame with a category")
    cases = [*((columns, form) for columns in (30, 300) for form in forms), (20_000, "CSR matrix")]
    for columns, form in plan.size(cases, cases[:1]):
        yield Trial(
            f"{columns} {form}", partial(in_new_process, partial(one_row, plan, columns, form))
        )
    yield Trial("files", partial(in_new_process, partial(files, plan)))


def row(r: Result) -> tuple[str, ...]:
    (_, ours), (other, theirs) = r.seconds.items()
    times = (spread(1e3 * s for s in turns) for turns in (ours, theirs))
    ratio = median(a / b for a, b in zip(ours, theirs, strict=True))
    return r["task"], other, *times, f"{ratio:.2f}"


def exhibits(results: Results) -> Iterator[Exhibit]:
    header = ("Task", "Against", "Ours, ms", "The other, ms", "Ours over it")
    yield Table("serving", header, [row(r) for r in results], labels=2)


EXPERIMENT = Experiment(
    "serving", "What do one row, checkpoints and loading cost?", trials, exhibits, "0", False
)
