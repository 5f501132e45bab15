"""Each timed learner behind one interface."""

import ctypes
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from ..harness.datasets import Floats, Rows
from ..harness.failures import Failure
from ..harness.product import BUILD
from .tasks import BINS, Task


@dataclass(frozen=True)
class Entry:
    """A learner, and how it is run."""

    learner: str = "reprotree"
    threads: int = 2
    isa: str = "auto"
    openmp: bool = False  # in place of its own thread pool
    relax: str = "none"
    column_order: str = "content"
    cores: int = 0  # that it may use; 0 for all
    busy_cores: int = 0  # of those, how many another process keeps busy
    copies: int = 1  # of the fit, that run at once in processes of their own

    @property
    def keeps_promise(self) -> bool:
        return self.learner not in PEERS and (self.relax, self.column_order) == ("none", "content")


class Contender(Protocol):
    """Rows are float32, in an array or a CSR matrix."""

    def __init__(self, task: Task, entry: Entry) -> None: ...
    def bin(self, rows: Rows) -> None: ...
    def boost(self) -> None: ...
    def predict(self, x: Any) -> Floats: ...

    @staticmethod
    def takes(task: Task, rows: Rows) -> bool:
        """Whether it can do this task at all."""
        return True


class Library:
    """native/fit.c. A process has one."""

    def __init__(self, entry: Entry) -> None:
        self.functions = ctypes.CDLL(str(BUILD / "lib/libpeer_fit.so"))
        self.functions.rt_error_message.restype = ctypes.c_char_p
        self.call("open", entry.threads, entry.isa.encode(), entry.openmp)

    def call(self, step: str, *arguments: object) -> None:
        if getattr(self.functions, f"fit_{step}")(*arguments):
            raise Failure(self.functions.rt_error_message().decode())


def table_arguments(x: Any) -> list[object]:
    """As fit_wrap takes them."""
    shape = list(map(ctypes.c_size_t, x.shape))
    if isinstance(x, np.ndarray):
        return [x.ctypes, None, None, *shape]
    return [
        x.data.ctypes,
        x.indices.view(np.uint32).ctypes,
        x.indptr.astype(np.int64).ctypes,
        *shape,
    ]


class Reprotree(Contender):
    def __init__(self, task: Task, entry: Entry) -> None:
        self.library, self.task = Library(entry), task
        self.settings = task.for_reprotree() | {
            "relax": entry.relax,
            "column-order": entry.column_order,
        }

    def bin(self, rows: Rows) -> None:
        words = [str(word).encode() for pair in self.settings.items() for word in pair]
        settings = (ctypes.c_char_p * (len(words) + 1))(*words)
        self.categorical = np.isin(np.arange(rows.x.shape[1]), self.task.categorical)
        self.arrays = table_arguments(rows.x)  # the trainer borrows them
        self.library.call("wrap", *self.arrays, self.categorical.ctypes)
        weights = None if rows.weights is None else rows.weights.ctypes
        self.library.call("bin", rows.y.ctypes, weights, settings)

    def boost(self) -> None:
        for _ in range(self.task.growth.rounds):
            self.library.call("round")

    def predict(self, x: Any) -> Floats:
        out, arrays = np.empty((x.shape[0], self.task.outputs)), table_arguments(x)
        self.library.call("wrap", *arrays, self.categorical.ctypes)
        self.library.call("predict", out.ctypes)
        return out


class ReprotreeTrain(Contender):
    """From Python, which bins and boosts in one call."""

    def __init__(self, task: Task, entry: Entry) -> None:
        import numpy.ma  # noqa: F401 (NumPy loads it late, and no learner's loading is timed)

        import reprotree

        self.package, self.task, self.threads = reprotree, task, entry.threads
        self.execution: Any = {"threads": entry.threads, "isa": entry.isa}

    def bin(self, rows: Rows) -> None:
        self.rows = rows

    def boost(self) -> None:
        rows, coded = self.rows, list(self.task.categorical)
        table = self.package.Table(rows.x, rows.y, weight=rows.weights, categorical=coded)
        self.model = self.package.train(table, self.task.for_reprotree(), **self.execution)

    def predict(self, x: Any) -> Floats:
        return self.model.predict(x, **self.execution)


class ReprotreeEstimator(ReprotreeTrain):
    def __init__(self, task: Task, entry: Entry) -> None:
        super().__init__(task, entry)
        kind = self.package.Regressor if task.objective == "regression" else self.package.Classifier
        settings = task.for_reprotree()
        self.estimator = kind(n_estimators=settings.pop("rounds"), n_jobs=self.threads, **settings)

    def boost(self) -> None:
        self.model = self.estimator.fit(self.rows.x, self.rows.y, self.rows.weights).model_


