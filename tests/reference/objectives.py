"""Objectives and metrics. `margins` are those of one row, and its target is its label or code."""

import math

from .arithmetic import exp, log, mean
from .rows import Levels, number


def clamp(score):
    return min(max(score, 2.0**-40), 1 - 2.0**-40)


class Regression:
    name = "regression"
    classes = None

    def __init__(self, labels):
        self.target = number

    def base_margins(self, targets, weights, base_score):
        return [mean(targets, weights) if base_score is None else base_score + 0.0]

    def response(self, margins):
        return margins

    def derivatives(self, margins, y):
        return [(margins[0] - y, 1.0)]


class Binary:
    name = "binary"

    def __init__(self, labels):
        self.classes = Levels(labels)
        if self.classes.values in ([0], [1]):
            self.classes = Levels(["0", "1"])
        self.target = self.classes.code

    def base_margins(self, targets, weights, base_score):
        p = clamp(mean(targets, weights) if base_score is None else base_score)
        return [log(p / (1 - p))]

    def probabilities(self, margins):
        e = exp(-abs(margins[0]))
        u = 1 / (1 + e)
        v = e * u
        return [v, u] if margins[0] >= 0 else [u, v]

    def response(self, margins):
        return self.probabilities(margins)[1:]

    def derivatives(self, margins, code):
        q, p = self.probabilities(margins)
        return [(-q if code == 1 else p, p * q)]


class Multiclass:
    name = "multiclass"

    def __init__(self, labels):
        self.classes = Levels(labels)
        self.target = self.classes.code

    def base_margins(self, targets, weights, base_score):
        codes = range(len(self.classes.values))
        if base_score is not None:
            return [base_score + 0.0 for _ in codes]
        return [log(clamp(mean([code == k for code in targets], weights))) for k in codes]

    def probabilities(self, margins):
        powers = [exp(margin - max(margins)) for margin in margins]
        total = 0.0
        for power in powers:  # Not sum(), which compensates its rounding from Python 3.12 on.
            total += power
        return [power / total for power in powers]

    response = probabilities

    def derivatives(self, margins, code):
        factor = len(margins) / (len(margins) - 1)
        return [
            (p - 1 if k == code else p, factor * (p * (1 - p)))
            for k, p in enumerate(self.probabilities(margins))
        ]


OBJECTIVES = {objective.name: objective for objective in (Regression, Binary, Multiclass)}


def loss(name, objective, margins, target):
    if name in ("rmse", "mae"):
        return abs(objective.response(margins)[0] - target)
    probabilities = objective.probabilities(margins)
    if name in ("logloss", "mlogloss"):
        return -log(max(probabilities[target], 1e-16))
    return float(probabilities.index(max(probabilities)) != target)


def root_mean_square(errors, weights):
    def mean_square(c):
        return mean([(d * c) * (d * c) for d in errors], weights)

    square = mean_square(1.0)
    c = 2.0**600 if square < 2.0**-900 else 1.0 if math.isfinite(square) else 2.0**-600
    return math.sqrt(mean_square(c)) / c if math.isfinite(mean_square(c)) else math.sqrt(square)


def metric(name, objective, margins_of_rows, targets, weights):
    losses = [loss(name, objective, *row) for row in zip(margins_of_rows, targets, strict=True)]
    return root_mean_square(losses, weights) if name == "rmse" else mean(losses, weights)
