"""The two kinds of feature. A value is what a model reads from a cell, and None is missing."""

from collections import Counter

from .rows import Levels, number


class Numeric:
    def __init__(self, cells):
        self.column = [*map(number, cells)]
        self.is_used = len(set(self.column)) >= 2

    def value(self, cell):
        return number(cell)


def common_levels(counts, least):
    """The levels that are not rare, given each one's rows. No table here has 2^24 of them."""
    alone = sum(count == 1 for count in counts.values())
    if least > 1 and 2 * alone > counts.total():
        least *= 5
    return {level for level, count in counts.items() if count >= least}


class Categorical:
    """Its values are levels, and its `column` holds the training rows' codes."""

    def __init__(self, cells, settings, earlier=None, apart=frozenset()):
        """On resuming, `earlier` is the model's feature, and its splits set the levels `apart`."""
        self.levels = Levels(cells)
        if earlier:
            self.levels.are_numbers = earlier.levels.are_numbers
        counts = Counter(map(self.value, cells))
        del counts[None]
        is_many = len(counts) >= settings.many_levels > 0
        named = apart | (common_levels(counts, settings.min_level_rows) if is_many else set(counts))
        if earlier and settings.keep_levels == "all":
            named = earlier.levels.values
        self.levels.name(named)
        self.is_many_levelled = is_many or len(named) >= settings.many_levels > 0
        self.column = [*map(self.levels.code, cells)]
        self.is_used = len(named) + (None in self.column) >= 2

    def value(self, cell):
        return self.levels.level(cell)
