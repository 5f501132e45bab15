"""The learner's middle layers, on your own gradients: cuts, histograms and best splits.

Results have the same bits for any row order, threads and device. docs/numerics.md has the rules.
"""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import CData, Floats, check, choose, create, pointer, sized, text, view
from ._context import Execution, open_context
from ._gpu import on_host
from ._native import ffi, lib
from ._settings import c_settings, own_name, read_settings
from ._sums import Grid, grid_from_c
from ._table import Table, open_table
from ._terms import as_terms

__all__ = ["Bins", "Cuts", "Gradients", "Histogram", "Split"]

_SPLIT_SETTINGS = {
    "reg_lambda": "lambda",
    "reg_alpha": "alpha",
    "gamma": "gamma",
    "min_child_weight": "min_child_weight",
    "max_cat_to_onehot": "max_cat_to_onehot",
}


@dataclass(frozen=True)
class Cuts:
    """One feature's bins."""

    thresholds: Floats | None  # bin b holds thresholds[b - 1] < x <= thresholds[b]
    levels: list[str] | None  # or else bin b holds levels[b]
    has_missing: bool
    cells: slice  # of a histogram: the bins, and then one for missing values


def _cuts_of(segment: CData, table: CData) -> Cuts:
    cells = slice(segment.first_cell, segment.first_cell + segment.bins + 1)
    if segment.categorical:
        levels = lib.rt_table_feature(table, segment.feature).levels[0 : segment.bins]
        return Cuts(None, list(map(text, levels)), segment.has_missing, cells)
    thresholds = view(segment.thresholds, segment.bins, np.float64).copy()
    return Cuts(thresholds, None, segment.has_missing, cells)


class Bins:
    """A Table, or just its features, cut at exact quantiles and binned. Weights must be positive.

    `cuts` is by the index of the feature, and leaves out any that can never be split.
    """

    def __init__(
        self, data: Any, max_bin: int | None = None, **execution: Unpack[Execution]
    ) -> None:
        self._context = open_context(execution)
        given = open_table(
            data, self._context, execution, features_only=not isinstance(data, Table)
        )
        self.n_rows = given.n_rows
        table = create("rt_table", lib.rt_table_canonical, self._context, given.handle)
        options = sized("rt_cut_options", max_bin=max_bin or 0)
        self._cuts = create("rt_cuts", lib.rt_cuts_compute, self._context, table, options)
        self._matrix = create("rt_matrix", lib.rt_matrix_create, self._context, table, self._cuts)
        self.cuts: dict[int, Cuts] = {}
        while segment := lib.rt_cuts_segment(self._cuts, len(self.cuts)):
            self.cuts[segment.feature] = _cuts_of(segment, table)


class Gradients:
    """A gradient and a hessian for each row, weighted already, and now rounded to their grids."""

    def __init__(
        self,
        bins: Bins,
        gradients: ArrayLike,
        hessians: ArrayLike,
        *,
        grid_bits: int | None = None,
        grid_bound: str = "signs",
    ) -> None:
        g, h = (np.ascontiguousarray(as_terms(x), np.float64) for x in (gradients, hessians))
        if g.shape != (bins.n_rows,) or h.shape != g.shape:
            raise ValueError(f"{bins.n_rows} rows do not fit the shapes {g.shape} and {h.shape}")
        bound = choose("grid_bound", grid_bound, "rt_grid_bound", "RT_GRID_BOUND_")
        rounding = sized("rt_rounding", grid_bits=grid_bits or 0, bound=bound)
        self.bins = bins
        self._handle = create(
            "rt_gradients", lib.rt_gradients_create, bins._context, len(g), rounding
        )
        check(lib.rt_gradients_set(self._handle, pointer(g), pointer(h)))
        summary = lib.rt_gradients_summary(self._handle)
        self.gradient_grid: Grid = grid_from_c(summary.gradient_grid)
        self.hessian_grid: Grid = grid_from_c(summary.hessian_grid)


