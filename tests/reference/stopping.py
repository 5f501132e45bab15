"""Early stopping, by the metrics of all rows."""

import math
from dataclasses import asdict, dataclass

CHECKS = ["non-finite", "target", "divergence", "patience"]
METRIC_ORDER = ["rmse", "mae", "logloss", "error", "mlogloss", "merror", "auc", "poisson-nloglik"]
METRIC_ORDER += ["gamma-deviance", "tweedie-nloglik", "mphe", "quantile", "ndcg"]
OWN_METRICS = {
    "regression": "rmse",
    "binary": "logloss",
    "multiclass": "mlogloss",
    "poisson": "poisson-nloglik",
    "gamma": "gamma-deviance",
    "tweedie": "tweedie-nloglik",
    "pseudo-huber": "mphe",
    "absolute-error": "mae",
    "quantile": "quantile",
    "ranking": "ndcg",
}


@dataclass
class Rules:
    """Named as the options of `reprotree train` are. A threshold that is NaN is not set."""

    metric: list
    stop_metric: list
    early_stopping_rounds: int = 0
    min_delta: float = 0.0
    stop_set: int = 0
    stopping_threshold: float = math.nan
    divergence_threshold: float = math.nan

    def options(self):
        values = asdict(self)
        values |= {name: ",".join(values[name]) or "auto" for name in ("metric", "stop_metric")}
        return [
            f"--{name.replace('_', '-')}={value}"
            for name, value in values.items()
            if not (isinstance(value, float) and math.isnan(value))
        ]


@dataclass
class Curve:
    set_number: int
    metric: str
    best: int = 0
    lowest: float = math.inf

    def extend(self, value, rounds, rules):
        """Whether each check fires."""
        sign = -1 if self.metric.startswith(("auc", "ndcg")) else 1
        loss = sign * value
        if math.isfinite(loss) and loss < self.lowest - rules.min_delta:
            self.best, self.lowest = rounds, loss
        return [
            not math.isfinite(loss),
            loss <= sign * rules.stopping_threshold,
            loss > sign * rules.divergence_threshold,
            rounds - self.best >= rules.early_stopping_rounds > 0,
        ]


def place_of(metric):
    name, _, k = metric.partition("@")
    return int(k or 0), METRIC_ORDER.index(name)


def deciding_curves(settings, set_count, rules):
    part = slice(None if settings.stop_on == "any" else -1, None)
    metrics = rules.stop_metric or rules.metric[part] or [OWN_METRICS[settings.objective]]
    numbers = [rules.stop_set] if rules.stop_set else range(1, set_count + 1)[part]
    return [Curve(number, metric) for number in numbers for metric in sorted(metrics, key=place_of)]


def stop_early(training, sets, rules):
    """Trains, and leaves the model its rounds in use. Returns the check that fired, and where."""
    model, curves = training.model, deciding_curves(training.settings, len(sets), rules)
    for rounds in range(1, training.settings.rounds + 1):
        training.add_round()
        fired = [
            curve.extend(model.metric(curve.metric, sets[curve.set_number - 1]), rounds, rules)
            for curve in curves
        ]
        for check, flags in zip(CHECKS, zip(*fired, strict=True), strict=True):
            if any(flags):
                curve = curves[flags.index(True)]
                del model.rounds[rounds if check == "target" else curve.best :]
                return check, (curve.set_number, curve.metric)
    if rules.early_stopping_rounds:
        del model.rounds[min(curve.best for curve in curves) :]
    return None, None
