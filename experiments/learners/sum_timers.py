"""Timers of ways to add, ours and others'. Each makes many calls on the same array."""

import ctypes
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xsum
from numpy.typing import NDArray

from ..harness.failures import Failure
from ..harness.product import BUILD

Array = NDArray[Any]
Timer = Callable[[int], tuple[float, float]]  # from a number of calls, to seconds and a result

MOST_CALLS = 1 << 16


class Task(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("operation", "method", "isa")),
        *((name, ctypes.c_void_p) for name in ("x", "y", "indices", "out")),
        *((name, ctypes.c_size_t) for name in ("count", "pieces")),
        *((name, ctypes.c_int) for name in ("floats", "threads")),
    )


@dataclass(frozen=True)
class Call:
    x: Array
    method: str = "exact"
    operation: str = "sum"
    isa: str = "auto"
    threads: int = 1
    y: Array | None = None
    indices: Array | None = None
    pieces: int = 1

    def timer(self, name: str = "time_reprosum") -> Timer:
        function = getattr(ctypes.CDLL(str(BUILD / "lib/libtime_sums.so")), name)
        function.restype = ctypes.c_double
        out = np.zeros(len(self.x) if self.operation == "scan" else self.pieces)
        arrays = (self.x, self.y, self.indices, out)
        task = Task(
            *(name.encode() for name in (self.operation, self.method, self.isa)),
            *(None if array is None else array.ctypes.data for array in arrays),
            *(len(self.x), self.pieces, self.x.dtype == np.float32, self.threads),
        )

        def run(calls: int) -> tuple[float, float]:
            seconds = function(ctypes.byref(task), ctypes.c_size_t(calls))
            if seconds < 0:
                raise Failure(f"{self.method} {self.operation} failed on {self.isa}")
            return seconds, float(out[0])

        return run


def python_timer(function: Callable[[Any], Any], terms: Any) -> Timer:
    def run(calls: int) -> tuple[float, float]:
        start = time.perf_counter()
        for _ in range(calls):
            result = function(terms)
        return time.perf_counter() - start, float(result)

    return run


def xsum_timer(x: Array) -> Timer:
    """Of its faster accumulator, less the time of its Python calls on an empty array."""

    def adder(accumulator: Any) -> Callable[[Array], float]:
        def add(terms: Array) -> float:
            state = accumulator()
            xsum.xsum_add(state, terms)
            return float(xsum.xsum_round(state))

        return add

    small, large = adder(xsum.xsum_small_accumulator), adder(xsum.xsum_large_accumulator)

    def run(calls: int) -> tuple[float, float]:
        seconds, result = min(python_timer(add, x)(calls) for add in (small, large))
        return seconds - python_timer(small, x[:0])(calls)[0], result

    return run


def take_turns(
    timers: dict[str, Timer], turns: int, turn_seconds: float
) -> tuple[dict[str, list[float]], dict[str, float]]:
    """The seconds of one call in each turn, and each contender's result."""
    calls = dict.fromkeys(timers, 1)
    for name, timer in timers.items():
        while calls[name] < MOST_CALLS and timer(calls[name])[0] < turn_seconds / 2:
            calls[name] *= 2
    seconds: dict[str, list[float]] = {name: [] for name in timers}
    sums = {}
    for name in [*timers] * turns:
        taken, sums[name] = timers[name](calls[name])
        seconds[name].append(taken / calls[name])
    return seconds, sums


def race_calls(
    calls: dict[str, Callable[[], object]], turns: int, turn_seconds: float, rest: float = 0
) -> dict[str, list[float]]:
    """Before each turn, a rest lets the last contender's idle threads stop spinning."""

    def timer_of(call: Callable[[], object]) -> Timer:
        def run(count: int) -> tuple[float, float]:
            time.sleep(rest)
            start = time.perf_counter()
            for _ in range(count):
                call()
            return time.perf_counter() - start, 0

        return run

    return take_turns({name: timer_of(call) for name, call in calls.items()}, turns, turn_seconds)[
        0
    ]
