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
        if earlier and settings.keep_levels == "all":
            self.levels, self.is_many_levelled = earlier.levels, earlier.is_many_levelled
            self.has_rare_levels = earlier.has_rare_levels
        else:
            self.name_levels(cells, settings, earlier, apart)
        self.column = [*map(self.levels.code, cells)]
        self.is_used = len(self.levels.values) + (None in self.column) >= 2

    def name_levels(self, cells, settings, earlier, apart):
        keeps_kind = earlier and earlier.had_levels
        if keeps_kind and earlier.levels.are_numbers:
            cells = [cell for cell in cells if earlier.value(cell) is not None]
        self.levels = Levels(cells)
        if keeps_kind:
            self.levels.are_numbers = earlier.levels.are_numbers
        counts = Counter(self.value(cell) for cell in cells if cell != "")
        is_many = len(counts) >= settings.many_levels > 0
        named = common_levels(counts, settings.min_level_rows) if is_many else set(counts)
        self.had_levels = bool(counts or apart)
        self.levels.name(named | apart)
        self.has_rare_levels = len(counts) > len(self.levels.values)
        self.is_many_levelled = is_many or len(self.levels.values) >= settings.many_levels > 0

    def value(self, cell):
        return self.levels.level(cell)
