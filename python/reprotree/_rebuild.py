"""Checking that a table made a model, by rebuilding its rounds."""

import operator
import secrets
import sys
from dataclasses import dataclass, field
from typing import Unpack

from ._callbacks import Callbacks, Objective
from ._calls import check_type, create, sized, text
from ._context import Execution, open_context
from ._interrupt import interruptibly
from ._model import Model
from ._native import ffi, lib
from ._table import Table


@dataclass(frozen=True)
class Check:
    """True if the table made every round that was rebuilt. Else it has the first difference."""

    holds: bool
    rounds: list[int] = field(repr=False)  # that were drawn
    seed: int
    rounds_caught: int  # the fewest altered ones of which 95% of such draws would hit one
    place: tuple[int, int, int] | None  # a round, an output and a node; None if before any tree
    published: str | None  # what the model has there
    rebuilt: str | None  # and what the table gives

    def __bool__(self) -> bool:
        return self.holds


def check(
    model: Model,
    table: Table,
    *,
    spot: int | None = None,
    seed: int | None = None,
    objective: Objective | None = None,
    **execution: Unpack[Execution],
) -> Check:
    """Rebuilds all rounds, or `spot` of them drawn at random, and compares them bit for bit.

    Each round is grown from the training table and the model's earlier rounds. `seed` repeats an
    earlier draw, and `objective` is for a model that was trained with one of your own, in the
    form that `train` takes.
    """
    model = getattr(model, "model_", model)  # of an estimator
    check_type("the model", model, Model)
    check_type("the table", table, Table)
    seed = secrets.randbits(32) if seed is None else operator.index(seed)
    if (spot is not None and spot < 1) or not 0 <= seed < 2**63:
        raise ValueError("spot must be at least 1, and seed from 0 to 2^63 - 1")
    context = open_context(execution)
    bound = model._bind(table, context, {}, to_train=True, resuming=True)
    own = Callbacks(objective, None)
    user = ffi.new_handle(own)

    def rebuild() -> Check:
        callbacks = own.c_struct(user) if objective else ffi.NULL
        options = sized("rt_check_options", spot=spot or 0, seed=seed, callbacks=callbacks)
        found = create(
            "rt_check", lib.rt_check_model, context, model._handle, bound.handle, options
        )
        return Check(
            found.holds,
            list(found.rounds[0 : found.round_count]),
            found.seed,
            found.rounds_caught,
            (found.round, found.output, found.node) if found.in_tree else None,
            None if found.holds else text(found.published),
            None if found.holds else text(found.rebuilt),
        )

    return interruptibly(rebuild, sys.maxsize, context)
