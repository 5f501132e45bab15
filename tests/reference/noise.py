"""What a split would gain by chance, in grid steps."""

import math
import sys
from typing import NamedTuple

from .arithmetic import exact_sum, exp, scale
from .splits import sums


class Noise(NamedTuple):
    first: float
    unit: float
    doubt: float
    dispersion: float


def measure(settings, eg, gradients, weights, drawn, first, earlier_splits, counted):
    """`gradients` are not rounded, and `drawn` holds each drawn row's term by its position.

    `first` is None in the first round.
    """
    copies = [max(w, 1.0) for w in weights]
    N = exact_sum(copies) * settings.subsample
    u = 2.0 ** (61 - 2 * settings.grid_bits)
    xs = [(scale(gradients[row], -eg), copies[row]) for row in drawn]
    Q = float(sum(round(x * x * u) for x, _ in xs)) / u
    C = float(sum(round(x * x * u * (1 / copies)) for x, copies in xs)) / u
    G, H = sums(drawn.values())

    if first is None:
        spread = math.sqrt(max(C / N - (G / N) * (G / N), 0.0))
        first = min(scale(spread, eg), sys.float_info.max)
    optimism = 1.0
    if settings.objective in ("binary", "multiclass", "poisson", "tweedie"):
        optimism = exp(10 * settings.learning_rate * earlier_splits / N)
    size = scale(math.sqrt(C / N), eg) * optimism
    left = size / first if size < first else 1.0
    if H == 0:
        return Noise(first, 0.0, 0.0, 0.0)
    doubt = min(settings.split_shrinkage, N / 8) * (C / H) * left * left
    return Noise(first, (C if counted else Q) / H * left, doubt, C / H)
