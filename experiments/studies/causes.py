"""One guarantee is given up at a time, and the same rows are fitted under changing conditions.

Each run has its own row order, and every other one has a second thread and no FMA. All are compared
with the first. For a yardstick, `seed` keeps every guarantee and changes the seed.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median, stdev

import numpy as np

import reprotree

from ..harness import sources
from ..harness.datasets import Dataset, Source, generated
from ..harness.exhibits import Code, Exhibit, Number, Table, share, tiny, without_repeats
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.product import WITHOUT_FMA, Program
from ..harness.results import Result, Results

CAUSES = ("none", "libm", "sums", "sums32", "bins", "sampling", "seed")
RUNS = 8
SAMPLED_ROWS = 200_000  # by --relax bins, which so has no effect on fewer


def fit(data: Dataset, cause: str, run: int, rounds: int, folder: Path) -> reprotree.Model:
    data.train.shuffled(run).save(folder / "train.npy")
    change = ("--seed", run) if cause == "seed" else ("--relax", cause)
    settings = (*data.options, "--rounds", rounds, "--subsample", 0.8, *change)
    program = Program(folder=folder, environment=WITHOUT_FMA if run % 2 else {})
    program.train("train.npy", *settings, "--threads", 1 + run % 2, model=f"{run}.json")
    return reprotree.Model.load(folder / f"{run}.json")


def first_true(flags: np.ndarray) -> int | None:
    return int(flags.argmax()) if flags.any() else None


def measure(plan: Plan, source: Source, cause: str) -> Result:
    data, runs, rounds = source.load(), plan.size(RUNS, 2), plan.size(100, 5)
    with tempfile.TemporaryDirectory() as name:
        first, *others = (fit(data, cause, run, rounds, Path(name)) for run in range(runs))
        diffs = [Program(folder=Path(name)).diff("0.json", f"{r}.json") for r in range(1, runs)]

    test = reprotree.Table(data.test.x, data.test.y, weight=data.test.weights)
    leaves, margins = first.leaves(test), first.predict(test, margin=True)
    moves = [model.predict(test, margin=True) - margins for model in others]
    found = {
        "models": len({model.fingerprint for model in (first, *others)}),
        # For each later run; None if there is none. A base score that differs counts as tree 0.
        "first_other_bit": [None if d["kind"] == "same" else d["tree"] or 0 for d in diffs],
        "first_other_leaf": [first_true((m.leaves(test) != leaves).any(axis=0)) for m in others],
        "largest_move": max(float(np.abs(move).max()) for move in moves),
        "rms_move": float(np.sqrt(reprotree.mean(np.square(moves)))),
        "test_losses": [next(iter(model.evaluate(test).values())) for model in (first, *others)],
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
        defaults += [sources.BREAST_CANCER, sources.DIABETES, sources.DIGITS]
    for source in plan.tables_or(*defaults):
        for cause in CAUSES:
            yield Trial(f"{source.name}: {cause}", partial(measure, plan, source, cause))


def usual_tree(trees: list[int | None]) -> str:
    """The median among the runs that part, and how many do unless all."""
    parted = [tree for tree in trees if tree is not None]
    if not parted:
        return "never"
    return f"{median(parted):.0f}" + f" ({len(parted)} of {len(trees)})" * (None in trees)


def given_up(r: Result) -> str:
    has_no_effect = r["cause"] == "bins" and r["rows"] <= SAMPLED_ROWS
    return Code(r["cause"] + " (no sample)" * has_no_effect)


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = (
        (
            r["table"],
            given_up(r),
            f"{r['models']} of {len(r['test_losses'])}",
            usual_tree(r["first_other_bit"]),
            usual_tree(r["first_other_leaf"]),
            *map(tiny, (r["rms_move"], r["largest_move"])),
            f"{median(r['test_losses']):#.4g}",
            tiny(stdev(r["test_losses"])),
        )
        for r in results
    )
    trees = ("First tree with another bit", "First with another leaf")
    moves = ("RMS move", "Largest move", "Test loss", "Its deviation")
    yield Table("causes", ("Table", "Given up", "Models", *trees, *moves), without_repeats(rows), 2)
    for index, (_, runs) in enumerate(results.by("table")):
        for r in runs:
            yield Number(f"causes.{index + 1}.{r['cause']}.rms", tiny(r["rms_move"]))
            yield Number(f"causes.{index + 1}.{r['cause']}.largest", tiny(r["largest_move"]))
        if by_seed := runs.only(cause="seed")["rms_move"]:
            of_seed = runs.only(cause="sums")["rms_move"] / by_seed
            yield Number(f"causes.{index + 1}.sums.of-seed", share(of_seed))
    by_libm = results.where(cause="libm")
    yield Number("causes.libm.largest", tiny(max(r["largest_move"] for r in by_libm)))
    rerouted = sum(tree is not None for r in by_libm for tree in r["first_other_leaf"])
    yield Number("causes.libm.rerouted", str(rerouted))
    yield Number("causes.rows", f"{results[0]['rows']:,}")
    yield Number("causes.sampled-rows", f"{SAMPLED_ROWS:,}")
    yield Number("causes.runs", str(len(results[0]["test_losses"])))
    yield Number("causes.rounds", str(results[0]["rounds"]))


EXPERIMENT = Experiment(
    "causes",
    "Which cause of drift matters: sums, bins, sampling or libm?",
    trials,
    exhibits,
    f"0 for training rows and sampling, 1 for test rows, and 0 to {RUNS - 1} for the runs",
)