@dataclass(frozen=True)
class Split:
    feature: int
    gain: float
    threshold: float | None  # a number goes left if it is at most this
    left_levels: list[str] | None  # or else these levels do
    missing_left: bool
    left_value: float  # the Newton step of each child, before shrinkage and the learning rate
    right_value: float
    left_cover: float  # its sum of hessians
    right_cover: float


def _row_list(rows: ArrayLike | None, count: int) -> NDArray[np.uint32]:
    """Ascending, and each at most once, since the grids have room for no more."""
    chosen = np.arange(count, dtype=np.uint32)
    if rows is not None:
        rows = np.asarray(on_host(rows))
        chosen = np.sort(chosen[rows if rows.size else []], axis=None)
    if np.any(chosen[1:] == chosen[:-1]):
        raise ValueError("a row is listed twice")
    return chosen


class Histogram:
    """Of all rows, or of those that `rows` lists or masks.

    `cells` has the sum of the gradients and that of the hessians for each bin, in whole steps of
    their grids. So histograms add and subtract exactly.
    """

    def __init__(self, gradients: Gradients, rows: ArrayLike | None = None) -> None:
        self.gradients, bins = gradients, gradients.bins
        chosen = _row_list(rows, bins.n_rows)
        self._pool = create(
            "rt_histograms", lib.rt_histograms_create, bins._context, bins._matrix, 1
        )
        task = ffi.new("rt_histogram_task *", {"count": len(chosen)})
        check(
            lib.rt_histograms_build(
                self._pool, gradients._handle, pointer(chosen), ffi.NULL, task, 1
            )
        )
        self.cells = np.empty((lib.rt_cuts_cells(bins._cuts), 2), np.int64)
        check(lib.rt_histograms_read(pointer(self.cells), self._pool, 0))
        self.cells.flags.writeable = False

    def __getitem__(self, feature: int) -> NDArray[np.int64]:
        """One feature's cells. The last is for missing values."""
        return self.cells[self.gradients.bins.cuts[feature].cells]

    def best_split(self, **settings: float) -> Split | None:
        """Under reg_lambda, reg_alpha, gamma, min_child_weight and max_cat_to_onehot.

        The first feature wins a tie, and a feature with many levels is split like any other.
        """
        if others := {name for name in settings if own_name(name) not in _SPLIT_SETTINGS}:
            raise TypeError(f"a split takes {', '.join(_SPLIT_SETTINGS)}, but not {min(others)}")
        if not (cuts := self.gradients.bins.cuts):
            return None
        values = read_settings(c_settings(settings))
        values |= {name: 1.0 for name in _SPLIT_SETTINGS if values[name] == "auto"}
        options = sized("rt_split_options", **{c: values[n] for n, c in _SPLIT_SETTINGS.items()})
        splitter = create("rt_splitter", lib.rt_splitter_create, self._pool, options)

        total = self[next(iter(cuts))].sum(axis=0).tolist()
        node, split = ffi.new("rt_split_node *", {"total": total}), ffi.new("rt_split *")
        summary = lib.rt_gradients_summary(self.gradients._handle)
        check(lib.rt_splitter_evaluate(split, splitter, summary, node, 1))
        if not split.gain:
            return None

        feature, threshold, left_levels = list(cuts)[split.segment], None, None
        if levels := cuts[feature].levels:
            apart = lib.rt_split_levels(splitter, 0)
            left_levels = [name for i, name in enumerate(levels) if apart[i] != split.missing_left]
        else:
            threshold = lib.rt_settle_threshold(split, splitter, 0)
        children = split.left, (total[0] - split.left.gradient, total[1] - split.left.hessian)
        return Split(
            feature,
            lib.rt_split_gain(splitter, split),
            threshold,
            left_levels,
            split.missing_left,
            *(lib.rt_node_step(splitter, child) for child in children),
            *(lib.rt_node_cover(splitter, child) for child in children),
        )
