"""Computing the partitions, and finding which workers hold them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

import dask.config
from distributed import Client, Future, futures_of, wait

from ._partitions import Part, Table, check_partitions, is_array

_WATCH_SECONDS = 0.5


def _number_of(partition: Any) -> int:
    return int(partition.key[1])


def _persist(client: Client, collections: Sequence[Any]) -> list[list[Future[Any]]]:
    """The partitions of each. Arrays and frames go apart, as Dask would mix up their graphs."""
    partitions: dict[int, list[Future[Any]]] = {}
    for arrays in (True, False):
        chosen = [i for i, data in enumerate(collections) if is_array(data) == arrays]
        with dask.config.set({"optimization.tune.active": False}):  # which joins partitions
            persisted = client.persist([collections[i] for i in chosen]) if chosen else []
        for i, data in zip(chosen, persisted, strict=True):
            partitions[i] = sorted(futures_of(data), key=_number_of)
            if list(map(_number_of, partitions[i])) != list(range(data.npartitions)):
                raise RuntimeError("Dask did not give one result a partition; persist() the data")
    return [partitions[i] for i in range(len(collections))]


def _compute_parts(client: Client, tables: Sequence[Table]) -> list[list[Part]]:
    """Each table's partitions, in the workers' memory."""
    persisted = iter(_persist(client, [c for table in tables for c in table._collections.values()]))
    parts = []
    for table in tables:
        columns = {name: next(persisted) for name in table._collections}
        for name, futures in columns.items():
            check_partitions(f"the {name}", len(futures), len(columns["features"]))
        parts.append(
            [dict(zip(columns, part, strict=True)) for part in zip(*columns.values(), strict=True)]
        )
    wait_for(client, [future for table in parts for part in table for future in part.values()])
    return parts


def wait_for(
    client: Client,
    futures: Sequence[Future[Any]],
    addresses: Sequence[str] = (),
    attend: Callable[[float], None] | None = None,
) -> None:
    """Raises the first failure, or the loss of a worker, for which Dask would wait for ever.

    Meanwhile it calls `attend`, if there is one, with the seconds that it may take.
    """
    pending = set(futures)
    while pending:
        if attend:
            attend(_WATCH_SECONDS)
        else:
            with contextlib.suppress(TimeoutError, CancelledError):
                wait(pending, _WATCH_SECONDS, return_when="FIRST_COMPLETED")
        done = {future for future in pending if future.done()}
        if addresses and (lost := set(addresses) - client.nthreads().keys()):
            raise ConnectionError(f"lost the Dask worker {min(lost)}: it left the cluster")
        for future in done:
            if future.status != "finished":
                future.result()
        pending -= done


def place(client: Client, tables: Sequence[Table]) -> dict[str, list[list[Part]]]:
    """For each worker, the partitions of each table whose features it holds."""
    parts = _compute_parts(client, tables)
    holders = client.who_has([part["features"] for table in parts for part in table])
    placed: dict[str, list[list[Part]]] = {}
    for index, table in enumerate(parts):
        for part in table:
            if not (addresses := holders[part["features"].key]):
                raise ConnectionError("lost a Dask worker, and with it a partition")
            placed.setdefault(min(addresses), [[] for _ in parts])[index].append(part)
    return placed
