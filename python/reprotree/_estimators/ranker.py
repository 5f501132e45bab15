"""The estimator for the order of the rows within each query."""

from collections.abc import Iterable, Sequence
from typing import Any, Self, Unpack

import numpy as np

from .._calls import Floats, warn
from .._columns import as_array, is_pandas
from .._table import Table
from ..callback import Callback, EarlyStopping
from .arguments import Fitting, Predicting, Rows, either, for_each_set, validation_rows
from .base import Estimator
from .parameters import PARAMETERS


class Ranking(Fitting, total=False):
    sample_weight: Any  # query_weight


def _part_qid(X: Any) -> tuple[Any, Any]:
    """As in XGBoost, a frame may bring its queries along, for searches and cross-validation."""
    has_one = is_pandas(X, "DataFrame") and "qid" in X.columns
    return (X.drop(columns="qid"), X["qid"]) if has_one else (X, None)


def _of_each_row(weights: Any, qid: Any) -> Any:
    """XGBoost has a weight for each query, in the order of their ids, and LightGBM for each row."""
    if weights is None or len(weights) == len(qid):
        return weights
    distinct, places = np.unique(as_array(qid), return_inverse=True)
    return as_array(weights)[places] if len(weights) == len(distinct) else weights


class Ranker(Estimator):
    __module__ = "reprotree"
    __doc__ = "LambdaMART, the same for any order of rows or columns." + PARAMETERS
    _objectives = ("ranking",)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.positive_only = True
        return tags

    def _usual_objective(self, rows: Rows) -> str:
        return "ranking"

    def _in_queries(self, rows: Rows, qid: Any, sizes: Any) -> Rows:
        X, own = _part_qid(rows.X)
        if qid is not None and sizes is not None:
            raise ValueError("give the queries as qid or as group, but not both")
        if sizes is not None:
            qid = np.arange(len(sizes)).repeat(as_array(sizes).astype(np.intp))
        if (qid := either(qid, own)) is None:
            qid = np.zeros(len(self._label(rows.y)))
            warn("without qid or group, all rows are one query")
        return Rows(X, rows.y, _of_each_row(rows.weight, qid), rows.base_margin, qid)

    def fit(  # type: ignore[override]
        self,
        X: Any,
        y: Any,
        *,
        query_weight: Any = None,
        qid: Any = None,
        group: Any = None,
        base_margin: Any = None,
        eval_set: Iterable[tuple[Any, ...]] | None = None,
        eval_qid: Sequence[Any] | None = None,
        eval_group: Sequence[Any] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        base_margin_eval_set: Sequence[Any] | None = None,
        callbacks: Sequence[Callback | EarlyStopping] | None = None,
        verbose: int | None = None,
        **more: Unpack[Ranking],
    ) -> Self:
        """`y` is relevance, from 0 to 31. `qid` has each row's query, in any order; or else `group`
        has the sizes of successive queries. `query_weight`, which is the peers' `sample_weight`,
        has a weight for each query in the order of their ids, or repeats that for each row."""
        valid = validation_rows(eval_set, sample_weight_eval_set, base_margin_eval_set, more)
        sets = map(
            self._in_queries,
            [
                Rows(X, y, either(query_weight, more.pop("sample_weight", None)), base_margin),
                *valid,
            ],
            [qid, *for_each_set("eval_qid", eval_qid, len(valid))],
            [group, *for_each_set("eval_group", eval_group, len(valid))],
        )
        return self._fit(list(sets), callbacks, verbose, more)

    def _rows(self, X: Any, base_margin: Any = None) -> Any:
        return super()._rows(_part_qid(X)[0], base_margin)

    def predict(self, X: Any, **options: Unpack[Predicting]) -> Floats:
        """Scores, of which the highest in a query goes first."""
        return self._predict(X, options)

    def score(self, X: Any, y: Any, qid: Any = None) -> float:
        """The mean NDCG of the queries, up to the last of `eval_at` if that is set."""
        model, rows = self._fitted_model(), self._in_queries(Rows(X, y), qid, None)
        cutoff = str(model.settings["eval_at"] or "").split(",")[-1]
        table = Table(self._features(rows.X), self._label(y), group=rows.group, **self._reading())
        (value,) = model.evaluate(
            table, f"ndcg@{cutoff}" if cutoff else "ndcg", **self._execution()
        ).values()
        return value
