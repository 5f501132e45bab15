"""Each layer's kernels alone, beside the limits of a core. experiments/layers has the program."""

import json
from collections.abc import Iterator
from functools import partial
from statistics import median

from ..harness.exhibits import Code, Exhibit, Number, Table, span, three
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.product import Program, built
from ..harness.results import Result, Results

LAYERS = (
    "sums",
    "reading",
    "cuts",
    "histograms",
    "evaluators",
    "partition",
    "prediction",
    "serial",
)


def measure(layer: str) -> list[Result]:
    lines = Program(built("bench_layers")).run(layer).splitlines()
    return [Result(**json.loads(line)) for line in lines]


def trials(plan: Plan) -> Iterator[Trial]:
    return (Trial(name, partial(measure, name)) for name in plan.size(LAYERS, ("evaluators",)))


def cell(found: Results) -> str:
    if not found:
        return ""
    turns = zip(found[0].seconds["kernel"], found[0].seconds["limit"], strict=True)
    times = median(kernel / limit for kernel, limit in turns)
    return f"{three(found[0].usual('kernel') * 1e9)} ({times:.1f}\N{MULTIPLICATION SIGN})"


def serial_share(r: Result) -> str:
    return f"{r.usual('serial') / r.usual('round'):.2%}"


def exhibits(results: Results) -> Iterator[Exhibit]:
    isas = results.values("isa")
    rows = [
        (kernel, runs[0]["unit"], runs[0]["limit"], *(cell(runs.where(isa=isa)) for isa in isas))
        for kernel, runs in results.by("kernel")
    ]
    yield Table("layers", ("Kernel", "Unit", "Limit", *isas), rows, labels=3)
    if rounds := [r for r in results if "threads" in r.case]:
        rows = [
            (
                Code(r["workload"]),
                str(r["threads"]),
                *(three(r.usual(part) * 1e3) for part in ("round", "serial")),
                serial_share(r),
                str(r["shared_loops"]),
            )
            for r in rounds
        ]
        header = (
            "Workload",
            "Threads",
            "A round, ms",
            "Of which serial, ms",
            "Share",
            "Shared loops",
        )
        yield Table("serial-share", header, rows)
        yield Number(
            "layers.serial", span((r.usual("serial") / r.usual("round") for r in rounds), ".1%")
        )


EXPERIMENT = Experiment(
    "layers",
    "How near is each kernel to the limits of a core?",
    trials,
    exhibits,
    "0 for tables, and 1 for xorshift",
    False,
)
