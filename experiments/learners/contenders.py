"""Each timed learner behind one interface."""

import ctypes
import time
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..harness.datasets import Floats, Rows
from ..harness.failures import Failure
from ..harness.product import BUILD
from .tasks import BINS, Task

LATENCY_SECONDS = 0.1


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

    def seconds_for(self, row: Floats) -> float:
        """The mean time to predict a table of one row."""
        start, calls = time.perf_counter(), 0
        while (taken := time.perf_counter() - start) < LATENCY_SECONDS:
            self.predict(row)
            calls += 1
        return taken / calls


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
    """As fit_wrap takes them. Turning sparse rows into columns is part of reprotree's time."""
    shape = list(map(ctypes.c_size_t, x.shape))
    if isinstance(x, np.ndarray):
        return [x.ctypes, None, None, *shape]
    columns = x.tocsc()
    indices = (array.astype(np.uint32) for array in (columns.indices, columns.indptr))
    return [columns.data.ctypes, *(array.ctypes for array in indices), *shape]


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
        self.arrays = table_arguments(rows.x)  # the trainer borrows them
        self.library.call("wrap", *self.arrays)
        weights = None if rows.weights is None else rows.weights.ctypes
        self.library.call("bin", rows.y.ctypes, weights, settings)

    def boost(self) -> None:
        for _ in range(self.task.growth.rounds):
            self.library.call("round")

    def predict(self, x: Any) -> Floats:
        out, arrays = np.empty((x.shape[0], self.task.outputs)), table_arguments(x)
        self.library.call("wrap", *arrays)
        self.library.call("predict", out.ctypes)
        return out


class ReprotreeTrain(Contender):
    """From Python, which bins and boosts in one call."""

    def __init__(self, task: Task, entry: Entry) -> None:
        import reprotree

        self.package, self.task, self.threads = reprotree, task, entry.threads

    def bin(self, rows: Rows) -> None:
        self.rows = rows

    def boost(self) -> None:
        table = self.package.Table(self.rows.x, self.rows.y, weight=self.rows.weights)
        self.model = self.package.train(table, self.task.for_reprotree(), threads=self.threads)

    def predict(self, x: Any) -> Floats:
        return self.model.predict(x, threads=self.threads)


class ReprotreeEstimator(ReprotreeTrain):
    def __init__(self, task: Task, entry: Entry) -> None:
        super().__init__(task, entry)
        kind = self.package.Regressor if task.objective == "regression" else self.package.Classifier
        settings = task.for_reprotree()
        self.estimator = kind(n_estimators=settings.pop("rounds"), n_jobs=self.threads, **settings)

    def boost(self) -> None:
        self.model = self.estimator.fit(self.rows.x, self.rows.y, self.rows.weights).model_


class XGBoost(Contender):
    def __init__(self, task: Task, entry: Entry) -> None:
        import xgboost

        self.library, self.task, self.threads = xgboost, task, entry.threads

    def bin(self, rows: Rows) -> None:
        self.data = self.library.QuantileDMatrix(
            rows.x, rows.y, weight=rows.weights, max_bin=BINS, nthread=self.threads
        )

    def boost(self) -> None:
        settings = self.task.for_xgboost(self.threads)
        self.model = self.library.train(settings, self.data, self.task.growth.rounds)

    def predict(self, x: Any) -> Floats:
        return np.asarray(self.model.inplace_predict(x))


class LightGBM(Contender):
    def __init__(self, task: Task, entry: Entry) -> None:
        import lightgbm

        self.library, self.task, self.threads = lightgbm, task, entry.threads
        self.settings = task.for_lightgbm(entry.threads)

    def bin(self, rows: Rows) -> None:
        data = self.library.Dataset(rows.x, rows.y, weight=rows.weights, params=self.settings)
        self.data = data.construct()

    def boost(self) -> None:
        self.model = self.library.train(self.settings, self.data, self.task.growth.rounds)

    def predict(self, x: Any) -> Floats:
        return np.asarray(self.model.predict(x, num_threads=self.threads))


PEERS = ("XGBoost", "LightGBM")
CONTENDERS: dict[str, type[Contender]] = {
    "reprotree": Reprotree,
    "train": ReprotreeTrain,
    "estimator": ReprotreeEstimator,
    "XGBoost": XGBoost,
    "LightGBM": LightGBM,
}
