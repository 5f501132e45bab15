"""Training, and the model that it gives."""

import math
from dataclasses import dataclass, field

from . import sampling
from .arithmetic import Refused, exact_sum, on_grid
from .cuts import Categorical, Numeric
from .objectives import OBJECTIVES, metric
from .rows import weighty
from .splits import Grower, Term


@dataclass
class Settings:
    """Named as the options of `reprotree train` are. The page gives no defaults."""

    objective: str
    rounds: int
    learning_rate: float
    max_depth: int
    max_bin: int
    reg_lambda: float
    reg_alpha: float
    gamma: float
    min_child_weight: float
    max_cat_to_onehot: int
    subsample: float
    colsample_bytree: float
    seed: int
    grid_bits: int
    base_score: float | None


@dataclass
class Model:
    objective: object
    features: list
    base_margins: list
    rounds: list = field(default_factory=list)  # Each round is a list of one tree for each output.

    def margins(self, row):
        values = values_of(self.features, row)
        margins = self.base_margins
        for trees in self.rounds:
            margins = add_leaves(margins, trees, values)
        return margins

    def response(self, row):
        return self.objective.response(self.margins(row))

    def metric(self, name, rows):
        rows = weighty(rows)
        targets = [self.objective.target(row.label) for row in rows]
        weights = [row.weight for row in rows]
        return metric(name, self.objective, map(self.margins, rows), targets, weights)


def values_of(features, row):
    return [feature.value(cell) for feature, cell in zip(features, row.features, strict=True)]


def add_leaves(margins, trees, values):
    return [margin + tree.leaf_value(values) for margin, tree in zip(margins, trees, strict=True)]


def fit_features(rows, categorical, max_bin):
    _, integer_weights = on_grid([row.weight for row in rows], 62, keep_positive=True)
    return [
        Categorical(cells) if index in categorical else Numeric(cells, integer_weights, max_bin)
        for index, cells in enumerate(zip(*(row.features for row in rows), strict=True))
    ]


def train(rows, categorical, settings):
    """`categorical` holds the indices of the categorical features. May raise Refused."""
    rows = weighty(rows)
    every_row = range(len(rows))
    features = fit_features(rows, categorical, settings.max_bin)
    used = [index for index, feature in enumerate(features) if feature.is_used]
    objective = OBJECTIVES[settings.objective]([row.label for row in rows])
    values = [values_of(features, row) for row in rows]
    targets = [objective.target(row.label) for row in rows]
    weights = [row.weight for row in rows]
    if math.isinf(exact_sum(weights)):
        raise Refused("the sum of the weights is infinite")
    if objective.classes and len(objective.classes.values) == 1:
        raise Refused("the label has only one class")
    records = [sampling.record(used, values[i], targets[i], weights[i]) for i in every_row]
    identities = list(sampling.identities(records))

    model = Model(
        objective, features, objective.base_margins(targets, weights, settings.base_score)
    )
    margins = [model.base_margins for _ in rows]
    for round_ in range(settings.rounds):
        derivatives = [objective.derivatives(margins[i], targets[i]) for i in every_row]
        drawn_rows = sampling.draw_rows(settings, round_, identities)
        trees = []
        for output, pairs in enumerate(zip(*derivatives, strict=True)):
            gradients = [g * w for (g, _), w in zip(pairs, weights, strict=True)]
            hessians = [max(h, 1e-16) * w for (_, h), w in zip(pairs, weights, strict=True)]
            eg, gradients = on_grid(gradients, settings.grid_bits)
            eh, hessians = on_grid(hessians, settings.grid_bits, keep_positive=True)
            drawn_features = sampling.draw_features(settings, round_, output, used)
            grower = Grower(settings, {index: features[index] for index in drawn_features}, eg, eh)
            trees.append(
                grower.grow([Term(values[i], gradients[i], hessians[i]) for i in drawn_rows])
            )
        model.rounds.append(trees)
        margins = [add_leaves(margins[i], trees, values[i]) for i in every_row]
    return model
