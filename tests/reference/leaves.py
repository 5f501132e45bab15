"""The values of a grown tree's leaves."""

import math

from .arithmetic import Refused, exact_sum, log, quantile, scale, within
from .growth import divided_bounds
from .objectives import huber_terms
from .splits import Branch, Leaf, sums


def refitted_step(terms, alpha, settings):
    q = quantile([t.residual for t in terms], [t.integer_weight for t in terms], alpha)
    if settings.objective != "pseudo-huber":
        return q
    e = [t.residual - q for t in terms]
    v = [t.weight / huber_terms(t.residual - q, settings.huber_slope)[1] for t in terms]
    divisor = exact_sum(v)
    return q + exact_sum([a * b for a, b in zip(e, v, strict=True)]) / divisor if divisor > 0 else q


class Finisher:
    def __init__(self, splitter, objective, doubt, dispersion):
        self.splitter, self.settings = splitter, splitter.settings
        self.alpha = objective.refitted_quantile
        self.dispersion = dispersion
        self.doubt = doubt if self.alpha is None else 0.0

    def step(self, node):
        """Before any of it is withheld."""
        if self.alpha is not None:
            return refitted_step(node.terms, self.alpha, self.settings)
        step = self.splitter.step(node.terms)
        if self.settings.is_guarded and self.settings.objective in ("poisson", "gamma", "tweedie"):
            G, H = sums(node.terms)
            error = min(math.sqrt(self.dispersion * H) / abs(G), 0.5) if G else 0.5
            return log(max(1 + step, 2.0**-40, 0 if self.settings.objective == "gamma" else error))
        return step

    def withheld(self, parent, parents_withheld, child):
        if self.doubt == 0:
            return 0.0
        ratio = parent.gain / self.doubt
        return parents_withheld + (self.step(child) - self.step(parent)) / (1 + ratio * ratio)

    def value(self, step, bounds):
        settings = self.settings
        value = within(step, *bounds) * settings.learning_rate + 0.0
        has_classes = settings.objective in ("binary", "multiclass")
        if has_classes and settings.is_guarded and settings.max_delta_step is None:
            value = within(value, -4.0, 4.0)
        if not math.isfinite(value):
            raise Refused("a leaf is not finite")
        return value

    def tree(self, node, bounds, withheld=0.0):
        cover = scale(sums(node.terms)[1], self.splitter.cover_exponent)
        if not node.children:
            return Leaf(self.value(self.step(node) - withheld, bounds), cover)
        amounts = [self.withheld(node, withheld, child) for child in node.children]
        steps = [self.step(c) - amount for c, amount in zip(node.children, amounts, strict=True)]
        halves = divided_bounds(bounds, self.splitter.direction(node.split.index), steps)
        gain = scale(node.gain, self.splitter.gain_exponent)
        return Branch(node.split, *map(self.tree, node.children, halves, amounts), cover, gain)
