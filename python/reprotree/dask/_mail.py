"""Messages between ranks, by a handler on each worker's own server."""

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

from distributed import get_worker
from distributed.protocol.serialize import to_serialize


class Cancelled(Exception):
    """The client ended the job, and knows why."""


class _Inbox:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._letters: defaultdict[int, deque[bytes]] = defaultdict(deque)
        self.closed = False

    def put(self, sender: int, content: bytes) -> None:
        with self._changed:
            self._letters[sender].append(content)
            self._changed.notify()

    def take(self, sender: int, timeout: float) -> bytes | None:
        """None after the time-out."""
        with self._changed:
            self._changed.wait_for(lambda: self.closed or self._letters[sender], timeout)
            if self.closed:
                raise Cancelled
            return self._letters[sender].popleft() if self._letters[sender] else None

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify()


# By job and rank, since several workers may share a process.
_inboxes: dict[tuple[str, int], _Inbox] = {}


def _deliver(job: str, rank: int, sender: int, content: bytes) -> None:
    if inbox := _inboxes.get((job, rank)):
        inbox.put(sender, content)


def open_inbox(job: str, rank: int) -> None:
    """A task, which every rank's worker runs before any rank starts."""
    get_worker().handlers["reprotree_deliver"] = _deliver
    _inboxes[job, rank] = _Inbox()


def close_inbox(job: str, rank: int) -> None:
    """Ends the rank at its next message."""
    if inbox := _inboxes.pop((job, rank), None):
        inbox.close()


class Mail:
    """A Transport, for a task on the worker of one rank."""

    def __init__(self, job: str, rank: int, addresses: Sequence[str], timeout: float) -> None:
        self.rank, self.ranks = rank, len(addresses)
        self._job, self._addresses, self._timeout = job, addresses, timeout
        self._worker: Any = get_worker()
        if not (inbox := _inboxes.get((job, rank))):
            raise Cancelled
        self._inbox = inbox

    def check_open(self) -> None:
        if self._inbox.closed:
            raise Cancelled

    def _lost(self, rank: int, why: str) -> ConnectionError:
        return ConnectionError(f"lost the Dask worker {self._addresses[rank]}: {why}")

    def _silent(self, rank: int) -> ConnectionError:
        return self._lost(rank, f"it was silent for the timeout of {self._timeout:g} s")

    async def _send(self, rank: int, content: bytes) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                await self._worker.rpc(self._addresses[rank]).reprotree_deliver(
                    job=self._job, rank=rank, sender=self.rank, content=to_serialize(content)
                )
        except TimeoutError:
            raise self._silent(rank) from None
        except OSError as error:
            raise self._lost(rank, "its connection failed") from error

    async def _send_all(self, parts: Sequence[bytes]) -> None:
        peers = (rank for rank in range(self.ranks) if rank != self.rank)
        await asyncio.gather(*(self._send(rank, parts[rank]) for rank in peers))

    def _receive(self, rank: int) -> bytes:
        if (content := self._inbox.take(rank, self._timeout)) is None:
            raise self._silent(rank)
        return content

    def exchange(self, parts: Sequence[bytes]) -> list[bytes]:
        """Each part is acknowledged before the next exchange, so a sender's arrive in order."""
        self._inbox.put(self.rank, parts[self.rank])
        if self.ranks > 1:
            loop = self._worker.loop.asyncio_loop
            sending = asyncio.run_coroutine_threadsafe(self._send_all(parts), loop)
            sending.result(2 * self._timeout)  # this worker's own loop may have stopped
        return [self._receive(rank) for rank in range(self.ranks)]
