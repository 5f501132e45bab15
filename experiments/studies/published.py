"""What a published model costs its reader: checking it, and predicting with its export as C."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ..harness.datasets import TEST_SEED, generate
from ..harness.exhibits import Exhibit, Number, Table, spread
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.failures import Broken
from ..harness.product import ROOT, Program
from ..harness.results import Result, Results

FEATURES, SPOT = 28, 5
CC = "cc", "-O3", "-march=native"


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compile_in(folder: Path, source: str) -> float:
    return seconds_of(partial(subprocess.run, [*CC, "-c", source], cwd=folder, check=True))


def race(program: Program, rounds: int, quantize: int) -> Result:
    """tl2cgen gets the same trees by way of XGBoost's format, and may rank its thresholds."""
    import tl2cgen
    import treelite

    folder, used = program.folder, ("model.json", "--rounds", rounds)
    program.run("export", *used, "--format", "c", "-o", "model.c")
    program.run("export", *used, "-o", "xgboost.json")
    trees = treelite.frontend.load_xgboost_model(folder / "xgboost.json")
    theirs = folder / f"theirs{quantize}"
    tl2cgen.generate_c_code(trees, theirs, {"quantize": quantize})
    seconds = {"compile ours": [compile_in(folder, "model.c")]}
    seconds["compile theirs"] = [sum(compile_in(theirs, c.name) for c in theirs.glob("*.c"))]
    driver = ROOT / "experiments/native/time_export.c"
    objects = [folder / "model.o", *theirs.glob("*.o")]
    subprocess.run([*CC, driver, *objects, "-lm", "-o", folder / "race"], check=True)
    rows = generate("binary", 20_000, FEATURES, TEST_SEED).x.astype(np.float32).astype(float)
    printed = subprocess.check_output(folder / "race", input=rows.tobytes())
    turns = np.array([line.split() for line in printed.decode().splitlines()], float)
    if turns[:, 2].max() > 1e-4:
        raise Broken("tl2cgen's code predicts otherwise")
    seconds |= {"ours": turns[:, 0].tolist(), "theirs": turns[:, 1].tolist()}
    return Result({"part": "row", "rounds": rounds, "quantize": quantize}, seconds=seconds)


def measure(plan: Plan) -> list[Result]:
    rows, rounds = plan.size((1_000_000, 1000), (5000, 20))
    with tempfile.TemporaryDirectory() as name:
        program, threads = Program(folder=Path(name)), ("--threads", plan.threads)
        program.run("generate", "binary", "--rows", rows, "--features", FEATURES, "-o", "rows.npy")
        fit = ("rows.npy", "--label", FEATURES, "--max-depth", 8, "--rounds", rounds, *threads)
        check = partial(program.run, "check", "model.json", "rows.npy", *threads)
        seconds: dict[str, list[float]] = {"train": [], "all": []}
        for _ in range(plan.size(3, 1)):
            seconds["train"].append(seconds_of(partial(program.train, *fit)))
            seconds["all"].append(seconds_of(check))
        seconds["spot"] = [
            seconds_of(partial(check, "--spot", SPOT, "--seed", s)) for s in range(5)
        ]
        program.run("export", "model.json", "--format", "c", "-o", "model.c")
        seconds["compile"] = [compile_in(program.folder, "model.c")]
        whole = Result({"part": "whole", "rows": rows, "rounds": rounds}, seconds=seconds)
        return [whole, *(race(program, rounds // 10, quantize) for quantize in (0, 1))]


def trials(plan: Plan) -> Iterator[Trial]:
    yield Trial("tall", partial(measure, plan))


def exhibits(results: Results) -> Iterator[Exhibit]:
    whole = results.only(part="whole")
    commands = {"train": "Training", "all": "Checking every round", "spot": f"Checking {SPOT}"}
    rows = [
        (name, spread(whole.seconds[key]), f"{whole.usual(key) / whole.usual('train'):.2f}")
        for key, name in commands.items()
    ]
    yield Table("checking", (f"{whole['rounds']:,} rounds", "Seconds", "Of training"), rows)

    def row(name: str, r: Result, who: str) -> tuple[str, ...]:
        return (
            name,
            f"{r['rounds']:,}",
            f"{r.usual(who) * 1e6:.3g}",
            f"{r.usual(f'compile {who}'):.3g}",
        )

    plain, ranked = results.where(part="row")
    lines = [
        row("reprotree", plain, "ours"),
        row("tl2cgen", plain, "theirs"),
        row("tl2cgen, quantized", ranked, "theirs"),
    ]
    lines.append(("reprotree", f"{whole['rounds']:,}", "", f"{whole.usual('compile'):.3g}"))
    yield Table("exported-c", ("Code", "Trees", "One row, µs", "Compiling, s"), lines)

    yield Number("published.rounds", f"{whole['rounds']:,}")
    yield Number("published.drawn", str(SPOT))
    yield Number("published.chance", f"{SPOT / whole['rounds']:.1%}")
    for key in ("all", "spot"):
        yield Number(f"published.{key}", f"{whole.usual(key) / whole.usual('train'):.0%}")


EXPERIMENT = Experiment(
    "published",
    "How long does it take to check a model, and to predict a row with its export as C?",
    trials,
    exhibits,
    "0 to 4, for the rounds that are drawn",
    takes_tables=False,
)
