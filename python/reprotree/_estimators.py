"""Estimators that follow scikit-learn."""

import inspect
import os
import textwrap
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _sums
from ._arrow import list_paths
from ._calls import Floats, c_text, check_type
from ._columns import as_array, factorize, gpu_array, is_frame, is_pandas, is_sparse, spell
from ._context import Execution
from ._gpu import on_gpu, on_host
from ._model import Model, Path
from ._native import lib
from ._settings import advice, c_settings, defaults_under, find_setting, read_settings, settings
from ._table import Table
from ._train import Callback, train

_USUAL_NAMES = {"rounds": "n_estimators", "seed": "random_state", "metric": "eval_metric"}

# These need what only `train` or several ranks can give.
_LEFT_OUT = {"gradients", "lambdarank_num_pair_per_sample", "tree_learner", "top_k", "stop_vote"}

_SETTINGS = {_USUAL_NAMES.get(s.name, s.name): s for s in settings() if s.name not in _LEFT_OUT}

_READING = {
    "missing": (None, "The numbers or words that stand for a missing value, besides NaN and null"),
    "decimal": (None, 'The decimal mark in text, "." or ",", where the cells leave it open'),
    "date_order": (None, 'Of dates in text, "dmy", "mdy" or "ymd", where the cells leave it open'),
    "as_is": (False, "Whether to read a likely mistake as it is written, and only warn"),
}

_OTHERS = _READING | {
    "categorical_features": (None, "Features of numbers to take as categories, by name or index"),
    "importance_type": ("gain", "What feature_importances_ are in proportion to"),
    "n_jobs": (None, "Threads; by default, one for each core. It changes no result"),
    "device": ("cpu", "Or cuda, in a build that has it. It changes no result"),
    "verbose": (False, "Whether to show progress"),
}

# These default to None, which leaves them to `numerics`.
_IN_NUMERICS_1 = {
    name: value
    for name, value in defaults_under(1).items()
    if name in _SETTINGS and name != "numerics" and value != _SETTINGS[name].default
}

_DEFAULTS = (
    {name: setting.default for name, setting in _SETTINGS.items()}
    | dict.fromkeys(_IN_NUMERICS_1)
    | {name: default for name, (default, _) in _OTHERS.items()}
)

_CLASSIFYING = ("binary", "multiclass")


def _describe_parameters() -> str:
    meanings = {name: f"{s.help}. It takes {s.accepts}" for name, s in _SETTINGS.items()}
    for name, old in _IN_NUMERICS_1.items():
        meanings[name] += f". None is {_SETTINGS[name].default}, or {old} with numerics=1"
    meanings |= {name: meaning for name, (_, meaning) in _OTHERS.items()}
    return "\n\nParameters\n----------\n" + "".join(
        f"{name} : default={_DEFAULTS[name]!r}\n{textwrap.indent(textwrap.fill(text), '    ')}.\n"
        for name, text in meanings.items()
    )


_PARAMETERS = _describe_parameters()


def _unknown_parameter(name: str) -> TypeError:
    if not (setting := find_setting(name)):
        return TypeError(f"there is no parameter {name!r}{advice(name, _DEFAULTS)}")
    if setting.name in _LEFT_OUT:
        return TypeError(f"{name} is a setting of reprotree.train alone")
    if name == "alpha":
        return TypeError(
            "alpha has several meanings; set quantile_alpha or huber_slope for the objective's, or "
            "reg_alpha for the L1 penalty"
        )
    return TypeError(f"{name} is called {_USUAL_NAMES.get(setting.name, setting.name)} here")


