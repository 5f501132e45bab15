"""What the estimators share: fitting, and all that is asked of the fitted model."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from .. import _sums
from .._arrow import list_paths
from .._callbacks import Metric
from .._calls import Floats, check_keywords, check_type
from .._columns import as_array, gpu_array, is_frame, is_pandas, is_sparse
from .._gpu import on_gpu
from .._model import Model, Path
from .._results import Results, results_of
from .._settings import own_name, setting_in
from .._table import Table
from .._train import passing_over, train
from ..callback import Callback, EarlyStopping, EvaluationMonitor, _sort_out
from .arguments import Fitting, Predicting, Rows, as_list, either, validation_rows, wants_margins
from .functions import OtherDirection, WholeMetric, as_objective
from .parameters import Parameters


class Estimator(Parameters):
    _objectives: ClassVar[tuple[str, ...]]  # that it takes; none for those that no other does
    _has_classes: ClassVar[bool] = False
    _names: tuple[Sequence[str], str | None] = (), None  # of the sets, and of one's own metric
    _is_training: Sequence[bool] = ()  # of each set
    model_: Model
    categorical_features: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    # ---- Rows ----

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

    def _rows(self, X: Any, base_margin: Any = None) -> Any:
        """For the fitted model."""
        features, reading = self._features(X), self._reading()
        is_bare = not reading and base_margin is None
        return features if is_bare else Table(features, base_margin=base_margin, **reading)

    def _label(self, y: Any) -> Any:
        if y is None:
            raise ValueError("this estimator requires y to be passed, but the target y is None")
        is_typed = is_pandas(y, "Series") or (is_frame(y) and not is_pandas(y, "DataFrame"))
        cells = y if is_typed else as_array(y)
        if is_typed or cells.ndim == 1:
            return cells
        takes_several = self.__sklearn_tags__().target_tags.multi_output
        if takes_several and cells.ndim == 2 and cells.shape[1] > 1:
            return y if is_pandas(y, "DataFrame") else cells
        return column_or_1d(cells, warn=True)

    def _table(self, rows: Rows, categorical: Any, *, reset: bool) -> Any:
        if list_paths(rows.X):
            raise TypeError("an estimator fits arrays and frames; for a path, use train and Table")
        features, label = self._features(rows.X, reset=reset), self._label(rows.y)
        if reset:
            self._learn_label(label)
        return Table(features, label, **self._roles(rows, categorical))

    def _roles(self, rows: Rows, categorical: Any) -> dict[str, Any]:
        """A Table's keywords."""
        sides = {"weight": rows.weight, "base_margin": rows.base_margin, "group": rows.group}
        return {
            **sides,
            "categorical": categorical,
            "classes": self._has_classes,
            **self._reading(),
        }

    def _learn_label(self, y: Any) -> None:
        """A classifier finds its classes here."""

    # ---- Fitting ----

    def _check_objective(self, objective: object) -> None:
        is_ours = objective in (self._objectives or [objective])
        if not is_ours or (not self._objectives and objective in ("binary", "multiclass")):
            raise ValueError(f"{objective} is no objective for a {type(self).__name__}")

    def _usual_objective(self, rows: Rows) -> str:
        raise NotImplementedError

    def _train(self, tables: Sequence[Any], chosen: dict[str, Any], **arguments: Any) -> Model:
        return train(tables[0], chosen, valid=tables[1:], **arguments, **self._execution())

    def _own_metric(
        self, chosen: dict[str, Any], more: Fitting, of_margins: bool, callbacks: list[Any]
    ) -> Metric | WholeMetric | None:
        """Leaves all the metrics that have names in one setting, and returns any other."""
        given = [chosen.pop(name) for name in list(chosen) if own_name(name) == "metric"]
        metrics = [m for each in [more.get("eval_metric"), *given] for m in as_list(each)]
        chosen["metric"] = [m for m in metrics if isinstance(m, str)] or None
        own = [m for m in metrics if not isinstance(m, str)]
        if len(own) > 1 or not all(callable(m) or isinstance(m, Metric) for m in own):
            raise TypeError("eval_metric takes names, and at most one function or Metric")
        if not own or isinstance(own[0], Metric):
            return own[0] if own else None
        name = getattr(own[0], "__name__", "custom")
        higher = bool(re.search("^(auc|map(?!e)|ndcg|precision)|_score$", name))
        for index, each in enumerate(callbacks):
            if isinstance(each, EarlyStopping):
                higher = either(each.maximize, higher)
                callbacks[index] = (
                    replace(each, metric_name=None) if each.metric_name == name else each
                )
        return WholeMetric(own[0], of_margins, higher, name)

    def _continued(self, more: Fitting) -> Model | None:
        earlier = either(more.get("xgb_model"), more.get("init_model"))
        earlier = getattr(earlier, "model_", earlier)
        model = Model.load(earlier) if isinstance(earlier, str | os.PathLike) else earlier
        if model is None:
            return None
        check_type("the model to continue", model, Model)
        if model.stopped_by:
            raise ValueError("the model to continue has stopped early, and takes no more rounds")
        assert isinstance(model, Model)
        return model

    def _tables(self, sets: list[Rows], listed: Any) -> list[Any]:
        categorical = (
            () if listed is None or (isinstance(listed, str) and listed == "auto") else listed
        )
        return [self._table(rows, categorical, reset=rows is sets[0]) for rows in sets]

    def _fit(self, sets: list[Rows], callbacks: Any, verbose: int | None, more: Fitting) -> Self:
        check_keywords(more, Fitting, "argument of fit")
        resume = self._continued(more)
        self.__dict__.pop("model_", None)
        sets[0] = sets[0]._replace(base_margin=either(sets[0].base_margin, more.get("init_score")))
        is_training = [rows.X is sets[0].X and rows.y is sets[0].y for rows in sets[1:]]

        chosen = self._settings(with_defaults=resume is not None)
        chosen |= {n: more.get(n) for n in ("eval_at", "early_stopping_rounds") if more.get(n)}
        listed = either(more.get("categorical_feature"), chosen.pop("categorical_feature", None))
        objective = as_objective(chosen.pop("objective")) if callable(self.objective) else None
        is_peers = objective is not None and objective is not self.objective
        if (
            is_peers
            and not self._has_classes
            and sets[0].base_margin is None
            and self.base_score in ("auto", None)
        ):
            chosen["base_score"] = 0  # its margins may be anything of the label, such as its log
        monitor = [EvaluationMonitor(verbose)] if verbose else []
        callbacks = [*(self.callbacks or ()), *(callbacks or ()), *monitor]
        own = self._own_metric(chosen, more, objective is not None, callbacks)
        with_callbacks, callbacks = _sort_out(chosen, callbacks)
        chosen = dict(passing_over(is_training, with_callbacks))
        if (named := setting_in(chosen, "objective")) != "auto":
            self._check_objective(named)
        if resume is not None:  # the peers count only the new rounds
            rounds = resume.rounds + int(setting_in(chosen, "rounds") or 0)
            chosen = {n: v for n, v in chosen.items() if own_name(n) != "rounds"} | {
                "rounds": rounds
            }

        tables = self._tables(sets, either(listed, self.categorical_features))
        if named == "auto":
            chosen["objective"] = self._usual_objective(sets[0])
        arguments = {"objective": objective, "resume": resume, "callbacks": callbacks}
        try:
            model = self._train_with(
                own, tables, chosen, arguments | {"progress": (self.verbose or 0) > 0}
            )
        except ValueError as error:  # a Table's argument has another name here
            error.args = (str(error).replace("`categorical`", "`categorical_features`"),)
            raise
        self._adopt(model)
        self._names = more.get("eval_names") or (), own.name if own else None
        self._is_training = is_training
        return self

    def _train_with(
        self,
        own: Metric | WholeMetric | None,
        tables: Sequence[Any],
        chosen: dict[str, Any],
        arguments: dict[str, Any],
    ) -> Model:
        if not isinstance(own, WholeMetric):
            return self._train(tables, chosen, metric=own, **arguments)
        with contextlib.suppress(OtherDirection):
            return self._train(tables, chosen, metric=own.metric(), **arguments)
        return self._train(tables, chosen, metric=own.metric(), **arguments)

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        base_margin: Any = None,
        groups: Any = None,
        eval_set: Iterable[tuple[Any, ...]] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        base_margin_eval_set: Sequence[Any] | None = None,
        callbacks: Sequence[Callback | EarlyStopping] | None = None,
        verbose: int | None = None,
        **more: Unpack[Fitting],
    ) -> Self:
        """`eval_set` lists (X, y) or (X, y, sample_weight). The callbacks are those of `train`.

        `validation_fraction` keeps each of `groups` whole. `verbose` prints the scores after every
        so many rounds. LightGBM's names for these arguments will do too.
        """
        valid = validation_rows(eval_set, sample_weight_eval_set, base_margin_eval_set, more)
        return self._fit(
            [Rows(X, y, sample_weight, base_margin, groups), *valid], callbacks, verbose, more
        )

    def _adopt(self, model: Model) -> None:
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = model.n_features
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, object)
        self.model_ = model

    # ---- Files ----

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
        estimator = cls()
        estimator._check_objective(model.settings["objective"])
        estimator._take_model(model)
        return estimator

    def _take_model(self, model: Model) -> None:
        self._take_settings(model.settings)
        self._names, self._is_training = ((), None), ()
        self.categorical_features = model.categorical_features or None
        self._adopt(model)

    save_model = save

    def load_model(self, path: Path) -> None:
        """As `load`, but into this estimator."""
        model = Model.load(path)
        self._check_objective(model.settings["objective"])
        self._take_model(model)

    # ---- The fitted model ----

    def _predict(self, X: Any, options: Predicting) -> Floats:
        """On the host, where scikit-learn's scorers want them."""
        check_keywords(options, Predicting, "argument of a prediction")
        first, end = options.get("iteration_range") or (0, options.get("num_iteration") or 0)
        if first:
            raise ValueError("iteration_range must start at 0")
        model = self._fitted_model()
        if end > 0 and end != model.used_rounds:
            model = model.using(min(end, model.rounds))
        rows = self._rows(X, options.get("base_margin"))
        return model.predict(rows, margin=wants_margins(options), **self._execution())

    def shap_values(self, X: Any, base_margin: Any = None) -> Floats:
        """Along the last axis, each feature's Shapley value and the bias. They add to a margin."""
        return self._fitted_model().shap_values(self._rows(X, base_margin), **self._execution())

    def explain(self, X: Any, base_margin: Any = None) -> Any:
        """The same as a shap.Explanation, with the features' names and values, for shap's plots."""
        values = self.shap_values(X, base_margin)
        names = self._output_names() if values.ndim == 3 else None
        return self.model_._explanation(
            values, self._rows(X, base_margin), names, self._execution()
        )

    def _output_names(self) -> list[str]:
        return self.model_.output_names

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
    def evals_result_(self) -> Results:
        """`history_` as the peers have it: by set, such as "validation_0", and then by metric."""
        results = results_of(self._fitted_model(), *self._names)
        results.training = next(itertools.compress(results, self._is_training), None)
        return results

    def evals_result(self) -> Results:
        return self.evals_result_

    @property
    def best_score_(self) -> Results:
        """Likewise, each metric at `best_iteration_`."""
        best = self.best_iteration_
        return Results(
            {
                name: Results({m: curve[best] for m, curve in curves.items()})
                for name, curves in self.evals_result_.items()
            }
        )

    best_iteration = best_iteration_

    @property
    def best_score(self) -> float:
        """The one that decides when to stop, or else the last."""
        self._fitted_model()
        if not self.model_.history:
            raise AttributeError("there is no best_score without a validation set")
        kept, by_set = self.model_.settings, list(results_of(self.model_).values())
        curves = by_set[int(kept["stop_set"] or 0) - 1]
        deciding = str(kept["stop_metric"]).split(",")[-1]
        return float(curves.get(deciding, [*curves.values()][-1])[self.best_iteration_])

    @property
    def feature_importances_(self) -> Floats:
        """As shares of their sum."""
        kind = "weight" if self.importance_type == "split" else self.importance_type or "gain"
        importances = self._fitted_model().importances(kind)
        return importances / (float(_sums.sum(importances)) or 1)
