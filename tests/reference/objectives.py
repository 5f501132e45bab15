"""Objectives. `margins` are those of one row, and its target is its label or code."""

import math
import sys

from .arithmetic import divide, exp, integer_weights, log, mean, quantile, within
from .rows import Levels, number


def clamp(score):
    return within(score, 2.0**-40, 1 - 2.0**-40)


def logistic(margin):
    """q and p."""
    e = exp(-abs(margin))
    u = 1 / (1 + e)
    v = e * u
    return [v, u] if margin >= 0 else [u, v]


class Regression:
    name = "regression"
    classes = None
    outputs = 1
    refitted_quantile = None

    def __init__(self, labels, settings):
        self.target = number
        self.settings = settings

    def fitted_score(self, targets, weights):
        return mean(targets, weights)

    def base_margins(self, targets, weights, base_score):
        return [self.fitted_score(targets, weights) if base_score is None else base_score + 0.0]

    def response(self, margins):
        return margins

    def derivatives(self, margins, y):
        return [(margins[0] - y, 1.0)]


class Poisson(Regression):
    name = "poisson"

    def base_margins(self, targets, weights, base_score):
        return [log(super().base_margins(targets, weights, base_score)[0] or 2.0**-40)]

    def response(self, margins):
        return [exp(margins[0])]

    def derivatives(self, margins, y):
        return [(exp(margins[0]) - y, exp(margins[0]))]


class Gamma(Poisson):
    name = "gamma"

    def derivatives(self, margins, y):
        ratio = divide(y, exp(margins[0]))
        return [(1 - ratio, 1.0 if self.settings.is_guarded else ratio)]


class Tweedie(Poisson):
    name = "tweedie"

    def derivatives(self, margins, y):
        P = self.settings.tweedie_variance_power
        a, b = y * exp((1 - P) * margins[0]), exp((2 - P) * margins[0])
        return [(b - a, b if self.settings.is_guarded else (2 - P) * b + (P - 1) * a)]


def huber_terms(error, slope):
    t = within(error / slope, -(2.0**500), 2.0**500)
    return t, math.sqrt(1 + t * t)


class PseudoHuber(Regression):
    name = "pseudo-huber"

    @property
    def refitted_quantile(self):
        return 0.5 if self.settings.is_guarded else None

    def fitted_score(self, targets, weights):
        return quantile(targets, integer_weights(weights), self.refitted_quantile or 0.5)

    def derivatives(self, margins, y):
        t, s = huber_terms(margins[0] - y, self.settings.huber_slope)
        floor = 1 / 16 if self.settings.is_guarded else 0.0
        return [(self.settings.huber_slope * (t / s), max(1 / (s * s * s), floor))]


class AbsoluteError(PseudoHuber):
    name = "absolute-error"
    refitted_quantile = 0.5

    def derivatives(self, margins, y):
        return [(float(margins[0] > y) - float(margins[0] < y), 1.0)]


class Quantile(PseudoHuber):
    name = "quantile"

    @property
    def refitted_quantile(self):
        return self.settings.quantile_alpha

    def derivatives(self, margins, y):
        A = self.settings.quantile_alpha
        return [(1 - A if margins[0] > y else -A if margins[0] < y else 0.0, 1.0)]


class Ranking(Regression):
    name = "ranking"

    def fitted_score(self, targets, weights):
        return 0.0


class Binary(Regression):
    name = "binary"

    def __init__(self, labels, settings):
        self.classes = Levels(labels)
        if self.classes.values in ([0], [1]):
            self.classes = Levels(["0", "1"])
        self.target = self.classes.code
        self.settings = settings

    def base_margins(self, targets, weights, base_score):
        p = clamp(mean(targets, weights) if base_score is None else base_score)
        odds = p / (1 - p) * (self.settings.scale_pos_weight if base_score is None else 1)
        return [log(within(odds, sys.float_info.min, sys.float_info.max))]

    def probabilities(self, margins):
        return logistic(margins[0])

    def response(self, margins):
        return self.probabilities(margins)[1:]

    def derivatives(self, margins, code):
        q, p = self.probabilities(margins)
        return [(-q if code == 1 else p, p * q)]


class Multiclass(Regression):
    name = "multiclass"

    def __init__(self, labels, settings):
        self.classes = Levels(labels)
        self.target = self.classes.code
        self.outputs = len(self.classes.values)
        self.settings = settings

    def base_margins(self, targets, weights, base_score):
        codes = range(self.outputs)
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


OBJECTIVES = {
    objective.name: objective
    for objective in (
        Regression,
        Binary,
        Multiclass,
        Poisson,
        Gamma,
        Tweedie,
        PseudoHuber,
        AbsoluteError,
        Quantile,
        Ranking,
    )
}
