"""A trained model."""

import functools
import os
import pathlib
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from ._calls import (
    CData,
    Floats,
    c_text,
    check,
    check_type,
    choose,
    create,
    pointer,
    text,
    texts,
    view,
    written_by,
)
from ._columns import gpu_array, whole_array
from ._context import Execution, open_context
from ._explanation import explanation
from ._gpu import GpuArray, beside, in_kind, on_gpu
from ._interrupt import interruptibly
from ._native import ffi, lib
from ._settings import Value, read_settings
from ._table import BoundTable, Table, find_columns, open_table

Path: TypeAlias = str | os.PathLike[str]

_STEPS_TO_MEASURE = 32  # a row; a metric may have to sort them
_STEPS_TO_PARSE, _STEPS_TO_WRITE = 16, 1024  # a byte, and a leaf


def _type_name(code: int) -> str:
    return str(ffi.typeof("rt_type").elements[code]).removeprefix("RT_").lower()


class Model:
    """From `train`, `Model.load` or an estimator's `model_`. Threads may share one.

    Where a method takes `data`, that is a Table or just its features, in any container or file.
    They are matched by name if both sides have names, and otherwise by position.
    """

    _handle: CData
    _lender: Self  # of a snapshot's trees

    def __init__(self) -> None:
        raise TypeError("get a Model from reprotree.train or Model.load")

    @classmethod
    def _create(cls, constructor: Callable[..., int], *arguments: object) -> Self:
        model = cls.__new__(cls)
        model._handle = create("rt_model", constructor, *arguments)
        return model

    def _snapshot(self) -> Self:
        """The rounds so far, which further training leaves as they are."""
        snapshot = self._create(lib.rt_model_snapshot, self._handle)
        snapshot._lender = self
        return snapshot

    def _trim(self) -> Self:
        """Forgets the levels that no tree needs. Its trainer can then take no more steps."""
        check(lib.rt_model_trim(self._handle))
        return self

    # ---- Files ----

    @classmethod
    def load(cls, path: Path) -> Self:
        """From the file that `save` or the command line wrote."""
        steps = pathlib.Path(path).stat().st_size * _STEPS_TO_PARSE
        return interruptibly(
            lambda: cls._create(lib.rt_model_load, c_text(os.fsencode(path))), steps
        )

    def save(self, path: Path) -> None:
        """Replaces an earlier model atomically. Any other file there is an OSError."""
        check(lib.rt_model_save(self._handle, c_text(os.fsencode(path))))

    def export_xgboost(self, path: Path) -> None:
        """Writes JSON that XGBoost loads. It replaces no file but an earlier export."""
        context = open_context({})
        check(lib.rt_model_export_xgboost(context, self._handle, c_text(os.fsencode(path))))

    def export_c(self, path: Path, name: str = "model") -> None:
        """Writes one C99 file, whose function NAME_predict gives the bits of `predict`."""
        check(lib.rt_model_export_c(self._handle, c_text(os.fsencode(path)), c_text(name)))

    @classmethod
    def from_bytes(cls, saved: bytes) -> Self:
        memory = ffi.from_buffer(saved)
        steps = len(memory) * _STEPS_TO_PARSE
        return interruptibly(lambda: cls._create(lib.rt_model_parse, memory, len(memory)), steps)

    def to_bytes(self) -> bytes:
        """Those of the model's file, which are also what a pickle holds."""
        steps = lib.rt_model_leaves(self._handle) * _STEPS_TO_WRITE
        return interruptibly(lambda: written_by(lib.rt_model_write, self._handle), steps)

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self.from_bytes, (self.to_bytes(),)

    # ---- What it is ----

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of all that decides predictions."""
        digits = ffi.new("char[]", lib.RT_FINGERPRINT_BYTES)
        lib.rt_model_fingerprint(digits, self._handle)
        return text(digits)

    @property
    def settings(self) -> dict[str, Value]:
        return read_settings(lib.rt_model_settings(self._handle))

    @property
    def n_features(self) -> int:
        return int(lib.rt_model_features(self._handle))

    @property
    def feature_names(self) -> list[str] | None:
        return texts(lib.rt_model_feature_name, self._handle) or None

    @property
    def feature_types(self) -> list[str]:
        """Of each feature: "number", "integer", "boolean", "time" or "text"."""
        return [
            _type_name(lib.rt_model_feature_type(self._handle, f)) for f in range(self.n_features)
        ]

    @property
    def label_type(self) -> str:
        return _type_name(lib.rt_model_label_type(self._handle))

    @property
    def categorical_features(self) -> list[int]:
        is_one = lib.rt_model_feature_is_categorical
        return [index for index in range(self.n_features) if is_one(self._handle, index)]

    def levels(self, feature: int | str) -> list[str] | list[int] | list[float]:
        """The categories that the model names, in order. It takes any other for a missing value.

        The feature is given by its name or its index. Numbers are returned as numbers.
        """
        names: Sequence[str | None] = self.feature_names or [None] * self.n_features
        index = find_columns(feature, names)[0] if isinstance(feature, str) else feature
        if index not in self.categorical_features:
            raise ValueError(f"the model has no categorical feature {feature!r}")
        trimmed = self._snapshot()._trim()  # a callback's model still has all that it may learn
        levels = texts(lib.rt_model_level, trimmed._handle, index)
        if not lib.rt_model_levels_are_numbers(trimmed._handle, index):
            return levels
        numbers = [float(level) for level in levels]
        if not all(number.is_integer() for number in numbers):
            return numbers
        return [int(float(level) if "e" in level else level) for level in levels]

    @property
    def classes(self) -> list[str] | None:
        """In the order of the outputs. Of two classes, the one output is for the later."""
        return texts(lib.rt_model_class, self._handle) or None

    @property
    def n_outputs(self) -> int:
        return int(lib.rt_model_outputs(self._handle))

    @property
    def output_names(self) -> list[str]:
        """Each one's class, quantile or label."""
        return texts(
            lib.rt_model_output_name, ffi.new("char[]", lib.RT_SCORE_NAME_BYTES), self._handle
        )

    @property
    def rounds(self) -> int:
        """Trained so far."""
        return int(lib.rt_model_rounds(self._handle))

    @property
    def used_rounds(self) -> int:
        """Those that predictions use: with early stopping up to the best, and else all."""
        return int(lib.rt_model_used_rounds(self._handle))

    @property
    def stopped_by(self) -> str | None:
        """The check that stopped training early, such as "patience"."""
        stop = lib.rt_model_stop(self._handle)
        return text(lib.rt_stop_name(stop)) if stop else None

    @property
    def history(self) -> dict[str, Floats]:
        """Each validation metric after each round, under a name such as "valid-rmse"."""
        curves: dict[str, Floats] = {}
        while curve := lib.rt_model_curve(self._handle, len(curves)):
            curves[text(curve.name)] = view(curve.values, self.rounds, np.float64).copy()
        return curves

    def importances(self, kind: str = "gain") -> Floats:
        """For each feature: "weight", "gain", "cover", "total_gain" or "total_cover"."""
        values = np.empty(self.n_features)
        code = choose("the kind of importance", kind, "rt_importance", "RT_IMPORTANCE_")
        check(lib.rt_model_importances(pointer(values), self._handle, code))
        return values

    def tree(self, index: int, format: str = "text") -> str:
        """A tree as "text" or for "graphviz". They count by round, and then by output."""
        code = choose("format", format, "rt_tree_format", "RT_TREE_")
        return written_by(lib.rt_model_write_tree, self._handle, index, code).decode()

    def using(self, rounds: int) -> Self:
        """A copy that predicts with the first so many rounds."""
        model = copy(self)
        check(lib.rt_model_use_rounds(model._handle, rounds))
        return model

    def __repr__(self) -> str:
        objective = self.settings["objective"]
        return f"<Model: {objective}, {self.used_rounds} rounds, fingerprint {self.fingerprint}>"

    # ---- What it says of rows ----

    def _bind(self, data: Any, context: CData, execution: Execution, **options: bool) -> BoundTable:
        schema = lib.rt_model_schema(self._handle)
        return open_table(data, context, execution, schema=schema, **options)

    def _open(self, data: Any, execution: Execution, features_only: bool = True) -> BoundTable:
        return self._bind(data, open_context(execution), execution, features_only=features_only)

    @functools.cached_property
    def _takes_numbers(self) -> bool:
        """Then the binding of an array has nothing to warn of, and can be left to the library."""
        return not self.categorical_features

    def _by_output(self, rows: int, *each: int) -> tuple[int, ...]:
        """The shape of results, with an axis for the outputs if there are several."""
        return (rows, self.n_outputs, *each) if self.n_outputs > 1 else (rows, *each)

    def _fill(
        self,
        results: NDArray[Any],
        function: Callable[..., int],
        table: BoundTable,
        *more: object,
    ) -> None:
        """By a C function of the results, a context, the model, a table and perhaps more."""
        context, model = table.context, self._handle
        explains = function is lib.rt_predict_contributions
        paths = (lib.rt_model_leaves if explains else lib.rt_model_trees)(model)
        steps = paths * (lib.rt_model_depth(model) + 1) + self.n_features + _STEPS_TO_MEASURE
        interruptibly(
            lambda: check(function(pointer(results), context, self._handle, table.handle, *more)),
            table.n_rows * steps,
            context,
        )

    def predict(
        self, data: Any, *, margin: bool = False, **execution: Unpack[Execution]
    ) -> Floats | Any:
        """A value or probability for each row, and with over one output for each of those.

        If the rows are CuPy's or PyTorch's on a GPU, so are the results.
        """
        kind = lib.RT_PREDICT_MARGIN if margin else lib.RT_PREDICT_RESPONSE
        if not (rows := on_gpu(data)):
            return self._predict_from_host(data, kind, execution)
        array = gpu_array(rows)
        if not array or not lib.rt_can_predict_on_gpu(self._handle, array.struct):
            return in_kind(self._predict_from_host(data, kind, execution), rows)
        with beside(rows, execution) as context:
            values = GpuArray.empty(self._by_output(rows.shape[0]))
            check(lib.rt_predict_on_gpu(values.cells, context, self._handle, array.struct, kind))
            return in_kind(values, rows)

    def _predict_from_host(self, data: Any, kind: int, execution: Execution) -> Floats:
        if array := self._takes_numbers and whole_array(data):
            table = BoundTable(array.struct, array.struct.rows, open_context(execution), array)
        else:
            table = self._open(data, execution)
        values = np.empty(self._by_output(table.n_rows))
        self._fill(values, lib.rt_predict_array if array else lib.rt_predict, table, kind)
        return values

    def shap_values(self, data: Any, **execution: Unpack[Execution]) -> Floats:
        """Along the last axis, each feature's Shapley value and the bias. They add to a margin."""
        table = self._open(data, execution)
        values = np.empty(self._by_output(table.n_rows, self.n_features + 1))
        self._fill(values, lib.rt_predict_contributions, table)
        return values

    def explain(self, data: Any, **execution: Unpack[Execution]) -> Any:
        """The same as a shap.Explanation, with the features' names and values, for shap's plots."""
        names = self.output_names if self.n_outputs > 1 else None
        return self._explanation(self.shap_values(data, **execution), data, names, execution)

    def _explanation(
        self, values: Floats, data: Any, outputs: list[str] | None, execution: Execution
    ) -> Any:
        return explanation(values, self._open(data, execution), self.feature_names, outputs)

    def leaves(self, data: Any, **execution: Unpack[Execution]) -> NDArray[np.uint32]:
        """The node that each row reaches in each tree."""
        table = self._open(data, execution)
        leaves = np.empty((table.n_rows, lib.rt_model_trees(self._handle)), np.uint32)
        self._fill(leaves, lib.rt_predict_leaves, table)
        return leaves

    def evaluate(
        self, table: Table, metrics: str | Sequence[str] = (), **execution: Unpack[Execution]
    ) -> dict[str, float]:
        """The named metrics, or else the model's own."""
        names = metrics.split(",") if isinstance(metrics, str) else list(metrics)
        names = names or texts(lib.rt_model_metric, self._handle)
        check_type("the table", table, Table)
        values, spelled = np.empty(len(names)), [c_text(name) for name in names]
        bound = self._open(table, execution, features_only=False)
        self._fill(values, lib.rt_evaluate, bound, spelled, len(names))
        return dict(zip(names, values.tolist(), strict=True))
