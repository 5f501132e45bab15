"""The estimator for classes."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from .._calls import Floats, c_text
from .._columns import as_array, factorize, is_pandas, spell
from .._gpu import on_host
from .._model import Model
from .._native import lib
from .arguments import Predicting, Rows, wants_margins
from .base import Estimator
from .parameters import PARAMETERS


def _places(model: Model, classes: Iterable[object]) -> list[int]:
    """The model orders numbers in text by value, and has no class (-1) whose rows all weigh 0."""
    return [lib.rt_model_find_class(model._handle, c_text(spell(name))) for name in classes]


def typed_classes(model: Model) -> NDArray[Any]:
    """As the label had them, and in scikit-learn's order."""
    names, label_type = model.classes or [], model.label_type
    if label_type == "boolean":
        return np.array([False, True])
    if label_type == "integer":
        return np.unique(as_array([int(Decimal(name)) for name in names]))
    if label_type == "time" and all(name[4:5] == "-" for name in names):
        return np.unique(np.array(names, "datetime64"))
    return np.unique(np.array(names, float if label_type == "number" else object))


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    __module__ = "reprotree"
    __doc__ = "Boosted trees for classes, the same for any order of rows or columns." + PARAMETERS
    _objectives = "binary", "multiclass"
    _has_classes = True

    def _learn_label(self, y: Any) -> None:
        values = np.asarray(y.unique() if is_pandas(y, "Series") else np.ma.getdata(y))
        values = values.reshape(-1)
        has_gaps = (
            np.any(factorize(values)[0] < 0) if values.dtype == object else np.any(values != values)
        )
        if has_gaps or (values.dtype.kind == "f" and np.isinf(values).any()):
            raise ValueError("a label is missing or infinite; correct it, or remove the row")
        self.classes_ = np.unique(values)
        check_classification_targets(self.classes_.repeat(3))  # so that they seem to be classes

    def _usual_objective(self, rows: Rows) -> str:
        """The library counts the classes that have weight, but would take groups for queries."""
        return "auto" if rows.group is None else self._objectives[len(self.classes_) > 2]

    def _take_model(self, model: Model) -> None:
        self.classes_ = typed_classes(model)
        super()._take_model(model)

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def _output_names(self) -> list[str]:
        return list(map(str, self.classes_))

    def _adopt(self, model: Model) -> None:
        first: dict[int, object] = {}
        for name, place in zip(self.classes_.tolist(), _places(model, self.classes_), strict=True):
            if place >= 0 and first.setdefault(place, name) != name:
                raise ValueError(
                    f"the classes {first[place]!r} and {name!r} are read as one; "
                    "merge them, or rename them"
                )
        super()._adopt(model)

    def _by_class(self, columns: NDArray[Any], absent: float) -> Floats:
        """From the model's order to that of classes_."""
        places = _places(self.model_, self.classes_)
        widths = [(0, int(axis == 1)) for axis in range(columns.ndim)]
        return np.pad(columns, widths, constant_values=absent).take(places, 1)

    def _signed(self, margins: Floats, absent: float) -> Floats:
        """For the later of two classes_, and otherwise for each."""
        both = np.stack([-margins, margins], 1) if self.model_.n_outputs == 1 else margins
        by_class = self._by_class(both, absent)
        if len(self.classes_) != 2:
            return by_class
        return by_class[:, 1] if self.model_.n_outputs == 1 else by_class[:, 1] - by_class[:, 0]

    def _margins(self, X: Any, options: Predicting) -> Floats:
        return self._signed(self._predict(X, options | {"output_margin": True}), -np.inf)

    def predict_proba(self, X: Any, **options: Unpack[Predicting]) -> Floats:
        """A column for each of classes_."""
        if wants_margins(options):
            return self._predict(X, options)
        p = self._predict(X, options)
        return self._by_class(np.stack([1 - p, p], 1) if p.ndim == 1 else p, 0)

    def decision_function(self, X: Any, **options: Unpack[Predicting]) -> Floats:
        """The margin of the later of two classes_, and otherwise of each."""
        return self._margins(X, options)

    def shap_values(self, X: Any, base_margin: Any = None) -> Floats:
        """Along the last axis, each feature's Shapley value and the bias of decision_function."""
        return self._signed(super().shap_values(X, base_margin), 0)

    def predict(self, X: Any, **options: Unpack[Predicting]) -> NDArray[Any]:
        """Or with `output_margin` the model's own margins, as `base_margin` takes them."""
        if wants_margins(options):
            return self._predict(X, options)
        margins = self._margins(X, options)
        chosen = (margins > 0).astype(np.intp) if margins.ndim == 1 else margins.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class it predicts."""
        return float(super().score(X, on_host(y), on_host(sample_weight)))
