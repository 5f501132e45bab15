"""Cuts, and the two kinds of feature. A feature reads a cell as a value, and a value has a bin."""

import math
from bisect import bisect_left
from collections import Counter
from itertools import accumulate, pairwise

from .rows import Levels, number


def bin_ends(weight_of, budget):
    """The values that end a bin, given the integer weight of each distinct value."""
    light = dict(sorted(weight_of.items()))
    ends = set()
    while light:
        total = sum(light.values())
        heavy = {value for value in light if light[value] * budget >= total}
        if not heavy:
            break
        ends |= heavy
        budget -= len(heavy)
        light = {value: light[value] for value in light if value not in heavy}
    if light:
        weight_up_to = dict(zip(light, accumulate(light.values()), strict=True))
        for j in range(1, budget + 1):
            ends.add(next(value for value in light if weight_up_to[value] * budget >= j * total))
    return ends


def threshold(a, b):
    middle = a / 2 + b / 2
    return middle if a <= middle < b else a


class Numeric:
    def __init__(self, cells, integer_weights, max_bin):
        """With no `max_bin`, each value has a bin."""
        weight_of = Counter()
        for cell, weight in zip(cells, integer_weights, strict=True):
            if cell != "":
                weight_of[number(cell)] += weight
        has_missing = "" in cells
        self.values = None if max_bin else sorted(weight_of)
        ends = (
            bin_ends(weight_of, max_bin - (has_missing and max_bin > 2))
            if max_bin
            else set(weight_of)
        )
        self.thresholds = [threshold(a, b) for a, b in pairwise(sorted(weight_of)) if a in ends]
        self.thresholds.append(math.inf)
        self.is_used = len(ends) + has_missing >= 2

    def threshold_between(self, left_bins, right_bins):
        if self.values is None:
            return self.thresholds[max(left_bins)]
        return (
            threshold(self.values[max(left_bins)], self.values[min(right_bins)])
            if right_bins
            else math.inf
        )

    def value(self, cell):
        return number(cell)

    def bin(self, value):
        return None if value is None else bisect_left(self.thresholds, value)


class Categorical:
    def __init__(self, cells):
        self.levels = Levels(cells)
        self.is_used = len(self.levels.values) + ("" in cells) >= 2

    def value(self, cell):
        return self.levels.code(cell)

    def bin(self, value):
        return value
