"""What the studies of accuracy share: each learner's test loss, over the best peer's."""

from collections.abc import Iterator, Mapping
from statistics import geometric_mean, median

from ..harness.exhibits import Code, Exhibit, Number, Strong, Table, without_repeats
from ..harness.noise import band_of_geometric_mean
from ..harness.results import Result, Results
from ..learners.at_defaults import PEERS, our_fit, peer_loss
from ..learners.r_tables import RTable, Split

OURS = {"reprotree": (), Code("--numerics 1"): ("--numerics", "1")}
LEARNERS = (*OURS, *PEERS)
FAR = 1.1  # a ratio above it is counted


def measure_losses(table: RTable, data: Split) -> Result:
    case = {
        "table": table.name,
        "role": table.role,
        "objective": table.objective,
        "rows": len(data.train) + len(data.test),
        "levels": max(data.levels.values(), default=0),
    }
    ours = {name: our_fit(data, *options) for name, options in OURS.items()}
    return Result(case, ours, observed={peer: {"loss": peer_loss(peer, data)} for peer in PEERS})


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
        "band": band_of_geometric_mean([*ratios.values()]),
        "median": f"{median(ratios.values()):.3f}",
        "best": f"{sum(value <= 1 for value in ratios.values())} of {len(ratios)}",
        "far": f"{sum(value > FAR for value in ratios.values())} of {len(ratios)}",
        "worst": f"{ratios[worst]:.3f}",
        "worst-on": Code(worst),
    }


def loss_exhibits(name: str, lists: Mapping[str, Results]) -> Iterator[Exhibit]:
    means = ("Mean ratio", "Its 95% band", "Median")
    counts = ("At most 1", f"Above {FAR:.2f}")
    yield Table(
        name,
        ("Tables", "Learner", *means, *counts, "Worst ratio", "On"),
        without_repeats(
            (role.capitalize(), learner, *summary(found, learner).values())
            for role, found in lists.items()
            for learner in LEARNERS
        ),
        labels=2,
    )
    header = ("Table", "Objective", "Rows", "Levels", *LEARNERS, "Our ratio")
    for role, found in lists.items():
        yield Table(f"{name}-{role}", header, [table_row(r) for r in found], labels=2)
        yield Number(f"{name}.{role}.tables", str(len(found)))
        for measure, text in summary(found, "reprotree").items():
            yield Number(f"{name}.{role}.{measure}", text)
        for peer in PEERS:
            yield Number(f"{name}.{role}.{peer}.best", summary(found, peer)["best"])
        steadiest = min(geometric_mean(ratio(r, peer) for r in found) for peer in PEERS)
        yield Number(f"{name}.{role}.best-peer", f"{steadiest:.3f}")
