"""The tables and settings on which fits are timed."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..harness import sources
from ..harness.datasets import TEST_SEED, TRAINING_SEED, Dataset, Rows, Source, generated
from . import r_tables, shapes
from .tasks import Growth

if TYPE_CHECKING:
    from ..harness.experiment import Plan

SEEDS = f"{TRAINING_SEED} for training rows and for sampling, and {TEST_SEED} for test rows"
QUICK_DIVISOR = 50


@dataclass(frozen=True)
class Workload:
    name: str
    source: Source
    growth: Growth


def with_missing_cells(source: Source, share: float) -> Source:
    def pierced(rows: Rows, seed: int) -> Rows:
        lost = np.random.default_rng(seed).random(rows.x.shape) < share
        return replace(rows, x=np.where(lost, np.nan, rows.x))

    def make() -> Dataset:
        whole = source.make()
        train, test = pierced(whole.train, TRAINING_SEED), pierced(whole.test, TEST_SEED)
        return replace(whole, train=train, test=test)

    return Source(source.name, make)


def tall(plan: "Plan", times: int = 1) -> Workload:
    rows = times * 1_000_000 // plan.size(1, QUICK_DIVISOR)
    return Workload("tall", generated("tall", "binary", rows, 28), Growth(8, plan.size(100, 5)))


def workloads(plan: "Plan", *names: str) -> list[Workload]:
    """The user's tables if there are any. Otherwise those named."""
    if plan.tables:
        return [Workload(table.name, table, Growth(6, plan.size(50, 5))) for table in plan.tables]

    def named(source: Source, growth: Growth) -> Workload:
        return Workload(source.name, source, replace(growth, rounds=plan.size(growth.rounds, 5)))

    def leafwise(rounds: int) -> Growth:
        """As LightGBM grows by default."""
        return Growth(0, rounds, leaves=31, leaf_rows=20)

    less, base, usual = plan.size(1, QUICK_DIVISOR), tall(plan), Growth(6, 100)
    words = plan.size(30_000, shapes.INFORMATIVE_FEATURES)
    columns = plan.size(50_000, shapes.INFORMATIVE_FEATURES)
    known = [
        base,
        named(generated("leaf-wise", "binary", 100_000 // less, 50), leafwise(300)),
        named(generated("small-deep", "binary", 10_000, 100), Growth(8, 200)),
        named(shapes.one_hot(200_000 // less, 10, 50), usual),
        named(shapes.small_integers(300_000 // less, 120), usual),
        named(shapes.many_levels(300_000 // less, 10, [10, 100, 1_000, 5_000, 30_000]), usual),
        named(shapes.text(20_000 // less, words, 100), leafwise(100)),
        named(generated("medium", "regression", 500_000 // less, 90), usual),
        named(sources.IMAGES, usual),
        named(generated("tiny", "regression", 4_000, 6), Growth(5, 100)),
        named(generated("wide", "binary", 50_000 // less, 2_000), usual),
        named(shapes.sparse(200_000 // less, columns, 50), usual),
        Workload("tall-sampled", base.source, replace(base.growth, subsample=0.8)),
        Workload("tall-leafwise", base.source, replace(base.growth, depth=0, leaves=255)),
        Workload("tall-missing", with_missing_cells(base.source, 0.2), base.growth),
        named(r_tables.FLIGHTS, usual),
        named(r_tables.TWEETS, leafwise(100)),
        *(named(s, usual) for s in (sources.BREAST_CANCER, sources.DIABETES, sources.DIGITS)),
    ]
    return [work for work in known if work.name in names]
