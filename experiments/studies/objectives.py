"""The objectives beyond regression and classification, beside XGBoost's, on generated tables."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from ..harness.exhibits import Code, Exhibit, Table, span
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.product import Program
from ..harness.results import Result, Results

DRAWS = 5

# XGBoost's name, the metric as it spells it, and the settings that both take.
SHARED: dict[str, tuple[str, str, dict[str, float]]] = {
    "poisson": ("count:poisson", "poisson-nloglik", {}),
    "gamma": ("reg:gamma", "gamma-deviance", {}),
    "tweedie": ("reg:tweedie", "tweedie-nloglik@1.3", {"tweedie_variance_power": 1.3}),
    "pseudo-huber": ("reg:pseudohubererror", "mphe", {"huber_slope": 2}),
    "absolute-error": ("reg:absoluteerror", "mae", {}),
    "quantile": ("reg:quantileerror", "quantile", {"quantile_alpha": 0.8}),
    "ranking": ("rank:ndcg", "ndcg@10", {}),
}


def our_score(program: Program, kind: str) -> float:
    _, metric, settings = SHARED[kind]
    options = [f"--{name}={value}" for name, value in settings.items()]
    options += ["--group=group"] * (kind == "ranking")
    program.train("train.csv", "--label", "y", "--objective", kind, *options)
    measuring = ("--metric", metric.removesuffix("@1.3"), "--json", "--quiet")
    (score,) = json.loads(program.run("eval", "model.json", "test.csv", *measuring)).values()
    return float(score)


def xgboost_score(folder: Path, kind: str) -> float:
    import pandas as pd
    import xgboost

    def matrix(name: str) -> Any:
        rows = pd.read_csv(folder / name)
        y, groups = rows.pop("y"), rows.pop("group") if "group" in rows else None
        return xgboost.DMatrix(rows, y, qid=groups)

    objective, metric, settings = SHARED[kind]
    chosen = {"objective": objective, "eval_metric": metric, "eta": 0.1, "nthread": 1, **settings}
    model = xgboost.train(chosen, matrix("train.csv"), 100)
    return float(model.eval(matrix("test.csv")).rpartition(":")[2])


def measure(plan: Plan, kind: str) -> Result:
    ours, theirs, rows = [], [], plan.size(8000, 500)
    for draw in range(plan.size(DRAWS, 1)):
        with tempfile.TemporaryDirectory() as folder:
            program = Program(folder=Path(folder))
            for seed, name in enumerate(("train.csv", "test.csv"), 2 * draw):
                program.run("generate", kind, "--rows", rows, "--seed", seed, "-o", name)
            ours.append(our_score(program, kind))
            theirs.append(xgboost_score(program.folder, kind))
    return Result({"objective": kind, "rows": rows}, {"ours": ours}, observed={"theirs": theirs})


def trials(plan: Plan) -> Iterator[Trial]:
    return (Trial(kind, partial(measure, plan, kind)) for kind in plan.size([*SHARED], ["ranking"]))


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = [
        (
            Code(r["objective"]),
            Code(SHARED[r["objective"]][1].removesuffix("@1.3")),
            *(f"{fmean(r[who]):#.4g}" for who in ("ours", "theirs")),
            span((a / b for a, b in zip(r["ours"], r["theirs"], strict=True)), ".3f"),
        )
        for r in results
    ]
    header = ("Objective", "Metric", "reprotree", "XGBoost", "Ours over it, by draw")
    yield Table("objectives", header, rows, labels=2)


EXPERIMENT = Experiment(
    "objectives",
    "Are the other objectives as accurate as XGBoost's?",
    trials,
    exhibits,
    f"0 to {2 * DRAWS - 1} for the rows",
    takes_tables=False,
)
