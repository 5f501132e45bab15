"""The library's thread pool beside OpenMP, on two cores that are quiet or shared."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..harness.exhibits import Code, Exhibit, Table, spread
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Results
from ..learners.contenders import Entry
from ..learners.race import race
from ..learners.workloads import SEEDS, workloads

MACHINES = {"quiet": Entry(cores=2), "one core busy": Entry(cores=2, busy_cores=1)}
ENTRIES = {
    f"{name}, {machine}": replace(entry, openmp=name == "OpenMP")
    for machine, entry in MACHINES.items()
    for name in ("Pool", "OpenMP")
}


def trials(plan: Plan) -> Iterator[Trial]:
    for work in workloads(plan, *plan.size(("tall", "wide", "digits"), ("tiny",))):
        yield Trial(work.name, partial(race, work, ENTRIES, plan.size(5, 1)))


def exhibits(results: Results) -> Iterator[Exhibit]:
    rows = [
        (
            Code(r["workload"]),
            machine,
            spread(r.seconds[f"Pool, {machine}"]),
            spread(r.seconds[f"OpenMP, {machine}"]),
            f"{r.usual(f'OpenMP, {machine}') / r.usual(f'Pool, {machine}'):.2f}",
        )
        for r in results
        for machine in MACHINES
    ]
    yield Table("schedules", ("Workload", "Machine", "Pool, s", "OpenMP, s", "Speed"), rows)


EXPERIMENT = Experiment(
    "schedules", "Is the thread pool faster than OpenMP?", trials, exhibits, SEEDS
)
