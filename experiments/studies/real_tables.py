"""Test loss on real tables with categories, beside XGBoost, LightGBM and CatBoost."""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

from ..harness.exhibits import Code, Exhibit, Number, Strong, Table, without_repeats
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results
from ..learners.at_defaults import PEERS, our_fit, peer_loss
from ..learners.r_tables import SEED, RTable, r_tables

OURS = {"reprotree": (), Code("--numerics 1"): ("--numerics", "1")}
LEARNERS = (*OURS, *PEERS)
ROLES = ("held-out", "tuned-on")
QUICK = ("gapminder/gapminder", "mlmRev/guImmun", "carData/Chile")  # one of each objective
FAR = 1.1  # a ratio above it is counted


def measure(table: RTable) -> Result:
    data = table.load()
    case = {
        "table": table.name,
        "role": table.role,
        "objective": table.objective,
        "rows": len(data.train) + len(data.test),
        "levels": max(data.levels.values()),
    }
    ours = {name: our_fit(data, *options) for name, options in OURS.items()}
    return Result(case, ours, observed={peer: {"loss": peer_loss(peer, data)} for peer in PEERS})


def trials(plan: Plan) -> Iterator[Trial]:
    for table in r_tables():
        if table.name in QUICK or not plan.quick:
            yield Trial(table.name, partial(measure, table))


def ratio(r: Result, learner: str = "reprotree") -> float:
    return float(r[learner]["loss"] / min(r[peer]["loss"] for peer in PEERS))


def table_row(r: Result) -> tuple[str, ...]:
    losses = [r[learner]["loss"] for learner in LEARNERS]
    shown = (
        (Strong if loss == min(losses) else str)(f"{loss:,.0f}" if loss >= 1000 else f"{loss:#.4g}")
        for loss in losses
    )
    shape = f"{r['rows']:,}", f"{r['levels']:,}"
    return Code(r["table"]), r["objective"], *shape, *shown, f"{ratio(r):.3f}"


def summary(results: Results, learner: str) -> dict[str, str]:
    ratios = {r["table"]: ratio(r, learner) for r in results}
    worst = max(ratios, key=ratios.__getitem__)
    return {
        "mean": f"{geometric_mean(ratios.values()):.3f}",
        "far": f"{sum(value > FAR for value in ratios.values())} of {len(ratios)}",
        "worst": f"{ratios[worst]:.3f}",
        "worst-on": Code(worst),
    }


def exhibits(results: Results) -> Iterator[Exhibit]:
    lists = {role: found for role in ROLES if (found := results.where(role=role))}
    yield Table(
        "real-tables",
        ("Tables", "Learner", "Geometric mean ratio", f"Above {FAR:.2f}", "Worst ratio", "On"),
        without_repeats(
            (role.capitalize(), learner, *summary(found, learner).values())
            for role, found in lists.items()
            for learner in LEARNERS
        ),
        labels=2,
    )
    header = ("Table", "Objective", "Rows", "Levels", *LEARNERS, "Our ratio")
    for role, found in lists.items():
        yield Table(f"real-tables-{role}", header, [table_row(r) for r in found], labels=2)
        for name, text in summary(found, "reprotree").items():
            yield Number(f"real-tables.{role}.{name}", text)


EXPERIMENT = Experiment(
    "real-tables",
    "Are the defaults as accurate as the peers' on real tables with categories?",
    trials,
    exhibits,
    f"{SEED} for the sample and the split, and each learner's default for its fit",
    takes_tables=False,
)
