"""Rank 0 sends the model so far to the client, which shows it, saves it and calls back with it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from distributed import Client, Queue

from .._collective import gather
from .._model import Model, Path
from .._native import lib
from .._train import call_each
from ..callback import Callback
from ._mail import Mail

_PATIENCE = 10  # times as long as a report took, before the next
_LEAST_SECONDS, _LONGEST_PAUSE = 0.5, 0.05


def _has_come(queue: Queue, seconds: float) -> bool:
    """Dask logs an error whenever a `get` times out."""
    deadline, pause = time.monotonic() + seconds, 0.001
    while not queue.qsize():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause := min(2 * pause, _LONGEST_PAUSE))
    return True


class Reporter:
    """A callback on every rank. Reports are paced, unless each round is waited for."""

    def __init__(self, job: str, mail: Mail, each_round: bool) -> None:
        self._mail, self._each_round = mail, each_round
        self._due = time.monotonic() + _LEAST_SECONDS
        if mail.rank == 0:
            self._reports, self._answers = Queue(f"{job}-reports"), Queue(f"{job}-answers")

    def _answer(self) -> bool:
        while not _has_come(self._answers, _LEAST_SECONDS):
            self._mail.check_open()
        return bool(self._answers.get())

    def __call__(self, model: Model) -> bool:
        started, stops = time.monotonic(), False
        is_due = self._each_round or started >= self._due or lib.rt_model_finished(model._handle)
        if self._mail.rank == 0 and is_due:
            self._reports.put(model.to_bytes())
            stops = self._answer()
            now = time.monotonic()
            self._due = now + max(_LEAST_SECONDS, _PATIENCE * (now - started))
        return self._each_round and gather(self._mail, bytes([stops]))[0] != b"\0"


@dataclass
class Watcher:
    """On the client, through every attempt at a job."""

    callbacks: Sequence[Callback]
    checkpoint: Path | None
    latest: Model | None = None
    stopped: bool = False
    _queues: list[Queue] = field(default_factory=list)

    def open(self, client: Client, job: str) -> None:
        self._queues = [Queue(f"{job}-{name}", client) for name in ("reports", "answers")]

    def close(self) -> None:
        while self._queues:
            self._queues.pop().close()

    def attend(self, seconds: float) -> None:
        reports, answers = self._queues
        if not _has_come(reports, 0 if self.is_over() else seconds):
            return
        self.latest = Model.from_bytes(reports.get())
        if self.checkpoint is not None:
            self.latest.save(self.checkpoint)
        self.stopped = call_each(self.callbacks, self.latest)
        answers.put(self.stopped)

    def is_over(self) -> bool:
        return self.stopped or bool(self.latest and lib.rt_model_finished(self.latest._handle))
