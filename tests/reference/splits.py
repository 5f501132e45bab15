"""The best split of a node, by trying every one. Sums are in grid steps, and None is missing."""

import math
from collections import defaultdict
from typing import NamedTuple

from .arithmetic import divide, scale, within


class Term(NamedTuple):
    """A drawn row: the value of each input, and its gradient and hessian as integers."""

    values: list
    gradient: int
    hessian: int
    residual: float
    weight: float
    integer_weight: int
    shard: int


class Split(NamedTuple):
    """Of an input, with codes apart, or once it is stored, of a feature, with levels apart."""

    index: int
    missing_left: bool
    threshold: float | None = None
    apart: frozenset | None = None
    is_of_score: bool = False

    def goes_left(self, values):
        value = values[self.index]
        if value is None:
            return self.missing_left
        if self.threshold is not None:
            return value <= self.threshold
        return self.missing_left != (value in self.apart)


class Leaf(NamedTuple):
    value: float
    cover: float

    def leaf_value(self, values):
        return self.value


class Branch(NamedTuple):
    split: Split
    left: "Branch | Leaf"
    right: "Branch | Leaf"
    cover: float
    gain: float

    def leaf_value(self, values):
        return (self.left if self.split.goes_left(values) else self.right).leaf_value(values)


def nodes_by_depth(tree):
    nodes = [tree]
    for node in nodes:
        if isinstance(node, Branch):
            nodes += [node.left, node.right]
    return nodes


def branches(tree):
    return [node for node in nodes_by_depth(tree) if isinstance(node, Branch)]


class Total(NamedTuple):
    gradient: int
    hessian: int


def total(terms):
    return Total(sum(term.gradient for term in terms), sum(term.hessian for term in terms))


def sums(terms):
    """G and H, added as integers and then converted."""
    G, H = total(terms)
    return float(G), float(H)


class Splitter:
    """Works on grids with the exponents eg and eh, and charges by the noise's `unit`."""

    def __init__(self, settings, inputs, eg, eh, unit):
        self.settings, self.inputs, self.unit = settings, inputs, unit
        self.step_exponent, self.cover_exponent, self.gain_exponent = eg - eh, eh, 2 * eg - eh
        self.lambda_ = scale(settings.reg_lambda, -eh)
        self.alpha = scale(settings.reg_alpha, -eg)
        self.gamma = scale(settings.gamma, eh - 2 * eg)
        self.least = max(scale(settings.min_child_weight, -eh), 2.0**-1022)

    def shrink(self, G):
        return math.copysign(max(abs(G) - self.alpha, 0.0), G)

    def clip(self, G):
        return math.copysign(min(abs(G), self.alpha), G)

    def newton(self, G, H):
        return -self.shrink(G) / (H + self.lambda_) if H else 0.0

    def step(self, terms):
        return scale(self.newton(*sums(terms)), self.step_exponent)

    def direction(self, index):
        return self.settings.direction(self.inputs[index].feature)

    def held(self, G, H, bounds):
        """The step within bounds, and its loss."""
        n = self.newton(G, H)
        w = within(n, *(scale(bound, -self.step_exponent) for bound in bounds))
        return w, (H + self.lambda_) * (w - n) * (w - n) + 2 * (
            self.clip(G) * w + self.alpha * abs(w)
        )

    def held_gain(self, node, left, right, bounds, direction):
        gain = self.gain(*node, *left, *right)
        if not direction and bounds == (-math.inf, math.inf):
            return gain
        (_, own), (wl, loss_l), (wr, loss_r) = (
            self.held(*side, bounds) for side in (node, left, right)
        )
        ordered = (wr > wl and direction >= 0) or (wr < wl and direction <= 0)
        return gain - (loss_l + loss_r - own) if ordered else 0.0

    def gain(self, G, H, GL, HL, GR, HR):
        T, L, R = self.shrink(G), self.shrink(GL), self.shrink(GR)
        a, b = HL + self.lambda_, HR + self.lambda_
        d = L * b - R * a
        spread = d * d / (a * b)
        if self.alpha > 0:
            spread = spread + (self.clip(G) - (self.clip(GL) + self.clip(GR))) * (L + R + T)
        penalty = T * T * (self.lambda_ / (H + self.lambda_))
        return (spread - penalty) * (1 / (H + 2 * self.lambda_))

    def best_split(self, terms, indices, bounds):
        """Candidates come in the order that breaks ties, so the first of the highest gain wins."""
        node = sums(terms)
        best, best_gain = None, self.gamma
        for index in sorted(indices):
            for split, left, right, left_rows, charge in self.candidates(index, terms):
                rows = min(left_rows, len(terms) - left_rows)
                if min(left[1], right[1]) >= self.least and rows >= self.settings.min_child_samples:
                    gain = self.held_gain(node, left, right, bounds, self.direction(index))
                    if math.isfinite(gain) and gain - charge > best_gain:
                        best, best_gain = split, gain - charge
        return best, best_gain

    def candidates(self, index, terms):
        """Each split of an input, the sums on each side, the rows on its left, and its charge."""
        input_ = self.inputs[index]
        bins = defaultdict(list)
        for term in terms:
            bins[input_.bin(term.values[index])].append(term)
        totals = {bin_: total(held) for bin_, held in bins.items()}
        seen = {bin_: held for bin_, held in totals.items() if held != (0, 0)}
        missing = [seen.pop(None)] if None in seen else []
        missing_rows = len(bins[None]) if missing else 0

        for left_bins in self.left_sides(input_, seen):
            right_bins = seen.keys() - left_bins
            left, right = [*map(seen.get, left_bins)], [*map(seen.get, right_bins)]
            passed = [b for b in bins if b is not None and b <= left_bins[-1]]
            rows = sum(len(bins[b]) for b in (passed if input_.is_numeric else left_bins))
            fewer = min(len(left), len(right))
            charge = input_.charge(self.settings.level_penalty, self.unit, fewer)
            for missing_left in [True, False] if missing else [sums(left)[1] >= sums(right)[1]]:
                if input_.is_numeric:
                    split = Split(
                        index, missing_left, input_.threshold_between(left_bins, right_bins)
                    )
                else:
                    apart = frozenset(right_bins if missing_left else left_bins)
                    split = Split(index, missing_left, apart=apart)
                if missing_left:
                    yield split, sums(left + missing), sums(right), rows + missing_rows, charge
                else:
                    yield split, sums(left), sums(right + missing), rows, charge

    def left_sides(self, input_, seen):
        """The seen bins on the left of each candidate, in order of place."""
        order = sorted(seen)
        if not input_.is_numeric:
            if input_.level_count < self.settings.max_cat_to_onehot:
                return [[code] for code in order]
            order.sort(key=lambda code: (self.ratio(*sums([seen[code]])), code))
        return [order[: place + 1] for place in range(len(order))]

    def ratio(self, G, H):
        return divide(G, H + self.lambda_)
