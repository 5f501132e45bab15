"""The middle layers, against NumPy's integers and the learner's own first split."""

import json

import numpy as np
import pytest

import reprotree as rt
from python.tables import mixed, numbers, same_bits
from reprotree.layers import Bins, Gradients, Histogram


@pytest.mark.seeds(3)
def test_a_histogram_is_the_sum_of_the_rounded_terms(seed):
    x, y = numbers(seed=seed)
    bins = Bins(x, max_bin=16)
    gradients = Gradients(bins, y, np.ones(len(y)), grid_bits=40)
    steps = np.rint(y / gradients.gradient_grid.step).astype(np.int64)
    chosen = y > 1
    histogram = Histogram(gradients, chosen)
    assert list(bins.cuts) == list(range(6))
    for feature, cuts in bins.cuts.items():
        expected = np.zeros(len(cuts.thresholds) + 1, np.int64)
        np.add.at(expected, np.searchsorted(cuts.thresholds, x[chosen, feature]), steps[chosen])
        assert same_bits(histogram[feature][:, 0], expected)
    rest = Histogram(gradients, np.flatnonzero(~chosen)[::-1])
    assert same_bits(histogram.cells + rest.cells, Histogram(gradients).cells)


@pytest.mark.parametrize("columns", [["a", "b", "count"], ["town"]])
def test_the_best_split_is_a_stumps(columns):
    frame = mixed()
    settings = {"reg_lambda": 3, "min_child_weight": 20}
    stump = {"rounds": 1, "max_depth": 1, "eta": 1, "base_score": 0, "split_shrinkage": 0}
    model = rt.train(rt.Table(frame[columns], frame.y), settings | stump)
    tree = json.loads(model.to_bytes())["trees"][0]
    gradients = Gradients(Bins(frame[columns]), -frame.y, np.ones(len(frame)))
    split = Histogram(gradients).best_split(**settings)
    assert (split.feature, split.gain) == (tree["feature"][0], tree["gain"][0])
    assert [split.left_cover, split.right_cover] == tree["cover"][1:]
    cells = frame[columns[split.feature]]
    left = cells.isin(split.left_levels) if split.left_levels else cells <= split.threshold
    left = np.where(cells.isna(), split.missing_left, left)
    assert same_bits(np.where(left, split.left_value, split.right_value), model.predict(frame))
    assert Histogram(gradients).best_split(**{"lambda": 3, "min_child_weight": 20}) == split
    assert Histogram(gradients).best_split(gamma=1e9) is None
    assert Histogram(gradients, []).best_split() is None


def test_errors():
    bins = Bins([[1], [2]])
    gradients = Gradients(bins, [1, 2], [1, 1])
    assert Histogram(Gradients(Bins([[1], [1]]), [1, 2], [1, 1])).best_split() is None
    with pytest.raises(ValueError, match="do not fit"):
        Gradients(bins, [1], [1])
    with pytest.raises(ValueError, match="not finite"):
        Gradients(bins, [1, np.inf], [1, 1])
    with pytest.raises(ValueError, match="positive weights"):
        Bins(rt.Table([[1], [2]], weight=[0, 1]))
    with pytest.raises(ValueError, match="twice"):
        Histogram(gradients, [0, 0])
    with pytest.raises(IndexError):
        Histogram(gradients, [2])
    with pytest.raises(TypeError, match="but not max_depth"):
        Histogram(gradients).best_split(max_depth=2)