def _is_default(name: str, value: object) -> bool:
    return isinstance(value, int | float | str) and value == _DEFAULTS[name]


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Its parameters come from the C library's table of settings."""

    model_: Model
    categorical_features: Any

    def __init__(self, **parameters: Any) -> None:
        for name in parameters:
            if name not in _DEFAULTS:
                raise _unknown_parameter(name)
        self.__dict__.update(_DEFAULTS | parameters)

    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY),
            *(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                for name, default in _DEFAULTS.items()
            ),
        ]
    )

    @classmethod
    def _get_param_names(cls) -> list[str]:
        """A subclass that passes on its keywords has the parameters of its base too."""
        names: set[str] = set()
        for kind in cls.__mro__:
            if "__init__" not in vars(kind) or kind is object:
                continue
            _, *parameters = inspect.signature(vars(kind)["__init__"]).parameters.values()
            names |= {p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
            if not any(p.kind == p.VAR_KEYWORD for p in parameters):
                break
        return sorted(names)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that is newer than the pickle has its default."""
        super().__setstate__(_DEFAULTS | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _settings(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in _SETTINGS}
        if isinstance(self.random_state, np.random.RandomState):
            given["random_state"] = self.random_state.randint(2**32, dtype=np.int64)
        return {name: value for name, value in given.items() if not _is_default(name, value)}

    def _execution(self) -> Execution:
        return {"threads": self.n_jobs, "device": self.device}

    def _features(self, X: Any, *, reset: bool = False) -> Any:
        """scikit-learn holds pandas to the order of `fit`. Other frames are matched by name."""
        if not is_pandas(X, "DataFrame") and (is_frame(X) or isinstance(X, str | os.PathLike)):
            return X
        if (rows := on_gpu(X)) and gpu_array(rows):
            validate_data(self, rows, reset=reset, skip_check_array=True)
            return rows
        features = X if is_pandas(X, "DataFrame") or is_sparse(X) else as_array(X)
        if not is_pandas(X, "DataFrame"):
            check_array(features, True, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, rows or X, reset=reset, skip_check_array=True)
        return features

    def _reading(self) -> Any:
        given = {name: getattr(self, name) for name in _READING}
        return {name: value for name, value in given.items() if value is not _DEFAULTS[name]}

    def _rows(self, X: Any) -> Any:
        """For the fitted model."""
        features, reading = self._features(X), self._reading()
        return Table(features, **reading) if reading else features

    def _table(self, X: Any, y: Any, weight: Any = None, *, reset: bool = False) -> Table:
        features = self._features(X, reset=reset)
        if y is None:
            raise ValueError("this estimator requires y to be passed, but the target y is None")
        is_typed = is_pandas(y, "Series") or (is_frame(y) and not is_pandas(y, "DataFrame"))
        cells = y if is_typed else as_array(y)
        label = cells if is_typed or cells.ndim == 1 else column_or_1d(cells, warn=True)
        categorical = () if self.categorical_features is None else self.categorical_features
        if reset:
            self._learn_label(label)
        return Table(
            features,
            label,
            weight=weight,
            categorical=categorical,
            classes=isinstance(self, ClassifierMixin),
            **self._reading(),
        )

    def _adopt(self, model: Model) -> None:
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = model.n_features
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, object)
        self.model_ = model

    def _learn_label(self, y: Any) -> None:
        """A classifier finds its classes here."""

    def _check_objective(self, objective: object) -> None:
        if objective != "auto" and (objective in _CLASSIFYING) != isinstance(self, ClassifierMixin):
            raise ValueError(f"{objective} is no objective for a {type(self).__name__}")

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        eval_set: Iterable[tuple[Any, ...]] | None = None,
        callbacks: Sequence[Callback] | None = None,
    ) -> Self:
        """`eval_set` lists (X, y) or (X, y, sample_weight). The callbacks are those of `train`."""
        if list_paths(X):
            raise TypeError("an estimator fits arrays and frames; for a path, use train and Table")
        eval_set = list(eval_set or ())
        if any(not isinstance(s, tuple | list) or len(s) not in (2, 3) for s in eval_set):
            raise TypeError("eval_set must be a list of (X, y) or (X, y, sample_weight)")
        self.__dict__.pop("model_", None)
        chosen = self._settings()
        objective = read_settings(c_settings(chosen))["objective"]
        self._check_objective(objective)
        if objective == "auto" and isinstance(self, RegressorMixin):
            chosen["objective"] = "regression"
        table = self._table(X, y, sample_weight, reset=True)
        valid = [self._table(*given) for given in eval_set]
        try:
            model = train(
                table,
                chosen,
                valid=valid,
                callbacks=callbacks,
                progress=self.verbose > 0,
                **self._execution(),
            )
        except ValueError as error:  # a Table's argument has another name here
            error.args = (str(error).replace("`categorical`", "`categorical_features`"),)
            raise
        self._adopt(model)
        return self

    def save(self, path: Path) -> None:
        """Writes the model file that the command line reads."""
        self._fitted_model().save(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        """A fitted estimator from a model file."""
        return cls.from_model(Model.load(path))

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """A fitted estimator with the model's settings, as for one from reprotree.dask."""
        check_type("the model", model, Model)
        estimator, kept = cls(), model.settings
        estimator._check_objective(kept["objective"])
        estimator.__dict__.update({name: kept[s.name] for name, s in _SETTINGS.items()})
        usual = defaults_under(kept["numerics"])
        estimator.__dict__.update({n: None for n in _IN_NUMERICS_1 if kept[n] == usual[n]})
        estimator.categorical_features = model.categorical_features or None
        if model.classes:
            estimator.classes_ = _typed_classes(model.classes, model.label_type)
        estimator._adopt(model)
        return estimator

    def _predict(self, X: Any, *, margin: bool = False) -> Floats:
        """On the host, where scikit-learn's scorers want them."""
        model = self._fitted_model()
        return model.predict(self._rows(X), margin=margin, **self._execution())

    def shap_values(self, X: Any) -> Floats:
        """Along the last axis, each feature's Shapley value and the bias. They add to a margin."""
        return self._fitted_model().shap_values(self._rows(X), **self._execution())

    def apply(self, X: Any) -> NDArray[np.uint32]:
        """The node that each row reaches in each tree."""
        return self._fitted_model().leaves(self._rows(X), **self._execution())

    def _fitted_model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    @property
    def fingerprint_(self) -> str:
        """The SHA-256 of all that decides predictions."""
        return self._fitted_model().fingerprint

    @property
    def history_(self) -> dict[str, Floats]:
        """Each metric on each `eval_set` after each round, under a name such as "valid-rmse"."""
        return self._fitted_model().history

    @property
    def best_iteration_(self) -> int:
        """The last round that predictions use, counted from 0."""
        return self._fitted_model().used_rounds - 1

    @property
    def feature_importances_(self) -> Floats:
        """As shares of their sum."""
        importances = self._fitted_model().importances(self.importance_type)
        return importances / (float(_sums.sum(importances)) or 1)


def _places(model: Model, classes: Iterable[object]) -> list[int]:
    """The model orders numbers in text by value, and has no class (-1) whose rows all weigh 0."""
    return [lib.rt_model_find_class(model._handle, c_text(spell(name))) for name in classes]


def _typed_classes(names: list[str], label_type: str) -> NDArray[Any]:
    """As the label had them, and in scikit-learn's order."""
    if label_type == "boolean":
        return np.array([False, True])
    if label_type == "integer":
        return np.unique(as_array([int(Decimal(name)) for name in names]))
    if label_type == "time" and all(name[4:5] == "-" for name in names):
        return np.unique(np.array(names, "datetime64"))
    return np.unique(np.array(names, float if label_type == "number" else object))


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    __module__ = "reprotree"
    __doc__ = "Boosted trees for numbers, the same for any order of rows or columns." + _PARAMETERS

    def predict(self, X: Any) -> Floats:
        return self._predict(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The coefficient of determination, R squared."""
        return float(super().score(X, on_host(y), on_host(sample_weight)))


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    __module__ = "reprotree"
    __doc__ = "Boosted trees for classes, the same for any order of rows or columns." + _PARAMETERS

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

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of classes_."""
        p = self._predict(X)
        return self._by_class(np.stack([1 - p, p], 1) if p.ndim == 1 else p, 0)

    def decision_function(self, X: Any) -> Floats:
        """The margin of the later of two classes_, and otherwise of each."""
        return self._signed(self._predict(X, margin=True), -np.inf)

    def shap_values(self, X: Any) -> Floats:
        """Along the last axis, each feature's Shapley value and the bias of decision_function."""
        return self._signed(super().shap_values(X), 0)

    def predict(self, X: Any) -> NDArray[Any]:
        margins = self.decision_function(X)
        chosen = (margins > 0).astype(np.intp) if margins.ndim == 1 else margins.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class it predicts."""
        return float(super().score(X, on_host(y), on_host(sample_weight)))
