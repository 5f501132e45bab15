"""A model's curves, by set and then by metric, as XGBoost and LightGBM give them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ._calls import text
from ._model import Model
from ._native import lib
from ._settings import setting_in


class Results(dict[str, Any]):
    """It finds a set or a metric by either peer's name for it."""

    training: str | None = None  # the set that has the training rows

    def __missing__(self, name: str) -> Any:
        own = self.training if name == "training" else name.replace("valid_", "validation_")
        with suppress(ValueError):
            own = str(setting_in({"metric": name}, "metric"))
        if own is None or own not in self:
            raise KeyError(f"there is no {name!r} among {list(self)}")
        return self[own]


def results_of(
    model: Model,
    names: Sequence[str] = (),
    own_metric: str | None = None,
    prefix: str = "validation",
) -> Results:
    """`names` are those of the first sets, and `own_metric` that of a function."""
    results = Results()
    for index, values in enumerate(model.history.values()):
        curve = lib.rt_model_curve(model._handle, index)
        name = names[curve.set - 1] if curve.set <= len(names) else f"{prefix}_{curve.set - 1}"
        metric = text(curve.metric)
        metric = own_metric if own_metric and metric.startswith("custom-") else metric
        results.setdefault(name, Results())[metric] = values.tolist()
    return results
