"""The library's folds, as a splitter for scikit-learn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.multiclass import type_of_target

from .._calls import check, pointer
from .._columns import as_array, is_frame, is_sparse
from .._context import open_context
from .._model import Model
from .._native import ffi, lib
from .._settings import c_settings
from .._table import Table
from .._train import open_to_train


def _has_classes(y: Any) -> bool:
    return (
        type_of_target(y) in ("binary", "multiclass")
        and 2 <= len(np.unique(y)) <= lib.RT_MAX_CLASSES
    )


def _pass_over(message: str) -> None:
    """How a column is read is for the estimator to warn of."""


class Folds(BaseCrossValidator):  # type: ignore[misc]
    """Folds that no order of rows or columns changes, drawn as reprotree.cv draws them.

    Each of `groups` stays whole, and without groups so do rows with equal features. Labels that
    look like classes, as whole numbers do, are spread evenly unless `stratify` is False. Indices
    come in an order that X and y decide, so even an estimator that depends on row order repeats.
    """

    __module__ = "reprotree"
    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, n_splits: int = 5, *, stratify: bool = True, random_state: int = 0) -> None:
        self.n_splits, self.stratify, self.random_state = n_splits, stratify, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """For each fold, the rows to train on and the rows to test."""
        if not is_frame(X) and not is_sparse(X):
            X = as_array(X)
            X = X.reshape(len(X), -1)
        label = np.zeros(X.shape[0]) if y is None else as_array(y)
        classes = self.stratify and _has_classes(label)
        if not classes and label.dtype.kind not in "biuf":
            label = np.unique(label, return_inverse=True)[1]
        objective = "multiclass" if classes else "regression"
        chosen = {
            "objective": objective,
            "folds": self.n_splits,
            "fold": 1,
            "seed": self.random_state,
        }

        listener = ffi.new_handle(_pass_over)
        context = open_context({}, listener=listener)
        table = open_to_train(
            Table(X, label, group=groups, classes=classes, as_is=True), context, chosen
        )
        model = Model._create(lib.rt_model_create, context, table.handle, c_settings(chosen))
        folds, keys = np.empty(table.n_rows, np.uint32), np.empty(table.n_rows, np.uint64)
        check(
            lib.rt_assign_folds(
                pointer(folds), pointer(keys), open_context({}), model._handle, table.handle
            )
        )
        order = np.argsort(keys)
        for fold in range(self.n_splits):
            yield order[folds[order] != fold], order[folds[order] == fold]
