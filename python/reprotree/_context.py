"""Where and how work runs."""

import functools
import logging
from typing import TypedDict

from ._calls import CData, callback, check_keywords, choose, create, sized, text, warn
from ._native import ffi, lib


class Execution(TypedDict, total=False):
    """As on the command line. No choice here changes a result."""

    threads: int | None  # None or -1 for every core allowed, -2 for all but one, and so on
    device: str
    isa: str
    schedule: str
    evaluator: str
    histogram_mib: int


def check_execution(given: Execution) -> None:
    check_keywords(given, Execution, "execution option")


def thread_count(threads: int | None) -> int:
    """For the libraries, to which 0 is the default."""
    if threads is None or threads == -1:
        return 0
    if threads >= 0:
        return threads
    with open_context({}) as usual:
        return max(1, int(lib.rt_context_execution(usual).threads) + 1 + threads)


@callback()
def on_message(listener: CData, severity: int, message: CData) -> None:
    if severity == lib.RT_WARNING:
        (ffi.from_handle(listener) if listener else warn)(text(message))
    else:
        logging.getLogger(__package__).info("%s", text(message))


def _options(execution: Execution, threads: int, **more: CData) -> CData:
    check_execution(execution)
    schedule, evaluator = execution.get("schedule", "dynamic"), execution.get("evaluator", "auto")
    return sized(
        "rt_execution",
        threads=threads,
        device=choose("device", execution.get("device", "cpu"), "rt_device", "RT_DEVICE_"),
        isa=choose("isa", execution.get("isa", "auto"), "rt_isa", "RT_ISA_"),
        schedule=choose("schedule", schedule, "rt_schedule", "RT_SCHEDULE_"),
        evaluator=choose("evaluator", evaluator, "rt_evaluator", "RT_EVALUATOR_"),
        histogram_bytes=execution.get("histogram_mib", 0) << 20,
        on_message=lib.on_message,
        **more,
    )


@functools.lru_cache(typed=True)
def _usual_options(threads: int) -> CData:
    """Kept, as making them would take a good part of the time of predicting a row."""
    return _options({}, threads)


def open_context(
    execution: Execution, collective: CData = ffi.NULL, listener: CData = ffi.NULL
) -> CData:
    """`listener` is a handle to a function that takes the warnings, in place of Python's own."""
    threads = thread_count(execution.get("threads"))
    if collective or listener or execution.keys() - {"threads"}:
        options = _options(execution, threads, collective=collective, user=listener)
    else:
        options = _usual_options(threads)
    return create("rt_context", lib.rt_context_create, options)
