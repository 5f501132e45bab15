"""The order of the used features, by their contents. Features are known by their indices.

Only `mix` reduces modulo 2^64, which is enough, as every sum ends up there.
"""

import hashlib
import struct
from collections import Counter

from .features import Categorical
from .fingerprint import list_of_levels
from .sampling import MISSING_BITS, group_hash

MASK = 2**64 - 1


def mix(x):
    x = x + 0x9E3779B97F4A7C15 & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def bits(x):
    return MISSING_BITS if x is None else int.from_bytes(struct.pack("<d", x + 0.0), "little")


def cell(key, x):
    return 0 if x == 0 else mix(key ^ bits(x))


def row_key(row, target):
    key = mix(group_hash(row) ^ bits(target))
    for output, margin in enumerate(row.base_margins):
        key += cell(mix(key + output), margin)
    return key


def row_count(weight):
    return int(weight) if weight.is_integer() and weight < 2**32 else mix(bits(weight))


def first_colour(feature, keys, counts):
    total = sum(n * cell(key, x) for n, key, x in zip(counts, keys, feature.column, strict=True))
    if isinstance(feature, Categorical):
        levels = list_of_levels(feature.levels.values, feature.levels.are_numbers)
        total += int(hashlib.sha256(levels).hexdigest()[:16], 16)
    return mix(total)


class Colouring:
    """`tied` stays in the order of the names."""

    def __init__(self, columns, first_colours, by_name):
        self.columns, self.colours, self.tied = columns, dict(first_colours), by_name
        self.original = {feature: feature for feature in by_name}
        self.drop_untied()

    def recolour(self, feature, term):
        self.colours[feature] = mix(self.colours[feature] + term)

    def drop_untied(self):
        sizes = Counter(self.colours[feature] for feature in self.tied)
        self.tied = [feature for feature in self.tied if sizes[self.colours[feature]] > 1]

    def set_copies_aside(self, settings):
        classes, sets = {}, settings.interaction_constraints or []
        for feature in self.tied:
            s = sum(mix(i) for i, members in enumerate(sets) if feature in members)
            self.recolour(feature, settings.direction(feature) + s)
            classes.setdefault((self.colours[feature], *self.columns[feature]), []).append(feature)
        for members in classes.values():
            self.recolour(members[0], len(members))
            self.original |= dict.fromkeys(members, members[0])
        self.tied = [members[0] for members in classes.values()]
        self.drop_untied()

    def refine(self, row_terms):
        """Whether this parted any features."""
        originals = set(self.original.values())
        hashes = [
            term + sum(cell(self.colours[f], self.columns[f][row]) for f in originals)
            for row, term in enumerate(row_terms)
        ]
        before = len({self.colours[feature] for feature in self.tied})
        for feature in self.tied:
            self.recolour(feature, sum(map(cell, hashes, self.columns[feature])))
        after = len({self.colours[feature] for feature in self.tied})
        self.drop_untied()
        return after > before

    def connected_to(self, first):
        found = [first]
        for feature in found:
            rows = [row for row, x in enumerate(self.columns[feature]) if x != 0]
            others = [other for other in self.tied if other not in found]
            found += [f for f in others if any(self.columns[f][row] != 0 for row in rows)]
        return found

    def single_out(self):
        passed, numbers = set(), Counter()
        for feature in sorted(self.tied, key=self.colours.get):
            if feature not in passed:
                passed.update(self.connected_to(feature))
                numbers[self.colours[feature]] += 1
                self.recolour(feature, numbers[self.colours[feature]])
        self.drop_untied()


def in_order(features, names, rows, targets, settings):
    """The indices of the used features."""
    used = [index for index, feature in enumerate(features) if feature.is_used]
    if settings.column_order == "given":
        return used
    keys, counts = [*map(row_key, rows, targets)], [row_count(row.weight) for row in rows]
    first = {index: first_colour(features[index], keys, counts) for index in used}
    by_name = sorted(used, key=lambda index: names[index].encode())

    colouring = Colouring([feature.column for feature in features], first, by_name)
    colouring.set_copies_aside(settings)
    row_terms = [key + mix(count) for key, count in zip(keys, counts, strict=True)]
    for _ in range(64):
        if colouring.tied and not colouring.refine(row_terms):
            colouring.single_out()

    def place(index):
        original = colouring.original[index]
        return first[index], colouring.colours[original], by_name.index(original)

    return sorted(by_name, key=place)


def ranks(order, earlier, settings):
    """The rank of each feature in `order`, after those that had an `earlier` one."""
    if settings.column_order == "given":
        return earlier | {index: index for index in order}
    new = [index for index in order if index not in earlier]
    return earlier | {index: rank for rank, index in enumerate(new, start=len(earlier))}
