"""Each learner behind one interface, with the same settings as far as it has them."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

BUILD = Path(__file__).resolve().parents[2] / "build"


@dataclass(frozen=True)
class Workload:
    rows: int
    features: int
    objective: str
    depth: int
    rounds: int


class Contender(Protocol):
    version: str

    def __init__(self, work: Workload, threads: int) -> None: ...
    def bin(self, x: Floats, y: Floats) -> None: ...
    def boost(self) -> None: ...
    def predict(self, x: Floats) -> Floats: ...


class Reprotree:
    def __init__(self, work: Workload, threads: int, relax: str = "none") -> None:
        self.library = ctypes.CDLL(str(BUILD / "lib/libpeer_fit.so"))
        self.library.rt_error_message.restype = self.library.rt_version.restype = ctypes.c_char_p
        self.version: str = self.library.rt_version().decode()
        self.threads = threads
        self.settings = ["objective", work.objective, "max-depth", work.depth]
        self.settings += ["rounds", work.rounds, "relax", relax]

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.rt_error_message().decode())

    def bin(self, x: Floats, y: Floats) -> None:
        words = [str(word).encode() for word in self.settings]
        settings = (ctypes.c_char_p * (len(words) + 1))(*words)
        shape = map(ctypes.c_size_t, x.shape)
        self.check(self.library.fit_bin(x.ctypes, y.ctypes, *shape, self.threads, settings))

    def boost(self) -> None:
        self.check(self.library.fit_boost())

    def predict(self, x: Floats) -> Floats:
        out = np.empty(len(x))
        self.check(self.library.fit_predict(out.ctypes, x.ctypes, *map(ctypes.c_size_t, x.shape)))
        return out


class RelaxedReprotree(Reprotree):
    """The same kernels with no guarantee kept, to show what the guarantees cost."""

    def __init__(self, work: Workload, threads: int) -> None:
        super().__init__(work, threads, relax="sums,bins,sampling,libm")


class XGBoost:
    def __init__(self, work: Workload, threads: int) -> None:
        import xgboost

        self.library, self.work, self.threads = xgboost, work, threads
        self.version: str = xgboost.__version__

    def bin(self, x: Floats, y: Floats) -> None:
        self.data = self.library.QuantileDMatrix(x, y, max_bin=256, nthread=self.threads)

    def boost(self) -> None:
        objectives = {"regression": "reg:squarederror", "binary": "binary:logistic"}
        settings = {
            "objective": objectives[self.work.objective],
            "tree_method": "hist",
            "max_bin": 256,
            "max_depth": self.work.depth,
            "learning_rate": 0.1,
            "reg_lambda": 1,
            "min_child_weight": 1,
            "nthread": self.threads,
        }
        self.model = self.library.train(settings, self.data, self.work.rounds)

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.model.inplace_predict(x))


class LightGBM:
    def __init__(self, work: Workload, threads: int) -> None:
        import lightgbm

        self.library, self.work, self.threads = lightgbm, work, threads
        self.version: str = lightgbm.__version__
        self.settings = {
            "objective": work.objective,
            "max_bin": 256,
            "max_depth": work.depth,
            "num_leaves": 2**work.depth,
            "learning_rate": 0.1,
            "reg_lambda": 1,
            "min_sum_hessian_in_leaf": 1,
            "min_data_in_leaf": 1,
            "num_threads": threads,
            "verbose": -1,
        }

    def bin(self, x: Floats, y: Floats) -> None:
        self.data = self.library.Dataset(x, y, params=self.settings).construct()

    def boost(self) -> None:
        self.model = self.library.train(self.settings, self.data, self.work.rounds)

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.model.predict(x, num_threads=self.threads))


CONTENDERS: dict[str, type[Contender]] = {
    "reprotree": Reprotree,
    "reprotree, relaxed": RelaxedReprotree,
    "XGBoost": XGBoost,
    "LightGBM": LightGBM,
}
