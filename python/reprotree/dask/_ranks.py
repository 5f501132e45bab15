"""One rank on each worker that holds rows, and the client that watches them."""

from __future__ import annotations

import contextlib
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from distributed import (
    Client,
    Future,
    fire_and_forget,
    get_client,
    get_worker,
    secede,
)

from .. import _table
from .._callbacks import Metric, Objective
from .._calls import warn
from .._collective import c_collective
from .._context import Execution, check_execution, open_context
from .._model import Model, Path
from .._native import ffi
from .._progress import Progress
from .._settings import Settings
from .._train import Request, list_tables, train_in
from ..callback import Callback, EarlyStopping
from ._mail import Cancelled, Mail, close_inbox, open_inbox
from ._partitions import Part, Table, join_parts
from ._placement import place, wait_for
from ._reports import Reporter, Watcher

_LONGEST_WAIT = 1e9  # seconds; a lock takes no infinite time-out
_LEAVING_SECONDS = 3  # in which the scheduler hears of a worker that has died


@dataclass(frozen=True)
class _Job:
    """What every rank is told."""

    name: str
    addresses: list[str]
    timeout: float
    tables: list[tuple[Part, dict[str, Any]]]  # each one's empty part and options
    request: Request
    execution: Execution
    each_round: bool  # whether the client wants every one


# ---- On a worker ----


@contextlib.contextmanager
def _naming_worker(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"On the Dask worker {address}, which numbers its own rows from 0.")
        raise


def _run_rank(job: _Job, rank: int, parts: list[list[Part]]) -> tuple[Model, list[str]] | None:
    """Rank 0 gives the model and its warnings."""
    secede()  # or two jobs could each hold a thread that the other needs
    warnings: list[str] = []
    with contextlib.suppress(Cancelled), _naming_worker(job.addresses[rank]):
        mail = Mail(job.name, rank, job.addresses, job.timeout)
        tables = [
            _table.Table(**join_parts(own, empty), **options)
            for own, (empty, options) in zip(parts, job.tables, strict=True)
        ]
        transport, listener = ffi.new_handle(mail), ffi.new_handle(warnings.append)
        execution: Execution = {"threads": get_worker().state.nthreads, **job.execution}
        context = open_context(execution, c_collective(mail, transport), listener)
        model = train_in(context, tables, job.request, [Reporter(job.name, mail, job.each_round)])
        return (model, warnings) if rank == 0 else None
    return None


# ---- On the client ----


def _attempt(client: Client, tables: Sequence[Table], job: _Job, watcher: Watcher) -> Model:
    """On the workers that now hold the partitions."""
    placed = place(client, tables)
    addresses = sorted(placed)
    job = replace(job, name=uuid.uuid4().hex, addresses=addresses)

    def submit(rank: int, task: Any, *arguments: object) -> Future[Any]:
        key = f"reprotree-{task.__name__.strip('_')}-{job.name}", rank
        future: Future[Any] = client.submit(task, *arguments, key=key, workers=[addresses[rank]])
        return future

    ranks = range(len(addresses))
    futures: list[Future[Any]] = []
    try:
        watcher.open(client, job.name)
        futures += [submit(rank, open_inbox, job.name, rank) for rank in ranks]
        wait_for(client, futures, addresses)
        running = [submit(rank, _run_rank, job, rank, placed[addresses[rank]]) for rank in ranks]
        futures += running
        wait_for(client, running, addresses, watcher.attend)
        model, warnings = running[0].result(job.timeout)
    finally:
        client.cancel(futures)
        watcher.close()
        for address in client.nthreads().keys() & set(addresses):
            rank = addresses.index(address)
            fire_and_forget(submit(rank, close_inbox, job.name, rank))
    for message in warnings:
        warn(message)
    assert isinstance(model, Model)
    return model


def _has_lost_any(client: Client, addresses: set[str]) -> bool:
    deadline = time.monotonic() + _LEAVING_SECONDS
    while addresses <= client.nthreads().keys() and time.monotonic() < deadline:
        time.sleep(0.05)
    return not addresses <= client.nthreads().keys()


def _persevere(
    client: Client, tables: Sequence[Table], job: _Job, watcher: Watcher, restarts: int
) -> Model:
    while True:
        workers = set(client.nthreads())
        try:
            return _attempt(client, tables, job, watcher)
        except ConnectionError as error:
            if watcher.latest and watcher.is_over():
                return watcher.latest
            if restarts <= 0 or not _has_lost_any(client, workers):
                raise
            resume = watcher.latest or job.request.resume
            warn(f"{error}; going on from round {resume.rounds if resume else 0}")
        restarts -= 1
        job = replace(job, request=replace(job.request, resume=resume))
        client.wait_for_workers(1, job.timeout)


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
    checkpoint: Path | None = None,
    restarts: int = 3,
    client: Client | None = None,
    timeout: float | None = 300,
    **execution: Unpack[Execution],
) -> Model:
    """As reprotree.train, on the workers of `client` or of the current one.

    The client gets the model every so often, and saves it as `checkpoint`. If a worker leaves the
    cluster, training goes on from that model, up to `restarts` times. Callbacks run on the client.
    `threads` is for each worker, and by default as many as Dask gave it. One that is silent for
    `timeout` seconds raises a ConnectionError, whose `model` is the last that the client got.
    """
    tables = list_tables(table, valid, Table)
    request, called = Request.of(settings, objective, metric, resume, callbacks)
    timeout = _LONGEST_WAIT if timeout is None else min(timeout, _LONGEST_WAIT)
    check_execution(execution)
    empty = [(t._empty_part, t._options) for t in tables]
    job = _Job("", [], timeout, empty, request, request.threads() | execution, bool(called))
    line = Progress()
    watcher = Watcher([*([line] if progress else []), *called], checkpoint)
    try:
        return _persevere(client or get_client(), tables, job, watcher, restarts)
    except (ConnectionError, KeyboardInterrupt) as error:
        vars(error)["model"] = watcher.latest or resume
        raise
    finally:
        line.close()
