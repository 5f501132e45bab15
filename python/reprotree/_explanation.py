"""Shapley values, as the shap package takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._calls import CData, Floats, pointer, text
from ._native import lib
from ._table import BoundTable


def _cells(column: CData, rows: int) -> tuple[Floats, NDArray[Any] | None]:
    """Numbers to plot, and what to show in their place, if anything. Categories count in order."""
    cells = np.empty(rows)
    lib.rt_column_read(pointer(cells), column, 0, rows)
    if not column.levels:
        return cells, None
    levels = np.array([*map(text, column.levels[0 : column.level_count]), "missing"], object)
    shown = levels[np.nan_to_num(cells, nan=-1).astype(np.intp)]
    return np.where(np.isnan(cells), np.nan, np.unique(shown, return_inverse=True)[1]), shown


def explanation(
    values: Floats, table: BoundTable, names: list[str] | None, outputs: list[str] | None
) -> Any:
    """`values` are as from shap_values. shap wants the outputs last, and the biases apart."""
    import shap

    features = range(lib.rt_table_features(table.handle))
    columns = [_cells(lib.rt_table_feature(table.handle, f), table.n_rows) for f in features]
    shown = [cells.astype(object) if words is None else words for cells, words in columns]
    has_words = any(words is not None for _, words in columns)
    return shap.Explanation(
        np.moveaxis(values[..., :-1], -1, 1),
        base_values=values[..., -1],
        data=np.column_stack([cells for cells, _ in columns]),
        display_data=np.column_stack(shown) if has_words else None,
        feature_names=names or [f"f{f}" for f in features],
        output_names=outputs,
    )


class Explainer:
    """In place of shap's TreeExplainer, for a Model or a fitted estimator."""

    def __init__(self, model: Any, data: None = None) -> None:
        if data is not None:
            raise TypeError("the training rows' covers are the background; give no other data")
        self.model = getattr(model, "model_", model)

    @property
    def expected_value(self) -> Any:
        """The bias, of each output if there are several."""
        return self.model.shap_values(np.full((1, self.model.n_features), np.nan))[0, ..., -1][()]

    def __call__(self, data: Any, check_additivity: bool = True) -> Any:
        return self.model.explain(data)

    def shap_values(self, data: Any, check_additivity: bool = True) -> Floats:
        """By row, by feature, and with several outputs by output."""
        return np.asarray(self(data).values)
