"""Random cases with any objective and any mix of the settings for growth."""

import math
import random

from .cases import random_case, signals, usually
from .objectives import OBJECTIVES
from .rows import weighty


def relabelled(rng, case, objective):
    signal = signals(rng, list(zip(*(row.features for row in case.rows), strict=True)))
    unit = usually(rng, 1.0, 1e-9, 300.0)
    label = {
        "poisson": lambda x: float(int(math.exp(x) * unit)),
        "gamma": lambda x: math.exp(x / 2) * unit,
        "tweedie": lambda x: max(x, 0.0) * unit,
        "ranking": lambda x: float(min(int(abs(x) * unit), 31)),
    }.get(objective, rng.choice([lambda x: x * unit, lambda x: float(round(x))]))
    rows = [row._replace(label=repr(label(x))) for row, x in zip(case.rows, signal, strict=True)]
    if objective == "ranking":
        ids = rng.choice(
            [["1", "1.0", "2", "-0", "7"], ["a", "b", "é", "3"], ["one"], [*"127abé3o"]]
        )
        weight = {name: rng.choice([1.0, 0.3]) if case.is_weighted else 1.0 for name in "12-7abé3o"}
        rows = [row._replace(group=rng.choice(ids)) for row in rows]
        rows = [row._replace(weight=row.weight and weight[row.group[0]]) for row in rows]
    case = case._replace(rows=rows).changed(
        objective=objective, base_score=usually(rng, None, unit)
    )
    return case.changed(
        learning_rate=min(case.settings.learning_rate, 0.5),
        reg_lambda=rng.choice([0.1, 1.0]),
        **{
            "tweedie": {"tweedie_variance_power": rng.uniform(1.01, 1.99)},
            "pseudo-huber": {"huber_slope": rng.choice([1.0, 0.1, unit])},
            "quantile": {"quantile_alpha": rng.choice([0.25, 0.5, 0.9, 1e-30, 1 - 2.0**-53])},
            "ranking": {"lambdarank_num_pair_per_sample": rng.choice([1, 3, 32])},
        }.get(objective, {}),
    )


def with_base_margins(rng, case):
    labels = [row.label for row in weighty(case.rows)]
    outputs = OBJECTIVES[case.settings.objective](labels, case.settings).outputs
    rows = [
        row._replace(
            base_margins=tuple(rng.choice([0.0, -0.0, 0.5, -1.25]) for _ in range(outputs))
        )
        for row in case.rows
    ]
    return case._replace(rows=rows).changed(base_score=None)


def extended_case(seed, count=None, most_features=10):
    rng = random.Random(f"extended {seed}")
    objective = list(OBJECTIVES)[seed % len(OBJECTIVES)]
    has_classes = objective in ("binary", "multiclass")
    while True:  # The extreme scales are left to the objectives that take them.
        case = random_case(rng.getrandbits(32), count or rng.randint(8, 60), most_features)
        if case.settings.objective == (
            objective if has_classes or objective == "regression" else "binary"
        ) and (
            has_classes or objective == "regression" or max(row.weight for row in case.rows) < 1e12
        ):
            break
    if case.settings.objective != objective:
        case = relabelled(rng, case, objective)
    if rng.random() < 0.25:
        case = with_base_margins(rng, case)

    features = range(len(case.rows[0].features))
    directions = {i: rng.choice([-1, 0, 1]) for i in features if i not in case.categorical}
    sets = [rng.sample(features, rng.randint(1, min(len(features), 3))) for _ in range(2)]
    model_row = weighty(case.rows)[0]
    new_rows = [model_row._replace(features=row.features) for row in case.new_rows]
    execution = case.execution + rng.choice([[], ["--histogram-mib", 1]])
    return case._replace(new_rows=new_rows, execution=execution).changed(
        scale_pos_weight=usually(rng, 1.0, 0.1, 7.0) if objective == "binary" else 1.0,
        tree_method=rng.choice(["hist", "approx", "exact"]),
        max_depth=usually(rng, case.settings.max_depth, 0, "auto", None, chance=0.7),
        grid_bound=usually(rng, "signs", "largest"),
        max_leaves=usually(rng, 0, 1, 2, 3, 5, 9),
        grow_policy=rng.choice(["auto", "depthwise", "lossguide"]),
        min_child_samples=usually(rng, 0, 2, 3, 6),
        max_delta_step=usually(rng, None, 0.0, 0.05, 0.5, 2.0),
        monotone_constraints=usually(rng, None, directions),
        interaction_constraints=usually(rng, None, sets),
        colsample_bylevel=usually(rng, 1.0, 0.5, 0.7),
        colsample_bynode=usually(rng, 1.0, 0.5, 0.7),
    )
