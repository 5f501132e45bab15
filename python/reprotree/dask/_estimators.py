"""The estimators, on Dask collections."""

import functools
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, ClassVar

import dask
from dask.base import is_dask_collection

from .. import _estimators as local
from .._estimators.arguments import Rows, either
from .._estimators.base import Estimator
from .._estimators.classifier import typed_classes
from .._estimators.functions import WholeMetric
from .._model import Model
from ._partitions import Table, map_rows
from ._ranks import train


class _OnDask(Estimator):
    """`client`, `checkpoint`, `restarts` and `timeout` are those of reprotree.dask.train."""

    _local: ClassVar[type[Estimator]]

    def __init__(
        self,
        *,
        client: Any = None,
        checkpoint: Any = None,
        restarts: int = 3,
        timeout: float | None = 300,
        **parameters: Any,
    ) -> None:
        super().__init__(**parameters)
        self.client, self.checkpoint, self.restarts, self.timeout = (
            client,
            checkpoint,
            restarts,
            timeout,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "client": None}

    def __sklearn_clone__(self) -> Any:
        """A client cannot be copied."""
        return super(_OnDask, copy(self)).__sklearn_clone__().set_params(client=self.client)

    def to_local(self) -> Any:
        """The same estimator, for data in memory."""
        estimator = self._local()
        own = "client", "checkpoint", "restarts", "timeout"
        estimator.__dict__.update(
            {name: value for name, value in vars(self).items() if name not in own}
        )
        return estimator

    def _features(self, X: Any, *, reset: bool = False) -> Any:
        """A partition may be empty, which scikit-learn would refuse."""
        return X

    def _table(self, rows: Rows, categorical: Any, *, reset: bool) -> Table:
        return Table(rows.X, rows.y, **self._roles(rows, categorical))

    def _train_with(self, own: Any, *arguments: Any) -> Model:
        if isinstance(own, WholeMetric):
            raise TypeError(
                "no worker has all rows to give a function; make eval_metric a reprotree.Metric"
            )
        return super()._train_with(own, *arguments)

    def _train(self, tables: Sequence[Any], chosen: dict[str, Any], **arguments: Any) -> Model:
        arguments |= {name: value for name, value in self._execution().items() if value is not None}
        arguments |= {
            name: vars(self)[name] for name in ("client", "checkpoint", "restarts", "timeout")
        }
        return train(tables[0], chosen, valid=tables[1:], **arguments)

    def _lazily(self, method: Callable[..., Any], X: Any, options: dict[str, Any]) -> Any:
        if not is_dask_collection(X):
            return method(self, X, **options)
        if options.get("base_margin") is not None:
            raise TypeError(
                "to predict with base margins, give them in fit by their columns' names"
            )
        self._fitted_model()
        on_worker = copy(self).set_params(n_jobs=either(self.n_jobs, 1))
        on_worker.set_params(callbacks=None, objective=None, eval_metric=None)  # may not pickle
        return map_rows(functools.partial(method, on_worker, **options), X, self._output_names())

    def predict(self, X: Any, **options: Any) -> Any:
        """Lazily, for a Dask collection."""
        return self._lazily(self._local.predict, X, options)

    def score(self, X: Any, y: Any, *more: Any, **named: Any) -> float:
        """It brings the rows to the client, so keep it for a small set; else use `eval_set`."""
        X, y, more, named = dask.compute(X, y, more, named)  # type: ignore[attr-defined,no-untyped-call]
        return float(self.to_local().score(X, y, *more, **named))


class Regressor(_OnDask, local.Regressor):
    __module__ = "reprotree.dask"
    _local = local.Regressor


class Classifier(_OnDask, local.Classifier):
    __module__ = "reprotree.dask"
    _local = local.Classifier

    def _usual_objective(self, rows: Rows) -> str:
        if rows.group is not None:
            raise ValueError("with groups, set the objective to binary or multiclass")
        return "auto"

    def _adopt(self, model: Model) -> None:
        self.classes_ = typed_classes(model)
        super()._adopt(model)

    def predict_proba(self, X: Any, **options: Any) -> Any:
        return self._lazily(local.Classifier.predict_proba, X, options)

    def decision_function(self, X: Any, **options: Any) -> Any:
        return self._lazily(local.Classifier.decision_function, X, options)


class Ranker(_OnDask, local.Ranker):
    __module__ = "reprotree.dask"
    _local = local.Ranker

    def _in_queries(self, rows: Rows, qid: Any, sizes: Any) -> Rows:
        if qid is None and "qid" in getattr(rows.X, "columns", ()):
            qid = "qid"
        if qid is None or sizes is not None:
            raise TypeError("on Dask, give each row's query as qid; a query may span partitions")
        return rows._replace(group=qid)
