"""Rows to train and test on. Those made here have the same bits on every machine."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .failures import Failure
from .product import Program

Floats = NDArray[np.floating[Any]]

TEST_ONE_IN = 5
TRAINING_SEED, TEST_SEED = 0, 1


@dataclass(frozen=True)
class Rows:
    x: Any  # an array, or a CSR matrix
    y: Floats  # a value, or the index of a class
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, chosen: Any) -> "Rows":
        weights = None if self.weights is None else self.weights[chosen]
        return Rows(self.x[chosen], self.y[chosen], weights)

    def shuffled(self, seed: int) -> "Rows":
        return self[np.random.default_rng(seed).permutation(len(self))]

    def in_order_of_content(self) -> "Rows":
        """By a hash of each dense row: like a shuffle, but the same from any order."""
        hashes = np.zeros(len(self), np.uint64)
        for column in (*self.x.T, self.y, *([] if self.weights is None else [self.weights])):
            hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
            for _ in range(2):
                hashes = (hashes ^ (hashes >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return self[np.argsort(hashes, kind="stable")]

    def at_most(self, count: int) -> "Rows":
        """Evenly spaced ones, if there are more."""
        return self if len(self) <= count else self[np.arange(count) * len(self) // count]

    def as_float32(self) -> Self:
        x = self.x.astype(np.float32)
        x = np.ascontiguousarray(x) if isinstance(x, np.ndarray) else x
        weights = None if self.weights is None else self.weights.astype(np.float32)
        return replace(self, x=x, y=self.y.astype(np.float32), weights=weights)

    def save(self, path: Path) -> None:
        weights = [] if self.weights is None else [self.weights]
        np.save(path, np.column_stack([self.x, self.y, *weights]))

    @property
    def columns(self) -> dict[str, str]:
        """Where `save` puts the label and any weight."""
        label = self.x.shape[1]
        return {"label": str(label)} | ({} if self.weights is None else {"weight": str(label + 1)})


@dataclass(frozen=True)
class Dataset:
    objective: str  # regression, binary or multiclass
    train: Rows
    test: Rows
    names: tuple[str, ...] = ()  # of the features, in a user's table
    categorical: tuple[int, ...] = ()  # the features whose values are codes

    @property
    def outputs(self) -> int:
        return int(self.train.y.max()) + 1 if self.objective == "multiclass" else 1

    def require_float32_range(self) -> None:
        """For the peers, which refuse infinities, and take features in single precision."""
        for x in (self.train.x, self.test.x) if self.names else ():
            largest = np.fmax(np.fmax.reduce(x), -np.fmin.reduce(x))
            column = np.nan_to_num(largest).argmax()
            if largest[column] > np.finfo(np.float32).max:
                raise Failure(
                    f"column {self.names[column]!r} reaches {largest[column]:g} in magnitude, and "
                    "this experiment needs finite float32 values; rescale it, or --ignore it"
                )

    @property
    def options(self) -> list[str]:
        """For `train`, on saved rows."""
        named = self.train.columns | {"objective": self.objective}
        named |= {"categorical": ",".join(map(str, self.categorical))} if self.categorical else {}
        return [f"--{name}={value}" for name, value in named.items()]

    def with_columns_shuffled(self, seed: int) -> Self:
        order = np.random.default_rng(seed).permutation(self.train.x.shape[1]).tolist()
        train, test = (replace(rows, x=rows.x[:, order]) for rows in (self.train, self.test))
        coded = tuple(sorted(map(order.index, self.categorical)))
        return replace(self, train=train, test=test, names=(), categorical=coded)


def held_out(objective: str, rows: Rows, names: tuple[str, ...] = ()) -> Dataset:
    """Every fifth row of each class is for testing, so that every class is trained on."""
    strata = np.zeros(len(rows)) if objective == "regression" else rows.y
    tested = np.zeros(len(rows), bool)
    for stratum in np.unique(strata):
        tested[np.flatnonzero(strata == stratum)[TEST_ONE_IN - 1 :: TEST_ONE_IN]] = True
    return Dataset(objective, rows[~tested], rows[tested], names)


@dataclass(frozen=True, eq=False)
class Source:
    """A dataset that is made only when a trial needs it. The latest is kept."""

    name: str
    make: Callable[[], Dataset]

    def load(self) -> Dataset:
        return _load(self)


@lru_cache(maxsize=1)
def _load(source: Source) -> Dataset:
    return source.make()


def generate(objective: str, rows: int, features: int, seed: int, weight_spread: float = 0) -> Rows:
    shape = ("--rows", rows, "--features", features, "--seed", seed)
    weighting = ("--weight-spread", weight_spread) if weight_spread else ()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.npy"
        Program().run("generate", objective, *shape, *weighting, "-o", path)
        table = np.load(path)
    return Rows(table[:, :features], table[:, -1], table[:, features] if weight_spread else None)


def normals(count: int, seed: int) -> Floats:
    """N(0,1) to six decimals. NumPy's would depend on the system's exp and log."""
    return np.array(generate("regression", -(-count // 8), 8, seed).x.ravel()[:count])


def generated(
    name: str, objective: str, rows: int, features: int, weight_spread: float = 0
) -> Source:
    """Its test rows are a fifth as many, and have no weights."""

    def make() -> Dataset:
        train = generate(objective, rows, features, TRAINING_SEED, weight_spread)
        return Dataset(
            objective, train, generate(objective, rows // TEST_ONE_IN, features, TEST_SEED)
        )

    return Source(name, make)
