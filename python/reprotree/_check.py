"""Checking the promise: retraining under perturbations, and records that anyone can replay."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Any, NamedTuple, Unpack

from ._calls import CData, c_text, check, check_type, create, keeping, sized, text
from ._context import Execution, open_context
from ._interrupt import interruptibly
from ._model import Model, Path
from ._native import ffi, lib
from ._settings import Settings, c_settings
from ._table import Table, c_reading
from ._train import list_tables

Tables = Table | Sequence[Table] | None


class Trial(NamedTuple):
    """One retraining. A control `gives_up` a guarantee in its two runs, which may differ."""

    perturbation: str
    fingerprint: str | None
    same: bool | None
    skipped: str | None  # why it was not run
    gives_up: str | None


@dataclass(frozen=True)
class Verification:
    """True if every trial that ran gave the one fingerprint."""

    reproducible: bool
    fingerprint: str
    trials: list[Trial] = field(repr=False)
    controls: list[Trial] = field(repr=False)

    def __bool__(self) -> bool:
        return self.reproducible

    def __str__(self) -> str:
        ran = [trial for trial in self.trials if not trial.skipped]
        differing = ", ".join(trial.perturbation for trial in ran if not trial.same)
        if differing:
            return f"NOT reproducible. These runs differ from the first: {differing}"
        return f"Reproducible: all {len(ran)} runs gave {self.fingerprint}"


class Change(NamedTuple):
    part: str  # "machine", "data", "settings" or "result"
    name: str
    recorded: Any
    now: Any


@dataclass(frozen=True)
class Replay:
    """True if the data, the settings and the result are as recorded. The machine may differ."""

    same: bool
    changes: list[Change]
    model: Model

    def __bool__(self) -> bool:
        return self.same


def _c_fit(tables: Sequence[Table | None], bound: Sequence[CData] = ()) -> CData:
    """An rt_fit, which keeps alive all that it borrows. None leaves a set to the record."""
    sets = ffi.new("rt_data[]", len(tables))
    borrowed: list[object] = [tables, bound, sets]
    for data, table in zip(sets, tables, strict=True):
        if table is None:
            continue
        options = dict(table._options)
        if str(options.get("missing")) in ("", "[]", "()"):  # to a replay, "" is the usual list
            options["missing"] = ","
        borrowed.append(reading := c_reading(options))
        data.reading = reading
        if isinstance(table._source, list):
            paths = [c_text(os.fsencode(path)) for path in table._source]
            borrowed += [paths, listed := ffi.new("char *[]", paths)]
            data.paths, data.path_count = listed, len(paths)
        else:
            borrowed.append(source := table._placed())
            data.table = source
    for data, handle in zip(sets, bound, strict=False):
        data.table = handle
    return keeping(sized("rt_fit", sets=sets, set_count=len(tables)), borrowed)


def _each(item_at: Callable[[CData, int], CData], owner: CData) -> Iterator[CData]:
    return takewhile(bool, (item_at(owner, index) for index in count()))


def _trial(trial: CData) -> Trial:
    name, guarantee = text(trial.perturbation), text(trial.guarantee) if trial.guarantee else None
    if trial.skipped:
        return Trial(name, None, None, text(trial.skipped), guarantee)
    fingerprint = text(trial.fingerprint)
    return Trial(name, fingerprint, fingerprint == text(trial.expected), None, guarantee)


def verify(
    table: Table,
    settings: Settings | None = None,
    *,
    valid: Tables = None,
    **execution: Unpack[Execution],
) -> Verification:
    """Trains about 30 times, under every perturbation at hand, and compares the fingerprints."""
    context, fit = open_context(execution), _c_fit(list_tables(table, valid, Table))
    arguments = context, fit, c_settings({} if settings is None else settings), ffi.NULL
    done = interruptibly(
        lambda: create("rt_verification", lib.rt_verify, *arguments), sys.maxsize, context
    )
    trials = list(map(_trial, _each(lib.rt_verification_trial, done)))
    return Verification(
        lib.rt_verification_holds(done),
        str(trials[0].fingerprint),
        [trial for trial in trials if not trial.gives_up],
        [trial for trial in trials if trial.gives_up],
    )


def record(
    path: Path, model: Model, table: Table, *, valid: Tables = None, **execution: Unpack[Execution]
) -> None:
    """Writes the model's settings and fingerprint, a hash of the rows it had, and the machine."""
    check_type("model", model, Model)
    if not lib.rt_model_finished(model._handle):
        raise ValueError("the model lacks some of its rounds, so a replay could not give it")
    context, tables = open_context(execution), list_tables(table, valid, Table)
    bound = [model._bind(given, context, {}) for given in tables]
    fit = _c_fit(tables, [each.handle for each in bound])
    with create("rt_record", lib.rt_record_create, context, model._handle, fit) as made:
        check(lib.rt_record_save(made, c_text(os.fsencode(path))))


def replay(
    path: Path,
    table: Table | None = None,
    settings: Settings | None = None,
    *,
    valid: Tables = None,
    **execution: Unpack[Execution],
) -> Replay:
    """Trains as a record says, and compares. What is given takes the place of what is recorded."""
    watched = valid if isinstance(valid, Sequence) else [] if valid is None else [valid]
    for given in *([] if table is None else [table]), *watched:
        check_type("each set of rows", given, Table)
    loaded = create("rt_record", lib.rt_record_load, c_text(os.fsencode(path)))
    context = open_context(execution)
    arguments = (
        context,
        loaded,
        _c_fit([table, *watched]),
        c_settings({} if settings is None else settings),
    )
    done = interruptibly(
        lambda: create("rt_replay", lib.rt_record_replay, *arguments), sys.maxsize, context
    )
    parts = ffi.typeof("rt_record_part").elements
    changes = [
        Change(
            parts[c.part].removeprefix("RT_RECORDED_").lower(),
            text(c.name),
            json.loads(text(c.recorded)),
            json.loads(text(c.now)),
        )
        for c in _each(lib.rt_replay_change, done)
    ]
    lent = Model._create(lib.rt_model_snapshot, lib.rt_replay_model(done))
    return Replay(lib.rt_replay_holds(done), changes, copy(lent))
