"""What trees are grown on. An input has a `column` of the rows' values, and a value has a bin.

A split that has just been found is of an input. `stored` makes it a split of the input's feature.
"""

from bisect import bisect_left
from collections import Counter

from .cuts import threshold, thresholds
from .features import Categorical
from .scores import count_scores, mean_scores
from .splits import Branch, Split


class NumericInput:
    is_numeric = True
    output = None  # If not None, only that output's trees may split it.

    def __init__(self, feature, column):
        self.feature, self.column = feature, column

    def cut(self, integer_weights, max_bin):
        """With no `max_bin`, each value has a bin."""
        self.values = None if max_bin else sorted(set(self.column) - {None})
        self.thresholds = thresholds(self.column, integer_weights, max_bin)

    def bin(self, value):
        return None if value is None else bisect_left(self.thresholds, value)

    def threshold_between(self, left_bins, right_bins):
        if self.values is None:
            return self.thresholds[max(left_bins)]
        if not right_bins:
            return self.thresholds[-1]
        return threshold(self.values[max(left_bins)], self.values[min(right_bins)])

    def charge(self, penalty, unit, fewer_levels):
        return 0.0

    def stored(self, split):
        return split._replace(index=self.feature)


class ScoreInput(NumericInput):
    def __init__(self, feature, levels, scores, output=None):
        super().__init__(feature, scores.of_rows)
        self.scores = {levels[code]: score for code, score in scores.of_levels.items()}
        self.output = output

    def charge(self, penalty, unit, fewer_levels):
        return (2 * penalty) * unit

    def stored(self, split):
        apart = frozenset(
            level
            for level, score in self.scores.items()
            if (score <= split.threshold) != split.missing_left
        )
        return Split(self.feature, split.missing_left, apart=apart, is_of_score=True)


class LevelInput:
    """Its values and bins are the feature's codes."""

    is_numeric = False
    output = None

    def __init__(self, feature, source, max_set_levels):
        self.feature, self.levels = feature, source.levels.values
        self.is_charged = source.is_many_levelled
        codes, rows = range(len(self.levels)), Counter(source.column)
        if source.is_many_levelled:
            codes = sorted(codes, key=lambda code: -rows[code])[:max_set_levels]
        self.level_count = len(codes)
        self.column = [code if code in codes else None for code in source.column]

    def bin(self, value):
        return value

    def charge(self, penalty, unit, fewer_levels):
        return penalty * unit + penalty * unit * fewer_levels if self.is_charged else 0.0

    def stored(self, split):
        apart = frozenset(self.levels[code] for code in split.apart)
        return split._replace(index=self.feature, apart=apart)


def score_inputs(index, feature, samples):
    levels = feature.levels.values
    inputs = [
        ScoreInput(index, levels, scores, output)
        for output, own in enumerate(samples)
        if (scores := mean_scores(feature.column, own))
    ]
    if inputs:
        inputs.insert(0, ScoreInput(index, levels, count_scores(feature.column)))
    return [score for score in inputs if len(set(score.column)) >= 2]


def inputs_of(index, feature, settings, samples):
    """Those of one used feature. `samples()` gives the rows' samples for each output."""
    if not isinstance(feature, Categorical):
        return [NumericInput(index, feature.column)]
    inputs = [LevelInput(index, feature, settings.max_set_levels)]
    if feature.is_many_levelled and settings.level_folds > 1:
        inputs += score_inputs(index, feature, samples())
    return inputs


def stored_tree(node, inputs):
    if not isinstance(node, Branch):
        return node
    left, right = stored_tree(node.left, inputs), stored_tree(node.right, inputs)
    return node._replace(split=inputs[node.split.index].stored(node.split), left=left, right=right)