class XGBoost(Contender):
    package, matrix = "xgboost", "QuantileDMatrix"

    def __init__(self, task: Task, entry: Entry) -> None:
        self.library, self.task, self.threads = import_module(self.package), task, entry.threads

    def options(self) -> dict[str, object]:
        return {"max_bin": BINS, "nthread": self.threads}

    def wrap(self, x: Any, **sides: object) -> Any:
        types = self.task.feature_types(x.shape[1])
        return getattr(self.library, self.matrix)(
            x, feature_types=types, enable_categorical=True, **sides, **self.options()
        )

    def bin(self, rows: Rows) -> None:
        self.data = self.wrap(rows.x, label=rows.y, weight=rows.weights)

    def boost(self) -> None:
        settings = self.task.for_xgboost(self.threads)
        self.model = self.library.train(settings, self.data, self.task.growth.rounds)

    def predict(self, x: Any) -> Floats:
        return np.asarray(self.model.inplace_predict(x))


class Hessboost(XGBoost):
    """It bins as it starts to boost."""

    package, matrix = "hessboost", "DMatrix"

    def options(self) -> dict[str, object]:
        return {}

    def predict(self, x: Any) -> Floats:
        return np.asarray(self.model.predict(self.wrap(x) if self.task.categorical else x))


class LightGBM(Contender):
    def __init__(self, task: Task, entry: Entry) -> None:
        import lightgbm

        self.library, self.task, self.threads = lightgbm, task, entry.threads
        self.settings = task.for_lightgbm(entry.threads)
        self.settings["use_quantized_grad"] = entry.learner == "quantized LightGBM"

    def bin(self, rows: Rows) -> None:
        self.data = self.library.Dataset(
            rows.x,
            rows.y,
            weight=rows.weights,
            categorical_feature=list(self.task.categorical),
            params=self.settings,
        ).construct()

    def boost(self) -> None:
        self.model = self.library.train(self.settings, self.data, self.task.growth.rounds)

    def predict(self, x: Any) -> Floats:
        return np.asarray(self.model.predict(x, num_threads=self.threads))


class OneDAL(Contender):
    """It bins as it starts to boost."""

    @staticmethod
    def takes(task: Task, rows: Rows) -> bool:
        plain = isinstance(rows.x, np.ndarray) and rows.weights is None and not task.categorical
        return plain and not task.growth.leaves and not np.isnan(rows.x).any()

    def __init__(self, task: Task, entry: Entry) -> None:
        self.library, self.task = import_module("daal4py"), task
        self.library.daalinit(entry.threads)

    def bin(self, rows: Rows) -> None:
        self.rows = rows

    def boost(self) -> None:
        kind = "regression" if self.task.objective == "regression" else "classification"
        learner = getattr(self.library, f"gbt_{kind}_training")(**self.task.for_onedal())
        self.model = learner.compute(self.rows.x, self.rows.y.reshape(-1, 1)).model

    def predict(self, x: Any) -> Floats:
        if self.task.objective == "regression":
            predictor = self.library.gbt_regression_prediction(fptype="float")
            return np.asarray(predictor.compute(x, self.model).prediction)
        predictor = self.library.gbt_classification_prediction(
            max(self.task.outputs, 2), "float", resultsToEvaluate="computeClassProbabilities"
        )
        return np.asarray(predictor.compute(x, self.model).probabilities[:, -self.task.outputs :])


def catboost_pool(task: Task, x: Any, **options: object) -> Any:
    """It takes categories as integers, and so beside floats only in a data frame."""
    coded = list(task.categorical)
    if coded:
        x = import_module("pandas").DataFrame(x)
        x[coded] = x[coded].fillna(-1).astype(np.int32)
    return import_module("catboost").Pool(x, cat_features=coded, **options)


class CatBoost(Contender):
    """It bins as it starts to boost. By depth, its trees are symmetric, which is its default."""

    def __init__(self, task: Task, entry: Entry) -> None:
        self.library, self.task, self.threads = import_module("catboost"), task, entry.threads

    def wrap(self, x: Any, **sides: object) -> Any:
        return catboost_pool(self.task, x, thread_count=self.threads, **sides)

    def bin(self, rows: Rows) -> None:
        self.data = self.wrap(rows.x, label=rows.y, weight=rows.weights)

    def boost(self) -> None:
        settings = self.task.for_catboost(self.threads) | {"iterations": self.task.growth.rounds}
        self.model = self.library.CatBoost(settings).fit(self.data)

    def predict(self, x: Any) -> Floats:
        kind = "RawFormulaVal" if self.task.objective == "regression" else "Probability"
        found = self.model.predict(self.wrap(x), kind, thread_count=self.threads)
        return np.asarray(found[:, 1] if self.task.objective == "binary" else found)


PEERS: dict[str, type[Contender]] = {
    "LightGBM": LightGBM,
    "quantized LightGBM": LightGBM,
    "hessboost": Hessboost,
    "oneDAL": OneDAL,
    "XGBoost": XGBoost,
    "CatBoost": CatBoost,
}
CONTENDERS: dict[str, type[Contender]] = {
    "reprotree": Reprotree,
    "train": ReprotreeTrain,
    "estimator": ReprotreeEstimator,
    **PEERS,
}
