"""What trees are grown on. An input has a `column` of the rows' values, and a value has a bin.

A split that has just been found is of an input. `stored` makes it a split of the input's feature.
"""

from bisect import bisect_left
from collections import Counter

from .arithmetic import exact_sum
from .cuts import threshold, thresholds
from .features import Categorical
from .sampling import shown_codes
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
    def __init__(self, feature, levels, scores, shown, output):
        rows = zip(scores.of_rows, shown, strict=True)
        super().__init__(feature, [None if code is None else score for score, code in rows])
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

    def __init__(self, feature, source, shown, max_set_levels):
        self.feature, self.levels = feature, source.levels.values
        self.is_charged = source.is_many_levelled
        codes, rows = range(len(self.levels)), Counter(source.column)
        if max_set_levels == "auto":
            max_set_levels = min(max(sum(rows[code] >= 40 for code in codes), 255), 4095)
        if source.is_many_levelled:
            codes = sorted(codes, key=lambda code: -rows[code])[:max_set_levels]
        self.level_count = len(codes)
        self.column = [code if code in codes else None for code in shown]
        self.shown = [None if code is None else self.levels[code] for code in shown]

    def bin(self, value):
        return value

    def charge(self, penalty, unit, fewer_levels):
        return penalty * unit + penalty * unit * fewer_levels if self.is_charged else 0.0

    def stored(self, split):
        apart = frozenset(self.levels[code] for code in split.apart)
        return split._replace(index=self.feature, apart=apart)


def is_counted(settings, weights, features, targets):
    mean = exact_sum(weights) / len(weights)
    are_counts = min(weights) < mean / 2 and all(w % 1 == 0 for w in weights)
    blanked = [f for f in features if isinstance(f, Categorical) and f.has_rare_levels]
    rows = [
        (tuple(f.column[row] for f in features), target)
        for row, target in enumerate(targets)
        if all(f.column[row] is not None for f in blanked)
    ]
    twins = sum(count for count in Counter(cells for cells, _ in rows).values() if count > 1)
    few_labels = settings.objective in ("binary", "multiclass") or len({*targets}) <= twins // 16
    is_a_table = twins > 0 and 4 * twins >= len(rows) == len({*rows}) and few_labels
    return settings.objective != "ranking" and are_counts and is_a_table


def scores_of(feature, samples):
    """By output, with None for the count's. Empty if there is no mean score."""
    means = {output: mean_scores(feature.column, own) for output, own in enumerate(samples)}
    means = {output: scores for output, scores in means.items() if scores}
    return {None: count_scores(feature.column)} | means if means else {}


def inputs_of(index, feature, settings, samples, identities):
    """Those of one used feature. `samples()` gives the rows' samples for each output."""
    if not isinstance(feature, Categorical):
        return [NumericInput(index, feature.column)]
    may_score = feature.is_many_levelled and settings.level_folds > 1
    scores = scores_of(feature, samples()) if may_score else {}
    shown = shown_codes(settings, feature.column, identities) if scores else feature.column
    scored = [ScoreInput(index, feature.levels.values, own, shown, k) for k, own in scores.items()]
    varying = [score for score in scored if len(set(score.column)) >= 2]
    return [LevelInput(index, feature, shown, settings.max_set_levels), *varying]


def stored_tree(node, inputs):
    if not isinstance(node, Branch):
        return node
    left, right = stored_tree(node.left, inputs), stored_tree(node.right, inputs)
    return node._replace(split=inputs[node.split.index].stored(node.split), left=left, right=right)
