"""Training, a round at a time."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TypeVar, Unpack

import numpy as np

from ._callbacks import Callbacks, Metric, Objective
from ._calls import CData, check, check_type, create
from ._context import Execution, open_context
from ._model import Model
from ._native import ffi, lib
from ._progress import Progress
from ._settings import (
    THREAD_NAMES,
    Settings,
    c_settings,
    own_name,
    read_settings,
    setting_in,
    spell_settings,
)
from ._table import BoundTable, Table, open_table
from .callback import Callback, EarlyStopping, _sort_out

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """What to train, on whatever rows. It is checked as it is made."""

    settings: Settings
    objective: Objective | None
    metric: Metric | None
    resume: Model | None

    @classmethod
    def of(
        cls,
        settings: Settings | None,
        objective: Objective | None,
        metric: Metric | None,
        resume: Model | None,
        callbacks: Sequence[Callback | EarlyStopping] | None,
    ) -> tuple["Request", Sequence[Callback]]:
        """And the callbacks that are to be called."""
        spelled = spell_settings({} if settings is None else settings)
        chosen, called = _sort_out(_with_metric(spelled, metric), callbacks)
        return cls(chosen, objective, metric, resume), called

    def threads(self) -> Execution:
        """Which the peers have among their settings."""
        given = [int(self.settings[name]) for name in THREAD_NAMES if name in self.settings]
        return {"threads": given[0]} if given else {}

    def __post_init__(self) -> None:
        c_settings(self.settings)
        for name, given in {"objective": self.objective, "metric": self.metric}.items():
            if isinstance(given, str):
                raise TypeError(
                    f"`{name}` is for your own; put {{{name!r}: {given!r}}} in the settings"
                )
        if self.metric is not None:
            check_type("metric", self.metric, Metric)
        if self.resume is not None:
            check_type("resume", self.resume, Model)


def train(
    table: Table,
    settings: Settings | None = None,
    *,
    valid: Table | Sequence[Table] | None = None,
    objective: Objective | None = None,
    metric: Metric | None = None,
    resume: Model | None = None,
    callbacks: Sequence[Callback | EarlyStopping] | None = None,
    progress: bool = False,
    **execution: Unpack[Execution],
) -> Model:
    """Trains a model, which depends on the settings, and not on the order of rows or columns.

    Args:
        settings: By name, as in {"max_depth": 8}; reprotree.settings() lists them. XGBoost's and
            LightGBM's names will do too.
        valid: Tables to measure after each round, for the history and for early stopping.
        objective: Your own gradients. The "objective" setting still gives the response.
        metric: Your own, which is measured besides any that the settings name.
        resume: A model whose copy is trained on, until it has "rounds" in all.
        callbacks: After every round each gets the model so far, to keep; True stops training.
        progress: Shows the round and the validation metrics on standard error.

    Ctrl-C ends the round, and raises a KeyboardInterrupt whose `model` has the finished rounds.
    """
    tables = list_tables(table, valid, Table)
    request, after_round = Request.of(settings, objective, metric, resume, callbacks)
    is_training = [given is table for given in tables[1:]]
    request = replace(request, settings=passing_over(is_training, request.settings))
    context, line = open_context(request.threads() | execution), Progress()
    after_round = [*([line] if progress else []), *after_round]
    try:
        return train_in(context, tables, request, after_round)
    finally:
        line.close()


def list_tables(table: T, valid: T | Sequence[T] | None, kind: type[T]) -> list[T]:
    tables = [table, *(valid if isinstance(valid, Sequence) else [] if valid is None else [valid])]
    if not all(isinstance(given, kind) for given in tables):
        package = kind.__module__.partition("._")[0]
        raise TypeError(f"give each set of rows as a {package}.Table(features, label)")
    return tables


def _with_metric(spelled: dict[str, str], metric: Metric | None) -> Settings:
    """One's own metric comes last, and so decides when to stop, unless the settings place it."""
    keys = [key for key in spelled if own_name(key) == "metric"]
    listed = [name.strip().lower() for name in spelled[keys[0]].split(",")] if keys else []
    if not isinstance(metric, Metric) or metric.name in listed:
        return spelled
    names = [*(name for name in listed if name not in ("auto", "none", "custom")), metric.name]
    return spelled | dict.fromkeys(keys or ["metric"], ",".join(names))


def open_to_train(table: Table, context: CData, settings: Settings) -> BoundTable:
    as_categories = setting_in(settings, "text_columns") == "categories"
    return open_table(table, context, {}, to_train=True, text_is_categories=as_categories)


def _start(
    context: CData, table: Table, settings: Settings, resume: Model | None
) -> tuple[Model, BoundTable]:
    chosen = c_settings(settings)
    if resume is None:
        bound = open_to_train(table, context, settings)
        return Model._create(lib.rt_model_create, context, bound.handle, chosen), bound
    model = copy(resume)
    check(lib.rt_model_amend(model._handle, chosen))
    return model, model._bind(table, context, {}, to_train=True, resuming=True)


def passing_over(is_training: Sequence[bool], settings: Settings) -> Settings:
    """Where any set may stop training, as in LightGBM, the training set does not count as one."""
    others = [number for number, is_it in enumerate(is_training, 1) if not is_it]
    if not others or not any(is_training):
        return settings
    known = read_settings(c_settings(settings))
    is_open = (
        known["early_stopping_rounds"] and known["stop_on"] != "last" and not known["stop_set"]
    )
    return {**settings, "stop_set": others[-1]} if is_open and known["numerics"] != 1 else settings


def call_each(callbacks: Sequence[Callback], model: Model) -> bool:
    """Whether any says to stop."""
    answers = [call(model) for call in callbacks]
    return any(answer is True or answer is np.True_ for answer in answers)


def train_in(
    context: CData,
    tables: Sequence[Table],
    request: Request,
    after_round: Sequence[Callback] = (),
) -> Model:
    """With a collective, every rank calls this with its own rows of each table."""
    model, training = _start(context, tables[0], request.settings, request.resume)
    is_watched = len(tables) > 1 or lib.rt_model_holds_out(model._handle)
    if lib.rt_model_stops_early(model._handle) and not is_watched:
        raise ValueError(
            "early stopping needs a validation set, as `valid` or `eval_set`, "
            "or a `validation_fraction`"
        )

    opened = [training]
    own = Callbacks(request.objective, request.metric)
    user = ffi.new_handle(own)
    arguments = context, model._handle, training.handle, own.c_struct(user)
    try:
        with create("rt_trainer", lib.rt_trainer_create_with, *arguments) as trainer:
            for table in tables[1:]:  # now that a resumed model has the new rows' levels
                opened.append(model._bind(table, context, {}, to_train=True))
                check(lib.rt_trainer_watch(trainer, opened[-1].handle))
            while not lib.rt_model_finished(model._handle):
                check(lib.rt_trainer_step(trainer))
                if after_round and call_each(after_round, model._snapshot()):
                    break
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["model"] = model._trim()
        raise
    return model._trim()
