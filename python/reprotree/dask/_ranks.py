"""One rank on each worker that holds rows, and the client that watches them."""

from __future__ import annotations

import contextlib
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from .._model import Model
from .._native import ffi
from .._settings import Settings
from .._train import Request, list_tables, train_in
from ._mail import Cancelled, Mail, close_inbox, open_inbox
from ._partitions import Part, Table, join_parts
from ._placement import place, wait_for

_LONGEST_WAIT = 1e9  # seconds; a lock takes no infinite time-out


@dataclass(frozen=True)
class _Job:
    """What every rank is told."""

    name: str
    addresses: list[str]
    timeout: float
    tables: list[tuple[Part, dict[str, Any]]]  # each one's empty part and options
    request: Request
    execution: Execution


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
        model = train_in(context, tables, job.request)
        return (model, warnings) if rank == 0 else None
    return None


# ---- On the client ----


def train(
    table: Table,
    settings: Settings | None = None,
    *,
    valid: Table | Sequence[Table] | None = None,
    objective: Objective | None = None,
    metric: Metric | None = None,
    resume: Model | None = None,
    client: Client | None = None,
    timeout: float | None = 300,
    **execution: Unpack[Execution],
) -> Model:
    """As reprotree.train, on the workers of `client` or of the current one.

    `threads` is for each worker, and by default as many as Dask gave it. A lost worker, or one that
    is silent for `timeout` seconds, raises a ConnectionError.
    """
    tables = list_tables(table, valid, Table)
    request = Request({} if settings is None else settings, objective, metric, resume)
    timeout = _LONGEST_WAIT if timeout is None else min(timeout, _LONGEST_WAIT)
    check_execution(execution)
    client = client or get_client()

    placed = place(client, tables)
    addresses = sorted(placed)
    job = _Job(
        uuid.uuid4().hex,
        addresses,
        timeout,
        [(t._empty_part, t._options) for t in tables],
        request,
        execution,
    )

    def submit(rank: int, task: Any, *arguments: object) -> Future[Any]:
        key = f"reprotree-{task.__name__.strip('_')}-{job.name}", rank
        future: Future[Any] = client.submit(task, *arguments, key=key, workers=[addresses[rank]])
        return future

    ranks = range(len(addresses))
    futures: list[Future[Any]] = []
    try:
        futures += [submit(rank, open_inbox, job.name, rank) for rank in ranks]
        wait_for(client, futures, addresses)
        running = [submit(rank, _run_rank, job, rank, placed[addresses[rank]]) for rank in ranks]
        futures += running
        wait_for(client, running, addresses)
        model, warnings = running[0].result(timeout)
    finally:
        client.cancel(futures)
        for address in client.nthreads().keys() & set(addresses):
            rank = addresses.index(address)
            fire_and_forget(submit(rank, close_inbox, job.name, rank))
    for message in warnings:
        warn(message)
    assert isinstance(model, Model)
    return model
