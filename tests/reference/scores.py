"""Numbers that stand for the levels of a many-levelled feature. None is missing."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

from .arithmetic import divide, exact_sum, in_turn
from .splits import sums


class Sample(NamedTuple):
    """A row's fold, and its gradient and hessian at the starting margins, as integers."""

    fold: int
    gradient: int
    hessian: int


class Scores(NamedTuple):
    of_levels: dict  # By code, for the levels that have one.
    of_rows: list


def prior_of(levels):
    """`levels` holds each one's samples, by code. None if they differ by no more than chance."""
    samples = [sample for level in levels for sample in level]
    n, L = len(samples), len(levels)
    if not n > L >= 2:
        return None
    G, H = sums(samples)
    explained = in_turn(Gl * Gl / Hl for Gl, Hl in map(sums, levels))
    concentration = in_turn(Hl * Hl for _, Hl in map(sums, levels))
    squares = exact_sum([float(g) * float(g) / float(h) for _, g, h in samples])
    within = max(squares - explained, 0.0) / (n - L)
    among = (explained - G * G / H) / (L - 1)
    between = divide((among - within) * (L - 1), H - concentration / H)
    prior = divide(within, between)
    is_clear = among > within * (1 + 3 * math.sqrt(2 / (L - 1) + 2 / (n - L)))
    return prior if between > 0 and math.isfinite(prior) and is_clear else None


def edges_of(effects):
    e, edges = sorted(effects), []
    for j in range(1, 64):
        i = (len(e) - 1) * j // 64
        edges += [e[0] + (e[-1] - e[0]) * j / 64, e[i] / 2 + e[i + 1] / 2]
    return sorted(edges)


def mean_scores(codes, samples):
    """None if the feature has no mean score for the output that the samples are of."""
    levels = defaultdict(list)
    for code, sample in zip(codes, samples, strict=True):
        if code is not None and sample.hessian:
            levels[code].append(sample)
    prior = prior_of([levels[code] for code in sorted(levels)])
    if prior is None:
        return None
    G, H = sums([sample for level in levels.values() for sample in level])

    def effect(some):
        own_G, own_H = sums(some)
        return (G / H * own_H - own_G) / (own_H + prior)

    edges = edges_of(map(effect, levels.values()))

    def score(some):
        return float(bisect_left(edges, effect(some))) if some else None

    def score_of_row(code, sample):
        level = levels.get(code, [])
        is_settled = sums(level)[1] >= 32 * prior
        return score([other for other in level if is_settled or other.fold != sample.fold])

    of_levels = {code: score(level) for code, level in levels.items()}
    return Scores(of_levels, [*map(score_of_row, codes, samples)])


def count_scores(codes):
    of_levels = {}
    for code, r in Counter(code for code in codes if code is not None).items():
        k = r.bit_length() - 1
        of_levels[code] = float(4 * k + 4 * r // 2**k - 4)
    return Scores(of_levels, [*map(of_levels.get, codes)])
