"""A line that shows how training goes, in a terminal or a notebook."""

import sys
import time

from ._model import Model
from ._native import lib


class Progress:
    """A callback, called after each round or after some."""

    def __init__(self) -> None:
        self._started = self._drawn = time.monotonic()
        self._first: int | None = None  # of the rounds that it has seen
        self._width = 0

    def __call__(self, model: Model) -> None:
        self._first = model.rounds if self._first is None else self._first
        now = time.monotonic()
        if now - self._drawn < 0.1 and not lib.rt_model_finished(model._handle):
            return
        planned = lib.rt_model_planned_rounds(model._handle)
        left = (planned - model.rounds) * (now - self._started) / (model.rounds - self._first + 1)
        parts = [f"round {model.rounds}/{planned}"]
        parts += [f"stopped by {model.stopped_by}" if model.stopped_by else f"{left:.0f} s left"]
        parts += [f"{name} {curve[-1]:.6g}" for name, curve in model.history.items()]
        line = "  ".join(parts).ljust(self._width)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
        self._drawn, self._width = now, len(line)

    def close(self) -> None:
        if self._width:
            print(file=sys.stderr)
