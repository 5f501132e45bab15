"""XGBoost's and LightGBM's usual callbacks, by their names, for `train` and the estimators."""

import sys
from collections.abc import Callable, Iterable, MutableMapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from ._model import Model
from ._native import lib
from ._results import results_of
from ._settings import Settings

__all__ = [
    "EarlyStopping",
    "EvaluationMonitor",
    "early_stopping",
    "log_evaluation",
    "record_evaluation",
]

Callback: TypeAlias = Callable[[Model], object]


@dataclass
class EarlyStopping:
    """It stands for the settings that stop training. Predictions always use the best rounds.

    `data_name` is such as "validation_0". Only a function of your own needs `maximize`.
    """

    rounds: int
    _: KW_ONLY
    metric_name: str | None = None
    data_name: str | None = None
    maximize: bool | None = None
    save_best: bool | None = None
    min_delta: float = 0
    stop_on: str | None = None

    def _settings(self) -> Settings:
        number = (self.data_name or "-1").removeprefix("validation_")
        if self.data_name and not number.isdigit():
            raise ValueError(f"data_name must be such as 'validation_0', not {self.data_name!r}")
        return {
            "early_stopping_rounds": self.rounds,
            "stop_metric": self.metric_name,
            "stop_set": int(number) + 1 or None,
            "stop_on": self.stop_on,
            "min_delta": self.min_delta or None,
        }


def early_stopping(
    stopping_rounds: int,
    first_metric_only: bool = False,
    verbose: bool = True,
    min_delta: float = 0,
) -> EarlyStopping:
    """As in LightGBM, any metric on any set may stop training."""
    stop_on = "first" if first_metric_only else "any"
    return EarlyStopping(stopping_rounds, min_delta=min_delta, stop_on=stop_on)


@dataclass
class EvaluationMonitor:
    """Prints the scores on standard error after every `period` rounds, and after the last."""

    period: int = 1

    def __call__(self, model: Model) -> None:
        is_last = lib.rt_model_finished(model._handle)
        if self.period > 0 and (is_last or model.rounds % self.period == 0) and model.history:
            scores = (f"{name} {curve[-1]:.6g}" for name, curve in model.history.items())
            print(f"round {model.rounds}", *scores, sep="  ", file=sys.stderr)


log_evaluation = EvaluationMonitor


def record_evaluation(eval_result: MutableMapping[str, Any]) -> Callback:
    """Keeps each metric's values in a dictionary, under "valid_0" and so on."""

    def record(model: Model) -> None:
        eval_result.clear()
        eval_result.update(results_of(model, prefix="valid"))

    return record


def _sort_out(
    settings: Settings, given: Iterable[Callback | EarlyStopping] | None
) -> tuple[Settings, Sequence[Callback]]:
    """The settings with those that the callbacks stand for, and the callbacks that are left."""
    called = []
    for each in given or ():
        if isinstance(each, EarlyStopping):
            settings = {**settings, **{k: v for k, v in each._settings().items() if v is not None}}
        elif not callable(each) or type(each).__module__.startswith(("lightgbm.", "xgboost.")):
            raise TypeError(
                f"take {each!r} from reprotree.callback, or give a function of the model"
            )
        else:
            called.append(each)
    return settings, called
