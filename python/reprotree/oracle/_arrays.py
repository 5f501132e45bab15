"""Judging arrays of results, each by an oracle of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._calls import Floats
from .._keys import find_groups
from .._terms import Terms, as_terms
from ._oracle import Oracle


@dataclass(frozen=True, repr=False)
class Verdicts:
    """With the shape of the claims, which are judged in their own type. True if all are right."""

    truth: Terms  # correctly rounded
    ulps: Floats  # each claim's error, rounded up
    correctly_rounded: NDArray[np.bool_]

    def __bool__(self) -> bool:
        return bool(self.correctly_rounded.all())

    def __repr__(self) -> str:
        right, worst = self.correctly_rounded.sum(), self.ulps.max(initial=0)
        return f"<{right} of {self.ulps.size} correctly rounded; off by up to {worst:.3g} ulps>"


def _judge(given: ArrayLike, shape: tuple[int, ...], oracle_at: Callable[..., Oracle]) -> Verdicts:
    claims = as_terms(given)
    if claims.shape != shape:
        raise ValueError(f"the claims have shape {claims.shape}, and the true results {shape}")
    found = Verdicts(np.empty(shape, claims.dtype), np.empty(shape), np.empty(shape, bool))
    for index in np.ndindex(shape):
        oracle = oracle_at(*index)
        verdict = oracle.judge(claims[index], dtype=claims.dtype)
        found.truth[index] = oracle.value(claims.dtype)
        found.ulps[index], found.correctly_rounded[index] = verdict.ulps, verdict.correctly_rounded
    return found


def judge_product(claims: ArrayLike, a: ArrayLike, b: ArrayLike) -> Verdicts:
    """Claims of `matmul(a, b)`. An entry takes some 0.1 microseconds for each of its terms."""
    a, b = as_terms(a), as_terms(b)
    if not a.ndim or not b.ndim:
        raise ValueError("expected vectors or matrices, not a single number")
    columns = b if b.ndim == 1 else b.swapaxes(-1, -2)
    if a.ndim > 1 and b.ndim > 1:
        a, columns = a[..., None, :], columns[..., None, :, :]
    if a.shape[-1] != columns.shape[-1]:
        raise ValueError(f"{a.shape[-1]} columns meet {columns.shape[-1]} rows")
    x, y = np.broadcast_arrays(a, columns)
    return _judge(claims, x.shape[:-1], lambda *index: Oracle(x[index], y[index]))


def judge_matrix(claims: ArrayLike, x: ArrayLike, operation: str, **how: Any) -> Verdicts:
    """Claims of the "cov" or "corr" of each pair of rows. The keywords are those of `Oracle`."""
    rows = np.atleast_2d(as_terms(x))
    shape = len(rows), len(rows)
    return _judge(claims, shape, lambda i, j: Oracle(rows[i], rows[j], operation=operation, **how))


def judge_groups(
    claims: ArrayLike, x: ArrayLike, keys: Any, operation: str = "sum", **how: Any
) -> Verdicts:
    """Claims for each group, in the order of their keys."""
    terms = as_terms(x)
    groups = find_groups(keys, len(terms))
    ranks = groups.ranks()
    parts = np.split(terms[np.argsort(ranks)], np.bincount(ranks).cumsum()[:-1])

    def oracle_at(group: int, *column: int) -> Oracle:
        return Oracle(parts[group].T[column], operation=operation, **how)

    return _judge(claims, (len(groups.order), *terms.shape[1:]), oracle_at)


def judge_windows(
    claims: ArrayLike, x: ArrayLike, window: int, operation: str = "sum", **how: Any
) -> Verdicts:
    """Claims for the window that ends at each row. Before the first whole one, NaN is right."""
    terms = as_terms(x)
    if window < 1:
        raise ValueError(f"the window must be at least 1, not {window}")

    def oracle_at(row: int, *column: int) -> Oracle:
        if row + 1 < window:
            return Oracle([np.nan])
        return Oracle(terms[row + 1 - window : row + 1].T[column], operation=operation, **how)

    return _judge(claims, terms.shape, oracle_at)
