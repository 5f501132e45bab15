"""The estimator for numbers."""

from typing import Any, Unpack

from sklearn.base import RegressorMixin
from sklearn.metrics import d2_pinball_score

from .. import _sums
from .._calls import Floats
from .._gpu import on_host
from .arguments import Predicting, Rows
from .base import Estimator
from .parameters import PARAMETERS


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    __module__ = "reprotree"
    __doc__ = "Boosted trees for numbers, the same for any order of rows or columns." + PARAMETERS
    _objectives = ()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _usual_objective(self, rows: Rows) -> str:
        return "regression"

    def predict(self, X: Any, **options: Unpack[Predicting]) -> Floats:
        """With several labels or quantiles, a column for each."""
        return self._predict(X, options)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R squared; or for several quantiles, the mean of their D squared scores."""
        y, weights = on_host(y), on_host(sample_weight)
        quantiles = str(self._fitted_model().settings["quantile_alpha"]).split(",")
        if len(quantiles) == 1:
            return float(super().score(X, y, weights))
        each = zip(self._predict(X, {}).T, map(float, quantiles), strict=True)
        return float(
            _sums.mean([d2_pinball_score(y, p, sample_weight=weights, alpha=a) for p, a in each])
        )
