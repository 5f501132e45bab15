"""Test loss on real tables with categories, beside XGBoost, LightGBM and CatBoost."""

from collections.abc import Iterator
from functools import partial

from ..harness.exhibits import Exhibit
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results
from ..learners.r_tables import SEED, RTable, r_tables
from .losses import loss_exhibits, measure_losses

ROLES = ("held-out", "tuned-on")
QUICK = ("gapminder/gapminder", "mlmRev/guImmun", "carData/Chile")  # one of each objective


def measure(table: RTable) -> Result:
    return measure_losses(table, table.load())


def trials(plan: Plan) -> Iterator[Trial]:
    for table in r_tables():
        if table.name in QUICK or not plan.quick:
            yield Trial(table.name, partial(measure, table))


def exhibits(results: Results) -> Iterator[Exhibit]:
    lists = {role: found for role in ROLES if (found := results.where(role=role))}
    return loss_exhibits("real-tables", lists)


EXPERIMENT = Experiment(
    "real-tables",
    "Are the defaults as accurate as the peers' on real tables with categories?",
    trials,
    exhibits,
    f"{SEED} for the sample and the split, and each learner's default for its fit",
    takes_tables=False,
)
