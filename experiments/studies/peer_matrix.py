"""The peers under the perturbations that every learner allows."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..harness import sources
from ..harness.datasets import Dataset, Floats, Source, generated
from ..harness.exhibits import Exhibit, Number, Table, Tiny, share, tiny, without_repeats
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.processes import in_new_process
from ..harness.product import WITHOUT_FMA
from ..harness.results import Result, Results
from ..learners.r_tables import FLIGHTS
from ..learners.steadiest import LEARNERS, SEED, Fit
from ..learners.tasks import Growth, Task

PERTURBATIONS = ("Run again", "More threads", "Shuffled", "Columns shuffled", "No FMA", "Resumed")
MORE_THREADS = 7


@dataclass(frozen=True)
class Setting:
    name: str
    source: Source
    subsample: float = 1


def margins(learner: str, fit: Fit, perturbation: str) -> Floats:
    environment = {"OMP_NUM_THREADS": str(fit.threads), "OMP_WAIT_POLICY": "passive"}
    environment |= WITHOUT_FMA if perturbation == "No FMA" else {}
    found = in_new_process(partial(LEARNERS[learner], fit), environment)
    return found.astype(np.float64).reshape(len(fit.test), -1)


def measure(plan: Plan, setting: Setting, learner: str) -> Result:
    """The share of test rows whose margins move, and how far the farthest does."""
    data, rounds = setting.source.load(), plan.size(50, 4)
    data.require_float32_range()
    growth = Growth(6, rounds, setting.subsample)

    def fit_of(own: Dataset) -> Fit:
        task = Task(own.objective, own.outputs, growth, own.categorical)
        return Fit(task, own.train, own.test.x, threads=1, stages=[rounds])

    usual = fit_of(data)
    changed = {
        "More threads": replace(usual, threads=MORE_THREADS),
        "Shuffled": replace(usual, rows=data.train.shuffled(SEED)),
        "Columns shuffled": fit_of(data.with_columns_shuffled(SEED)),
        "Resumed": replace(usual, stages=[rounds // 2] * 2),
    }
    names = plan.size(PERTURBATIONS, PERTURBATIONS if learner == "reprotree" else ("Resumed",))
    with ThreadPoolExecutor(plan.threads) as pool:
        first, *others = pool.map(
            lambda n: margins(learner, changed.get(n, usual), n), ("", *names)
        )
    moves = {
        name: {"share": np.mean((m != first).any(axis=1)), "largest": np.abs(m - first).max()}
        for name, m in zip(names, others, strict=True)
    }
    case = {"setting": setting.name, "rows": len(data.train), "rounds": rounds, "learner": learner}
    if learner != "reprotree":
        return Result(case, observed=moves)
    if any(m.tobytes() != first.tobytes() for m in others):
        raise Broken(f"reprotree's margins moved: {moves}")
    return Result(case, bits=moves | {"margins_sha256": hashlib.sha256(first.data).hexdigest()})


def settings_of(plan: Plan) -> Iterator[Setting]:
    for table in plan.tables:
        yield from (Setting(table.name, table), Setting(f"{table.name}, sampled", table, 0.8))
    if plan.tables:
        return
    small = generated("small", "binary", plan.size(10_000, 2_000), 20)
    yield Setting("small", small)
    if not plan.quick:
        large = generated("large", "binary", 210_000, 20)
        yield from (Setting("large", large), Setting("sampled", large, 0.8))
        yield Setting("weighted", generated("weighted", "binary", 210_000, 20, weight_spread=5))
        for real in (sources.BREAST_CANCER, sources.DIABETES, sources.DIGITS, FLIGHTS):
            yield Setting(real.name, real)


def takes(learner: str, setting: Setting) -> bool:
    """scikit-learn cannot sample rows. Nor can it or XGBoost exact take such categories."""
    if setting.source is FLIGHTS:
        return learner not in ("scikit-learn", "XGBoost exact")
    return learner != "scikit-learn" or setting.subsample == 1


def trials(plan: Plan) -> Iterator[Trial]:
    for setting in settings_of(plan):
        for learner in LEARNERS:
            if takes(learner, setting):
                yield Trial(f"{setting.name}: {learner}", partial(measure, plan, setting, learner))


def moves_of(r: Result) -> dict[str, dict[str, float]]:
    return {name: move for name, move in (r.bits | r.observed).items() if name in PERTURBATIONS}


def cell(move: dict[str, float] | None) -> str:
    if not move or not move["share"]:
        return "=" if move else "not run"
    return Tiny(f"{tiny(move['largest'])} ({share(move['share'])})")


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = (
        (r["setting"], r["learner"], *(cell(moves_of(r).get(name)) for name in PERTURBATIONS))
        for r in results
    )
    yield Table("peer-matrix", ("Table", "Learner", *PERTURBATIONS), without_repeats(rows), 2)
    yield Number("peer-matrix.rounds", str(results[0]["rounds"]))
    yield Number("peer-matrix.small", f"{results[0]['rows']:,}")
    for r in results.where(setting="large", learner="reprotree"):
        yield Number("peer-matrix.large", f"{r['rows']:,}")


EXPERIMENT = Experiment(
    "peer-matrix",
    "Where do XGBoost, LightGBM, CatBoost, hessboost and scikit-learn hold?",
    trials,
    exhibits,
    f"{SEED} for training rows, the shuffle and the learners, and 1 for test rows",
)
