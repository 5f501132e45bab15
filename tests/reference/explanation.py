"""Importances and contributions."""

from itertools import pairwise
from typing import NamedTuple

from .arithmetic import in_turn
from .splits import Leaf


def importances(model, feature):
    splits = model.branches_on(feature)
    gain, cover = in_turn(node.gain for node in splits), in_turn(node.cover for node in splits)
    count = max(len(splits), 1)
    return {
        "weight": len(splits),
        "gain": gain / count,
        "cover": cover / count,
        "total_gain": gain,
        "total_cover": cover,
    }


def legendre(degree, x):
    """The value and the slope."""
    before, value = 1.0, x
    for k in range(1, degree):
        before, value = value, ((2 * k + 1) * x * value - k * before) / (k + 1)
    return value, degree * (before - x * value) / ((1 - x) * (1 + x))


def root_in(degree, gap, low, high):
    for _ in range(60):
        middle = (low + high) / 2
        if (legendre(degree, middle)[0] > 0) == ((degree - gap) % 2 == 1):
            high = middle
        else:
            low = middle
    return low


def quadrature(count):
    """The points and their weights."""
    roots = []
    for degree in range(1, count + 1):
        roots = [root_in(degree, i, *gap) for i, gap in enumerate(pairwise([-1.0, *roots, 1.0]))]
    slopes = [legendre(count, x)[1] for x in roots]
    weights = [1 / ((1 - x) * (1 + x) * s * s) for x, s in zip(roots, slopes, strict=True)]
    return [(1 + x) / 2 for x in roots], weights


def depth_of(node):
    return 0 if isinstance(node, Leaf) else 1 + max(depth_of(node.left), depth_of(node.right))


def kept(node, child):
    return child.cover / (node.left.cover + node.right.cover)


def mean_of(node):
    if isinstance(node, Leaf):
        return node.value
    return in_turn(kept(node, child) * mean_of(child) for child in (node.left, node.right))


class State(NamedTuple):
    share: float
    obeyed: bool
    inverse: list
    rate: list


class Walk:
    """One row's way through the trees of one output."""

    def __init__(self, values, points):
        self.values, self.points = values, points
        self.contributions = [0.0] * len(values)
        self.unused = State(1.0, True, [1.0] * len(points), [0.0] * len(points))

    def visit(self, node, product, states):
        if isinstance(node, Leaf):
            return [node.value * p for p in product]
        goes_left = node.split.goes_left(self.values)
        left = self.follow(node, node.left, goes_left, product, states)
        right = self.follow(node, node.right, not goes_left, product, states)
        return [a + b for a, b in zip(left, right, strict=True)]

    def follow(self, node, child, taken, product, states):
        j = node.split.index
        old = states.get(j, self.unused)
        if not old.obeyed:
            return self.visit(child, [p * kept(node, child) for p in product], states)
        share = old.share * kept(node, child)
        f = [share * (1 - t) + taken * t for t in self.points]
        new = State(share, taken, [1 / x for x in f], [(taken - share) * (1 / x) for x in f])
        below = [p * i * x for p, i, x in zip(product, old.inverse, f, strict=True)]
        sums = self.visit(child, below, {**states, j: new})
        self.contributions[j] += in_turn(
            s * (after - before) for s, after, before in zip(sums, new.rate, old.rate, strict=True)
        )
        return sums


def contributions(model, rows):
    """For each row, output after output: each feature's, and then the bias."""
    depth = max((depth_of(tree) for trees in model.rounds for tree in trees), default=0)
    points, weights = quadrature((min(depth, len(model.features)) + 1) // 2)
    for row in rows:
        cells = []
        for output, margin in enumerate(model.starting_margins(row)):
            walk = Walk(model.values(row), points)
            trees = [trees[output] for trees in model.rounds]
            for tree in trees:
                walk.visit(tree, weights, {})
            cells += [*walk.contributions, margin + in_turn(map(mean_of, trees))]
        yield cells
