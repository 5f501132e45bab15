"""Narrower grids: the test loss, and the splits that exact arithmetic would not have chosen.

A grid of w bits for n rows gives each gradient w - ceil(log2 n) of them.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import PercentFormatter

import reprotree

from ..harness import sources
from ..harness.datasets import Dataset, Rows, Source, generated, held_out
from ..harness.drawing import legend_below, literal, series
from ..harness.exhibits import Exhibit, Figure, Number, Table, share
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.noise import half_width
from ..harness.product import Program
from ..harness.results import Result, Results

DEFAULT_WIDTH = 62
BITS = (2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32)
SPLITS = 10  # of each table into training and test rows
AUDITED_CELLS = 1 << 17  # rows times features times outputs, as the oracle is slow


def width_for(rows: int, bits: int | None) -> int:
    return min((rows - 1).bit_length() + bits, DEFAULT_WIDTH) if bits else DEFAULT_WIDTH


def is_worse(dissent: Any) -> bool:
    """And not a tie that rounding broke the other way."""
    chosen, exact = (
        split["gain"] if split else 0 for split in (dissent["chosen"], dissent["exact"])
    )
    return bool(chosen != exact)


def other_splits(data: Dataset, count: int) -> list[Dataset]:
    """The same rows, divided into training and test rows in other ways. Their test rows have
    weights only if the given ones do."""
    parts = (data.train, data.test)
    weights = [np.ones(len(r)) if r.weights is None else r.weights for r in parts]
    whole = Rows(
        np.concatenate([r.x for r in parts]),
        np.concatenate([r.y for r in parts]),
        None if data.train.weights is None else np.concatenate(weights),
    )
    splits = [held_out(data.objective, whole.shuffled(seed)) for seed in range(count)]
    if data.test.weights is None:
        return [replace(own, test=replace(own.test, weights=None)) for own in splits]
    return splits


def test_loss(data: Dataset, rounds: int, bits: int | None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        data.train.save(Path(folder) / "train.npy")
        fitting = ("--rounds", rounds, "--grid-bits", width_for(len(data.train), bits))
        Program(folder=Path(folder)).train("train.npy", *data.options, *fitting)
        model = reprotree.Model.load(Path(folder) / "model.json")
    test = data.test
    (loss,) = model.evaluate(reprotree.Table(test.x, test.y, weight=test.weights)).values()
    return loss


def audit(data: Dataset, rounds: int, bits: int | None) -> Any:
    rows = data.train.at_most(max(AUDITED_CELLS // (data.train.x.shape[1] * data.outputs), 256))
    with tempfile.TemporaryDirectory() as folder:
        rows.save(Path(folder) / "rows.npy")
        auditing = ("--rounds", rounds, "--grid-bits", width_for(len(rows), bits), "--oracle")
        return Program(folder=Path(folder)).train("rows.npy", *data.options, *auditing)["oracle"]


def measure(plan: Plan, source: Source, bits: int | None) -> Result:
    data, rounds, audited_rounds = source.load(), plan.size(100, 10), plan.size(20, 2)
    with ThreadPoolExecutor() as pool:
        auditing = pool.submit(audit, data, audited_rounds, bits)
        splits = [data, *other_splits(data, plan.size(SPLITS, 2) - 1)]
        losses = [test_loss(split, rounds, bits) for split in splits]
        oracle = auditing.result()
    case = {"table": source.name, "rounds": rounds, "audited_rounds": audited_rounds}
    found = {
        "bits_each": width_for(len(data.train), bits) - (len(data.train) - 1).bit_length(),
        "test_losses": losses,
        "nodes": oracle["histograms"],
        "other_splits": len(oracle["other_splits"]),
        "worse_splits": sum(map(is_worse, oracle["other_splits"])),
    }
    return Result(case | {"bits": bits}, bits=found)


def trials(plan: Plan) -> Iterator[Trial]:
    rows = plan.size(65_536, 1000)
    defaults = [generated(kind, kind, rows, 10) for kind in plan.size(("binary", "regression"), ())]
    # Its terms are uneven, and a grid's error is absolute.
    defaults.append(generated("weighted", "binary", rows, 10, weight_spread=5))
    defaults += plan.size(
        [sources.BREAST_CANCER, sources.DIABETES, sources.DIGITS], [sources.DIABETES]
    )
    for source in plan.tables_or(*defaults):
        for bits in (*plan.size(BITS, (2, 8, 16)), None):
            label = f"{source.name}: {f'{bits} bits' if bits else 'the default'}"
            yield Trial(label, partial(measure, plan, source, bits))


def loss_changes(r: Result, runs: Results) -> list[float]:
    """Against the default, on each split."""
    pairs = zip(r["test_losses"], runs.only(bits=None)["test_losses"], strict=True)
    return [loss / default - 1 if default else 0 for loss, default in pairs]


def worse_share(r: Result) -> float:
    return float(r["worse_splits"] / r["nodes"])


def draw(results: Results, canvas: Canvas) -> None:
    losses, splits = canvas.subplots(1, 2, sharex=True)
    for index, (table, runs) in enumerate(results.by("table")):
        bits = [r["bits_each"] for r in runs]
        changes = [loss_changes(r, runs) for r in runs]
        means, widths = (np.array([*map(of, changes)]) for of in (fmean, half_width))
        losses.plot(bits, means, label=literal(table), **series(index))
        colour = series(index)["color"]
        losses.fill_between(bits, means - widths, means + widths, color=colour, alpha=0.12, lw=0)
        splits.plot(bits, [worse_share(r) for r in runs], **series(index))
    losses.set(ylabel="Test loss, against the default's", xscale="log")
    splits.set(ylabel="Nodes with a worse split\nthan the exact choice")
    splits.set_yscale("symlog", linthresh=0.001, linscale=0.5)
    splits.set_yticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.1%", "1%", "10%", "100%"])
    splits.set_ylim(-0.0002, 1)
    losses.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (losses, splits):
        ticks = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48]
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
        axes.set_xlabel("Bits for each gradient")
    legend_below(canvas, 6)


def exhibits(results: Results) -> Iterator[Exhibit]:
    tables = dict(results.by("table"))

    def cell(r: Result) -> str:
        changes = loss_changes(r, tables[r["table"]])
        return f"{fmean(changes):+.1%} ± {half_width(changes):.1%}; {share(worse_share(r))}"

    rows = [(str(bits or "Default"), *map(cell, runs)) for bits, runs in results.by("bits")]
    yield Table("gradient-bits", ("Bits", *tables), rows)
    yield Figure("bits-needed", partial(draw, results), 2.5)

    defaults = results.where(bits=None)
    for name in ("nodes", "other_splits", "worse_splits"):
        yield Number(f"gradient-bits.default.{name}", f"{sum(r[name] for r in defaults):,}")
    for bits, runs in results.by("bits"):
        shares = {r["table"]: worse_share(r) for r in runs}
        if "weighted" in shares:
            yield Number(f"gradient-bits.{bits}.weighted", share(shares.pop("weighted")))
        yield Number(f"gradient-bits.{bits}.worse", share(max(shares.values(), default=0)))
    yield Number("gradient-bits.splits", str(len(results[0]["test_losses"])))
    for name in ("rounds", "audited_rounds"):
        yield Number(f"gradient-bits.{name}", str(results[0][name]))


EXPERIMENT = Experiment(
    "gradient-bits",
    "How many bits does a gradient need?",
    trials,
    exhibits,
    f"0 for training rows, 1 for test rows, and 0 to {SPLITS - 2} for the other splits",
)
