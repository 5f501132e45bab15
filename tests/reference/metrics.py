"""Metrics, from each row's margins and target."""

import math

from .arithmetic import exp, in_turn, integer_weights, log, mean
from .objectives import huber_terms
from .ranking import groups_of, ndcg


def log_factorial(y):
    x, product = y + 1, 1.0
    while x < 17:
        product, x = product * x, x + 1
    z = 1 / (x * x)
    series = ((((z / 1188 - 1 / 1680) * z + 1 / 1260) * z - 1 / 360) * z + 1 / 12) / x
    return (x - 0.5) * log(x) - x + float.fromhex("0x1.d67f1c864beb5p-1") + series - log(product)


def loss(name, objective, margins, y):
    if name in ("logloss", "mlogloss"):
        return -log(max(objective.probabilities(margins)[y], 1e-16))
    if name in ("error", "merror"):
        probabilities = objective.probabilities(margins)
        return float(probabilities.index(max(probabilities)) != y)
    settings, r = objective.settings, objective.response(margins)[0]
    e, u = r - y, max(r, 2.0**-1022)
    P, D, A = settings.tweedie_variance_power, settings.huber_slope, settings.quantile_alpha
    t, s = huber_terms(e, D)
    return {
        "poisson-nloglik": lambda: u - y * log(u) + log_factorial(y),
        "gamma-deviance": lambda: 2 * (y / u - 1 - log(y / u)),
        "tweedie-nloglik": lambda: (
            y * exp((1 - P) * log(u)) / (P - 1) + exp((2 - P) * log(u)) / (2 - P)
        ),
        "mphe": lambda: e * (D * (t / (1 + s))),
        "quantile": lambda: e * (1 - A if e > 0 else -A),
    }.get(name, lambda: abs(e))()


def root_mean_square(errors, weights):
    def mean_square(c):
        return mean([(d * c) * (d * c) for d in errors], weights)

    square = mean_square(1.0)
    c = 2.0**600 if square < 2.0**-900 else 1.0 if math.isfinite(square) else 2.0**-600
    return math.sqrt(mean_square(c)) / c if math.isfinite(mean_square(c)) else math.sqrt(square)


def area(scores, targets, weights, code):
    """By looking at every pair."""
    rows = list(zip(scores, targets, weights, strict=True))
    pairs = [(a, b, v * w) for a, x, v in rows if x == code for b, y, w in rows if y != code]
    ordered = sum(weight * (2 * (a > b) + (a == b)) for a, b, weight in pairs)
    return float(ordered) / float(2 * sum(weight for _, _, weight in pairs)) if pairs else math.nan


def auc(objective, margins, targets, weights):
    if objective.name == "binary":
        return area([row[0] for row in margins], targets, weights, 1)
    columns = list(zip(*map(objective.probabilities, margins), strict=True))
    return in_turn(
        area(columns[k], targets, weights, k)
        * (
            float(sum(w for y, w in zip(targets, weights, strict=True) if y == k))
            / float(sum(weights))
        )
        for k in sorted(set(targets))
    )


def metric(name, objective, rows, margins):
    targets, weights = [objective.target(row.label) for row in rows], [row.weight for row in rows]
    if name == "auc":
        return auc(objective, margins, targets, integer_weights(weights))
    if name.startswith("ndcg"):
        k, groups = int(name.partition("@")[2] or len(rows)), groups_of(rows)
        scores = [ndcg([margins[i][0] for i in g], [targets[i] for i in g], k) for g in groups]
        return mean(scores, [weights[group[0]] for group in groups])
    losses = [loss(name, objective, *row) for row in zip(margins, targets, strict=True)]
    return root_mean_square(losses, weights) if name == "rmse" else mean(losses, weights)
