"""Generated tables that are not continuous: indicators, small integers, categories and words.

Each label is a noisy function of the columns. The function is the same for every seed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from ..harness.datasets import TEST_ONE_IN, TEST_SEED, TRAINING_SEED, Dataset, Floats, Rows, Source

EFFECT_SEED = 0
INFORMATIVE_FEATURES = 2_000  # of a sparse table

Drawn = tuple[Any, Floats]  # rows, and the score that decides each one's label


def binary(
    name: str, rows: int, draw: Callable[[Generator, int], Drawn], categorical: range = range(0)
) -> Source:
    def part(count: int, seed: int) -> Rows:
        x, score = draw(default_rng(seed), count)
        return Rows(x, (score > np.median(score)).astype(np.float32))

    def make() -> Dataset:
        train, test = part(rows, TRAINING_SEED), part(rows // TEST_ONE_IN, TEST_SEED)
        return Dataset("binary", train, test, categorical=tuple(categorical))

    return Source(name, make)


def zipf(rng: Generator, values: int, size: Any) -> NDArray[np.intp]:
    """Value k has odds of 1 / (k + 1)."""
    odds = np.cumsum(1 / np.arange(1, values + 1))
    return np.asarray(np.searchsorted(odds, odds[-1] * rng.random(size)))


def score_codes(rng: Generator, codes: NDArray[np.intp], levels: list[int]) -> Floats:
    """Each level has an effect, and those of the first two columns interact."""
    effects = default_rng(EFFECT_SEED + 2)
    parts = [effects.normal(size=count)[codes[:, c]] for c, count in enumerate(levels)]
    noise = np.sqrt(len(levels)) / 2 * rng.normal(size=len(codes))
    return np.asarray(sum(parts) + parts[0] * parts[1] + noise)


def one_hot(rows: int, columns: int, levels: int) -> Source:
    def draw(rng: Generator, count: int) -> Drawn:
        codes = zipf(rng, levels, (count, columns))
        x = np.eye(levels, dtype=np.float32)[codes].reshape(count, -1)
        return x, score_codes(rng, codes, [levels] * columns)

    return binary("one-hot", rows, draw)


def small_integers(rows: int, features: int) -> Source:
    def draw(rng: Generator, count: int) -> Drawn:
        values = [2 + feature % 8 for feature in range(features)]
        codes = rng.integers(values, size=(count, features))
        return codes.astype(np.float32), score_codes(rng, codes, values[: features // 4])

    return binary("small-integers", rows, draw)


def many_levels(rows: int, numbers: int, levels: list[int]) -> Source:
    def draw(rng: Generator, count: int) -> Drawn:
        x = rng.normal(size=(count, numbers))
        codes = np.column_stack([zipf(rng, values, count) for values in levels])
        score = x[:, 0] + x[:, 1] * x[:, 2] + np.abs(x[:, 3]) + score_codes(rng, codes, levels)
        return np.hstack([x, codes]).astype(np.float32), score

    return binary("many-levels", rows, draw, range(numbers, numbers + len(levels)))


def score_entries(rng: Generator, x: Any, noise: float) -> Floats:
    effects = default_rng(EFFECT_SEED).normal(size=(INFORMATIVE_FEATURES, 2))
    linear, other = (x[:, :INFORMATIVE_FEATURES] @ effects).T
    return np.asarray(linear + np.abs(other) + noise * rng.normal(size=x.shape[0]))


def sparse(rows: int, features: int, entries: int) -> Source:
    """Each row draws columns until `entries` are distinct."""

    def draw(rng: Generator, count: int) -> Drawn:
        from scipy.sparse import csr_matrix

        columns = np.zeros((count, entries), np.int32)
        unsettled, repeats = np.arange(count), np.ones(columns.shape, bool)
        while len(unsettled):
            drawn = columns[unsettled]
            drawn[repeats] = zipf(rng, features, repeats.sum())
            drawn.sort()
            columns[unsettled] = drawn
            repeats = np.diff(drawn, prepend=-1) == 0
            again = repeats.any(axis=1)
            unsettled, repeats = unsettled[again], repeats[again]
        values = rng.lognormal(sigma=0.5, size=columns.size).astype(np.float32)
        starts = np.arange(count + 1) * entries
        x = csr_matrix((values, columns.ravel(), starts), shape=(count, features))
        return x, score_entries(rng, x, 2)

    return binary("sparse", rows, draw)


def text(rows: int, vocabulary: int, words: int) -> Source:
    """Counts of words, weighed by how rare each is expected to be, in rows of unit length."""

    def draw(rng: Generator, count: int) -> Drawn:
        from scipy.sparse import csr_matrix
        from sklearn.preprocessing import normalize

        drawn = zipf(rng, vocabulary, count * words)
        odds = 1 / np.arange(1, vocabulary + 1)
        rarity = 1 - np.log(1 - (1 - odds / odds.sum()) ** words)
        cells = (rarity[drawn], (np.arange(count).repeat(words), drawn))
        x = normalize(csr_matrix(cells, shape=(count, vocabulary))).astype(np.float32)
        return x, score_entries(rng, x, 0.2)

    return binary("text", rows, draw)
