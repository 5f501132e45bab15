"""Letting Ctrl-C through a long call. Python hears a signal only on its main thread, out of C."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from ._calls import CData
from ._native import ffi, lib

T = TypeVar("T")

_BRIEF_STEPS = 2**24  # each about a visit to a node, so at most some tenths of a second
_WAKE_SECONDS = 0.1  # since the system may hand the signal to another thread


def interruptibly(call: Callable[[], T], steps: int, context: CData = ffi.NULL) -> T:
    """The result of `call`, which must hold all that it passes to C, and change nothing else.

    A long call runs on a thread of its own. If a signal's handler raises meanwhile, any context is
    cancelled, and that thread winds up unwatched.
    """
    gpu = context and lib.rt_context_gpu(context)
    if (
        steps <= _BRIEF_STEPS
        or threading.current_thread() is not threading.main_thread()
        or (gpu and gpu.ordinal)  # a new thread has the first GPU
    ):
        return call()
    pool = ThreadPoolExecutor(1, __package__)
    try:
        outcome = pool.submit(call)
        while not wait([outcome], _WAKE_SECONDS).done:
            pass
    except BaseException:
        if context:
            lib.rt_context_cancel(context)
        raise
    finally:
        pool.shutdown(wait=False)
    return outcome.result()
