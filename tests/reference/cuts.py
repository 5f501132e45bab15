"""Cuts at exact weighted quantiles."""

import math
from collections import Counter
from itertools import accumulate, pairwise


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


def thresholds(column, integer_weights, max_bin):
    """One for each bin. None is missing, and with no `max_bin` each value has a bin."""
    weight_of = Counter()
    for value, weight in zip(column, integer_weights, strict=True):
        if value is not None:
            weight_of[value] += weight
    ends = bin_ends(weight_of, max_bin - (None in column and max_bin > 2)) if max_bin else weight_of
    return [threshold(a, b) for a, b in pairwise(sorted(weight_of)) if a in ends] + [math.inf]
