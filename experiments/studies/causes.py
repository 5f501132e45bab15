"""One guarantee is given up at a time, and the same rows are fitted under changing conditions.

Each run has its own order of rows and of columns, and every other one has a second thread and no
FMA. All are compared with the first. As a yardstick, `seed` changes only the seed.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median, stdev

import numpy as np

import reprotree

from ..harness import sources
from ..harness.datasets import Dataset, Floats, Source, generated
from ..harness.exhibits import Code, Exhibit, Number, Table, share, tiny, without_repeats
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.product import WITHOUT_FMA, Program
from ..harness.results import Result, Results
from ..learners.r_tables import FLIGHTS

CAUSES = ("none", "libm", "sums", "sums32", "bins", "sampling", "columns", "seed")
RUNS = 8
SIZEABLE = 1e-6  # a move of a margin that is more than rounding
MOST_TEST_ROWS = 10_000
SAMPLED_ROWS = 200_000  # by --relax bins, which so has no effect on fewer


@dataclass(frozen=True)
class Run:
    fingerprint: str
    margins: Callable[[int], Floats]  # of the test rows, after so many rounds
    loss: float


def fit(data: Dataset, cause: str, run: int, rounds: int) -> Run:
    """Under `columns` no rows are drawn, or their order would act as a seed, through identities."""
    data = data.with_columns_shuffled(run)
    changes = {"seed": ("--seed", run), "columns": ("--column-order=given", "--subsample=1")}
    settings = (*data.options, "--rounds", rounds, "--subsample", 0.8, "--threads", 1 + run % 2)
    with tempfile.TemporaryDirectory() as name:
        program = Program(folder=Path(name), environment=WITHOUT_FMA if run % 2 else {})
        data.train.shuffled(run).save(program.folder / "train.npy")
        program.train("train.npy", *settings, *changes.get(cause, ("--relax", cause)))
        model = reprotree.Model.load(program.folder / "model.json")
    test = data.test.at_most(MOST_TEST_ROWS)
    margins = cache(lambda used: model.using(used).predict(test.x, margin=True).ravel())
    (loss,) = model.evaluate(reprotree.Table(test.x, test.y, weight=test.weights)).values()
    return Run(model.fingerprint, margins, loss)


def moves(run: Run, first: Run, rounds: int) -> Floats:
    return np.abs(run.margins(rounds) - first.margins(rounds))


def first_round(run: Run, first: Run, rounds: int, least: float) -> int | None:
    """That with a greater move than the least, counted from 1."""
    if run.fingerprint == first.fingerprint:
        return None
    return next((r for r in range(1, rounds + 1) if moves(run, first, r).max() > least), None)


def measure(plan: Plan, source: Source, cause: str) -> Result:
    data, rounds = source.load(), plan.size(100, 5)
    runs = [fit(data, cause, run, rounds) for run in range(plan.size(RUNS, 2))]
    first, *others = runs
    last_moves = [moves(run, first, rounds) for run in others]
    found = {
        "models": len({run.fingerprint for run in runs}),
        "first_other_bit": [first_round(run, first, rounds, 0) for run in others],
        "first_sizeable": [first_round(run, first, rounds, SIZEABLE) for run in others],
        "largest_move": float(np.max(last_moves)),
        "rms_move": float(np.sqrt(reprotree.mean(np.square(last_moves)))),
        "test_losses": [run.loss for run in runs],
    }
    case = {"table": source.name, "rows": len(data.train), "rounds": rounds, "cause": cause}
    if cause == "none" and found["models"] != 1:
        raise Broken(f"the default gave several models: {found}")
    return Result(case, bits=found) if cause in ("none", "seed") else Result(case, observed=found)


def trials(plan: Plan) -> Iterator[Trial]:
    rows = plan.size(210_000, 5_000)
    defaults = [generated("large", "binary", rows, 20)]
    if not plan.quick:
        defaults.append(generated("weighted", "binary", rows, 20, weight_spread=5))
        defaults += [sources.BREAST_CANCER, sources.DIABETES, sources.DIGITS, FLIGHTS]
    for source in plan.tables_or(*defaults):
        for cause in CAUSES:
            yield Trial(f"{source.name}: {cause}", partial(measure, plan, source, cause))


def usual_round(rounds: list[int | None]) -> str:
    """The median among the runs that part, and how many do unless all."""
    parted = [round_ for round_ in rounds if round_ is not None]
    if not parted:
        return "never"
    return f"{median(parted):.0f}" + f" ({len(parted)} of {len(rounds)})" * (None in rounds)


def given_up(r: Result) -> str:
    has_no_effect = r["cause"] == "bins" and r["rows"] <= SAMPLED_ROWS
    return Code(r["cause"] + " (no sample)" * has_no_effect)


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = (
        (
            r["table"],
            given_up(r),
            f"{r['models']} of {len(r['test_losses'])}",
            usual_round(r["first_other_bit"]),
            usual_round(r["first_sizeable"]),
            *map(tiny, (r["rms_move"], r["largest_move"])),
            f"{median(r['test_losses']):#.4g}",
            tiny(stdev(r["test_losses"])),
        )
        for r in results
    )
    rounds = ("First round with any move", "With a sizeable one")
    sizes = ("RMS move", "Largest move", "Test loss", "Its deviation")
    yield Table(
        "causes", ("Table", "Given up", "Models", *rounds, *sizes), without_repeats(rows), 2
    )
    for index, (_, runs) in enumerate(results.by("table")):
        for r in runs:
            yield Number(f"causes.{index + 1}.{r['cause']}.rms", tiny(r["rms_move"]))
            yield Number(f"causes.{index + 1}.{r['cause']}.largest", tiny(r["largest_move"]))
        if by_seed := runs.only(cause="seed")["rms_move"]:
            of_seed = runs.only(cause="sums")["rms_move"] / by_seed
            yield Number(f"causes.{index + 1}.sums.of-seed", share(of_seed))
    by_libm = results.where(cause="libm")
    yield Number("causes.libm.largest", tiny(max(r["largest_move"] for r in by_libm)))
    yield Number("causes.rows", f"{results[0]['rows']:,}")
    yield Number("causes.sampled-rows", f"{SAMPLED_ROWS:,}")
    yield Number("causes.runs", str(len(results[0]["test_losses"])))
    yield Number("causes.rounds", str(results[0]["rounds"]))


EXPERIMENT = Experiment(
    "causes",
    "Which cause of drift matters: sums, bins, sampling, columns or libm?",
    trials,
    exhibits,
    f"0 for training rows and sampling, 1 for test rows, and 0 to {RUNS - 1} for the runs",
)
