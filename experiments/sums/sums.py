"""Times sums beside xsum, mpfr_sum, math.fsum and NumPy, and prints Markdown tables.

The contenders take turns on the same array, on one thread unless a row says otherwise. Every exact
contender must give the same bits. xsum's time is that of its faster accumulator, less the time of
its Python calls on an empty array. MPFR and math.fsum get their terms already converted.
"""

import argparse
import ctypes
import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import xsum
from numpy.typing import NDArray

BUILD = Path(__file__).resolve().parents[2] / "build"
IN_CACHE, FROM_MEMORY = 1 << 16, 1 << 25
TURN_SECONDS = 0.02

Array = NDArray[Any]
Timer = Callable[[int], tuple[float, float]]  # from a number of calls, to seconds and a result

library = ctypes.CDLL(str(BUILD / "lib/libsum_timing.so"))
library.time_reprosum.restype = library.time_mpfr.restype = ctypes.c_double
random = np.random.default_rng(1)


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

    def timer(self, function: Any = library.time_reprosum) -> Timer:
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
                raise RuntimeError(f"{self.method} {self.operation} failed on {self.isa}")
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


def race(timers: dict[str, Timer], terms: int, repeats: int) -> dict[str, list[float]]:
    """Nanoseconds a term for each turn. The names that end in * must agree."""
    calls = {}
    for name, timer in timers.items():
        calls[name] = 1
        while (calls[name] < 1 << 16) and timer(calls[name])[0] < TURN_SECONDS / 2:
            calls[name] *= 2
    times: dict[str, list[float]] = {name: [] for name in timers}
    exact_results = set()
    for name in [*timers] * repeats:
        seconds, result = timers[name](calls[name])
        times[name].append(seconds * 1e9 / calls[name] / terms)
        if name.endswith("*"):
            exact_results.add(result)
    if len(exact_results) > 1:
        raise RuntimeError(f"the exact sums differ: {exact_results}")
    return times


def print_table(corner: str, columns: dict[str, dict[str, list[float]]], spread: bool) -> None:
    def cell(times: list[float] | None) -> str:
        if not times:
            return ""
        return f"{median(times):.3g}" + (f" ({min(times):.3g} to {max(times):.3g})" * spread)

    print(f"\n| {corner} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        cells = (cell(column.get(row)) for column in columns.values())
        print(f"| {row.rstrip('*')} | {' | '.join(cells)} |", flush=True)


def normal(count: int, spread: int = 0) -> Array:
    return np.ldexp(random.standard_normal(count), random.integers(-spread, spread + 1, count))


def methods(repeats: int, isas: list[str]) -> None:
    def timers(x: Array) -> dict[str, Timer]:
        others = ("binned", "grid", "pairwise", "plain", "kahan", "neumaier")
        return {
            "`vector`, the limit": Call(x, "vector").timer(),
            "`exact`*": Call(x).timer(),
            **{f"`exact`, {isa}*": Call(x, isa=isa).timer() for isa in isas[:-1]},
            "`exact`, 2 threads*": Call(x, threads=2).timer(),
            **{f"`{method}`": Call(x, method).timer() for method in others},
            "xsum*": xsum_timer(x),
            "`mpfr_sum`*": Call(x).timer(library.time_mpfr),
            "`math.fsum`*": python_timer(math.fsum, x.tolist()),
            "`numpy.sum`": python_timer(np.sum, x),
        }

    columns = {f"{n:,} terms": race(timers(normal(n)), n, repeats) for n in (IN_CACHE, FROM_MEMORY)}
    print_table("ns a term", columns, spread=True)


def spreads(repeats: int, isas: list[str]) -> None:
    def column(spread: int) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {}
        for n in (8, 64, 512, 2048, 8192, IN_CACHE, FROM_MEMORY):
            x = normal(n, spread)
            ours = Call(x, isa=isas[-1]).timer()
            times |= race({f"{n:,}, `exact`*": ours, f"{n:,}, xsum*": xsum_timer(x)}, n, repeats)
        return times

    columns = {f"2^±{spread}": column(spread) for spread in (0, 30, 100, 170, 250, 1000)}
    print_table("Terms, and ns a term", columns, spread=False)


def operations(repeats: int, isas: list[str]) -> None:
    n = IN_CACHE
    x, y = normal(n), normal(n)
    floats = x.astype(np.float32)
    work: dict[str, dict[str, Any]] = {
        "Sum of floats": {"x": floats},
        "Absolute sum": {"operation": "abs_sum"},
        "Mean": {"operation": "mean"},
        "Norm": {"operation": "norm"},
        "Dot product": {"operation": "dot", "y": y},
        "Scan": {"operation": "scan"},
    }
    for length in 16, 1024:
        offsets = np.arange(0, n + 1, length, dtype=np.uintp)
        pieces = {"indices": offsets, "pieces": n // length}
        work[f"Segments of {length:,}"] = {"operation": "segmented_sum", **pieces}
    for groups in 16, 4096:
        pieces = {"indices": random.integers(groups, size=n, dtype=np.uintp), "pieces": groups}
        work[f"{groups:,} groups"] = {"operation": "grouped_sum", **pieces}

    columns = {}
    for method in "exact", "binned", "grid", "vector":
        common: dict[str, Any] = {"x": x, "method": method, "isa": isas[-1]}
        timers = {name: Call(**(common | task)).timer() for name, task in work.items()}
        if method == "vector":  # which has no scan
            timers["Scan"] = Call(x, "plain", "scan").timer()
        columns[f"`{method}`"] = race(timers, n, repeats)
    print_table(f"ns a term, for {n:,}", columns, spread=False)


def main() -> None:
    tables = {table.__name__: table for table in (methods, spreads, operations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=[*tables])
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()

    info = subprocess.check_output([BUILD / "bin/reprotree", "info"], text=True)
    print(info)
    isas = next(line.split()[1:] for line in info.splitlines() if line.startswith("isas"))
    for name in options.tables:
        tables[name](options.repeats, isas)


if __name__ == "__main__":
    main()
