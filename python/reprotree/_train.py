"""Training, a round at a time."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import TypeAlias, TypeVar, Unpack

import numpy as np

from ._callbacks import Callbacks, Metric, Objective
from ._calls import CData, check, check_type, create
from ._context import Execution, open_context
from ._model import Model
from ._native import ffi, lib
from ._progress import Progress
from ._settings import Settings, c_settings, own_name, read_settings, spell_settings
from ._table import BoundTable, Table, open_table

Callback: TypeAlias = Callable[[Model], object]
T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """What to train, on whatever rows. It is checked as it is made."""

    settings: Settings
    objective: Objective | None
    metric: Metric | None
    resume: Model | None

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
    callbacks: Sequence[Callback] | None = None,
    progress: bool = False,
    **execution: Unpack[Execution],
) -> Model:
    """Trains a model, which depends on the settings, and not on the order of rows or columns.

    Args:
        settings: By name, as in {"max_depth": 8}; reprotree.settings() lists them.
        valid: Tables to measure after each round, for the history and for early stopping.
        objective: Your own gradients. The "objective" setting still gives the response.
        metric: Your own, which is measured besides any that the settings name.
        resume: A model whose copy is trained on, until it has "rounds" in all.
        callbacks: After every round each gets the model so far, to keep; True stops training.
        progress: Shows the round and the validation metrics on standard error.

    Ctrl-C ends the round, and raises a KeyboardInterrupt whose `model` has the finished rounds.
    """
    tables = list_tables(table, valid, Table)
    request = Request({} if settings is None else settings, objective, metric, resume)
    context, line = open_context(execution), Progress()
    after_round: list[Callback] = [*([line] if progress else []), *(callbacks or ())]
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


def _with_metric(settings: Settings, metric: Metric | None) -> Settings:
    """One's own metric comes last, and so decides when to stop, unless the settings place it."""
    spelled = spell_settings(settings)
    keys = [key for key in spelled if own_name(key) == "metric"]
    listed = [name.strip().lower() for name in spelled[keys[0]].split(",")] if keys else []
    if metric is None or metric.name in listed:
        return spelled
    names = [*(name for name in listed if name != "auto"), metric.name]
    return spelled | dict.fromkeys(keys or ["metric"], ",".join(names))


def _start(
    context: CData, table: Table, settings: Settings, resume: Model | None
) -> tuple[Model, BoundTable]:
    chosen = c_settings(settings)
    if resume is None:
        as_categories = read_settings(chosen)["text_columns"] == "categories"
        bound = open_table(table, context, {}, to_train=True, text_is_categories=as_categories)
        return Model._create(lib.rt_model_create, context, bound.handle, chosen), bound
    model = copy(resume)
    check(lib.rt_model_amend(model._handle, chosen))
    return model, model._bind(table, context, {}, to_train=True, resuming=True)


def train_in(
    context: CData,
    tables: Sequence[Table],
    request: Request,
    after_round: Sequence[Callback] = (),
) -> Model:
    """With a collective, every rank calls this with its own rows of each table."""
    metric = request.metric
    model, training = _start(
        context, tables[0], _with_metric(request.settings, metric), request.resume
    )
    if lib.rt_model_stops_early(model._handle) and len(tables) == 1:
        raise ValueError("early stopping needs a validation set, as `valid` or `eval_set`")

    opened, handles = [training], [training.handle]
    own = Callbacks(request.objective, metric, handles)
    user = ffi.new_handle(own)
    arguments = context, model._handle, training.handle, own.c_struct(user)
    try:
        with create("rt_trainer", lib.rt_trainer_create_with, *arguments) as trainer:
            for table in tables[1:]:  # now that a resumed model has the new rows' levels
                opened.append(model._bind(table, context, {}, to_train=True))
                handles.append(opened[-1].handle)
                check(lib.rt_trainer_watch(trainer, handles[-1]))
            while not lib.rt_model_finished(model._handle):
                check(lib.rt_trainer_step(trainer))
                answers = [call(model._snapshot()) for call in after_round]
                if any(answer is True or answer is np.True_ for answer in answers):
                    break
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["model"] = model._trim()
        raise
    return model._trim()
