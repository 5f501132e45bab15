"""Training, and the model that it gives."""

import math
from dataclasses import dataclass, field, replace
from functools import cache

from . import column_order, noise, ranking, sampling
from .arithmetic import Refused, exact_sum, exp, in_turn, integer_weights, log, mean, on_grid
from .features import Categorical, Numeric
from .growth import Grower
from .inputs import LevelInput, inputs_of, is_counted, stored_tree
from .leaves import Finisher
from .metrics import metric
from .objectives import OBJECTIVES
from .rows import number, weighty
from .scores import Sample
from .splits import Splitter, Term, branches
from .voting import VotingSplitter


@dataclass
class Model:
    objective: object
    base_margins: list
    row_hessian: float = 1.0  # Of its first rows.
    features: dict = field(default_factory=dict)  # This and the next are by the features' indices.
    ranks: dict = field(default_factory=dict)
    first_noise: dict = field(default_factory=dict)  # By output.
    rounds: list = field(default_factory=list)  # Each round is a list of one tree for each output.

    def values(self, row):
        return [self.features[index].value(cell) for index, cell in enumerate(row.features)]

    def starting_margins(self, row):
        return [margin + 0.0 for margin in row.base_margins or self.base_margins]

    def margins(self, row, values=None):
        values, margins = values or self.values(row), self.starting_margins(row)
        for trees in self.rounds:
            margins = add_leaves(margins, trees, values)
        return margins

    def response(self, row):
        return self.objective.response(self.margins(row))

    def metric(self, name, rows):
        rows = weighty(rows)
        return metric(name, self.objective, rows, [*map(self.margins, rows)])

    def branches_on(self, feature):
        trees = [tree for trees in self.rounds for tree in trees]
        return [node for tree in trees for node in branches(tree) if node.split.index == feature]


def add_leaves(margins, trees, values):
    return [margin + tree.leaf_value(values) for margin, tree in zip(margins, trees, strict=True)]


def empty_model(rows, settings):
    objective = OBJECTIVES[settings.objective]([row.label for row in rows], settings)
    if objective.classes and len(objective.classes.values) == 1:
        raise Refused("the label has only one class")
    if rows[0].base_margins:
        return Model(objective, [0.0] * objective.outputs)
    targets, weights = [objective.target(row.label) for row in rows], [row.weight for row in rows]
    return Model(objective, objective.base_margins(targets, weights, settings.base_score))


def row_hessian(rows, weights, settings):
    """The `auto` of reg-lambda and min-child-weight."""
    c = 1.0
    if settings.objective in ("poisson", "tweedie"):
        labels = [number(row.label) for row in rows]
        m, s = mean(labels, weights), mean([float(y > 0) for y in labels], weights)
        P = settings.tweedie_variance_power if settings.objective == "tweedie" else 1
        c = exp((2 - P) * log(m / s)) if 0 < m < s else 1.0
    return min(exact_sum(weights) / len(rows), 1.0) * c


class Training:
    """`categorical` holds the indices of the categorical features. May raise Refused.

    If it is given a model, it resumes that one, in place.
    """

    def __init__(self, rows, names, categorical, settings, model=None):
        self.rows = rows = weighty(rows)
        self.weights = [row.weight for row in rows]
        if math.isinf(exact_sum(self.weights)):
            raise Refused("the sum of the weights is infinite")
        hessian = model.row_hessian if model else row_hessian(rows, self.weights, settings)
        self.settings = settings = settings.resolved(hessian)
        self.integer_weights = integer_weights(self.weights)
        self.model = model = model or empty_model(rows, settings)
        model.row_hessian = hessian
        self.targets = [model.objective.target(row.label) for row in rows]
        self.gradient_weights = [
            w * settings.scale_pos_weight if y == 1 else w
            for w, y in zip(self.weights, self.targets, strict=True)
        ]

        features = [self.feature(index, index in categorical) for index in range(len(names))]
        order = column_order.in_order(features, names, rows, self.targets, settings)
        model.features = dict(enumerate(features))
        model.ranks = column_order.ranks(order, model.ranks if model.rounds else {}, settings)
        self.used = {model.ranks[index]: index for index in sorted(order, key=model.ranks.get)}
        columns = {rank: features[index].column for rank, index in self.used.items()}
        self.identities = sampling.identities(rows, columns, self.targets)

        many = any(getattr(features[index], "is_many_levelled", False) for index in order)
        self.is_counted = many and is_counted(settings, self.weights, features, self.targets)
        if self.is_counted:
            most = 4095 if settings.max_set_levels == "auto" else settings.max_set_levels
            changes = {"max_set_levels": most, "level_penalty": settings.level_penalty / 3}
            self.settings = settings = replace(settings, level_folds=1, **changes)
        samples = cache(self.samples)
        self.inputs = [
            input_
            for index in self.used.values()
            for input_ in inputs_of(index, features[index], settings, samples, self.identities)
        ]
        self.values = [[input_.column[row] for input_ in self.inputs] for row in range(len(rows))]
        self.cut(self.integer_weights)
        self.margins = [*map(self.earlier_margins, range(len(rows)))]

    def earlier_margins(self, row):
        values = self.model.values(self.rows[row])
        for input_ in self.inputs:
            if isinstance(input_, LevelInput):
                values[input_.feature] = input_.shown[row]
        return self.model.margins(self.rows[row], values)

    def feature(self, index, is_categorical):
        cells = [row.features[index] for row in self.rows]
        if not is_categorical:
            return Numeric(cells)
        apart = set().union(*(node.split.apart for node in self.model.branches_on(index)))
        return Categorical(cells, self.settings, self.model.features.get(index), apart)

    def cut(self, weights):
        max_bin = None if self.settings.tree_method == "exact" else self.settings.max_bin
        for input_ in self.inputs:
            if input_.is_numeric:
                input_.cut(weights, max_bin)

    def weighted_pairs(self, margins):
        """For each output, the gradients and the hessians."""
        if self.settings.objective == "ranking":
            k = self.settings.lambdarank_num_pair_per_sample
            pairs = ranking.derivatives(self.rows, margins, self.targets, self.identities, k)
        else:
            pairs = map(self.model.objective.derivatives, margins, self.targets)
        weighted = [
            [(g * w, max(h, 1e-16) * w) for g, h in row]
            for row, w in zip(pairs, self.gradient_weights, strict=True)
        ]
        return [tuple(zip(*output, strict=True)) for output in zip(*weighted, strict=True)]

    def samples(self):
        folds = sampling.folds(self.settings, self.rows, self.identities)
        pairs = self.weighted_pairs([*map(self.model.starting_margins, self.rows)])
        return [
            [*map(Sample, folds, on_grid(g, 62)[1], on_grid(h, 62, keep_positive=True)[1])]
            for g, h in pairs
        ]

    def offered(self, output, depth, name):
        """The inputs of the features that a node draws."""
        names = output, 2**32 * depth + output, name
        ranks = sampling.draw_features(self.settings, len(self.model.rounds), self.used, names)
        drawn = [self.used[rank] for rank in ranks]
        return [
            index
            for index, input_ in enumerate(self.inputs)
            if input_.feature in drawn and input_.output in (None, output)
        ]

    def tree(self, output, gradients, hessians, drawn_rows):
        settings, model = self.settings, self.model
        grid = {"bits": settings.grid_bits, "bound": settings.grid_bound}
        eg, g = on_grid(gradients, **grid)
        eh, h = on_grid(hessians, **grid, keep_positive=True)
        residuals = [y - margins[0] for y, margins in zip(self.targets, self.margins, strict=True)]
        shards = [row.shard for row in self.rows]
        terms = [
            *map(Term, self.values, g, h, residuals, self.weights, self.integer_weights, shards)
        ]
        drawn = {row: terms[row] for row in drawn_rows}

        splits = sum(len(branches(trees[output])) for trees in model.rounds)
        first = model.first_noise.get(output)
        model.first_noise[output], unit, doubt, dispersion = noise.measure(
            settings, eg, gradients, self.gradient_weights, drawn, first, splits, self.is_counted
        )
        splitter = Splitter(settings, self.inputs, eg, eh, unit)
        if settings.tree_learner == "voting":
            splitter = VotingSplitter(settings, self.inputs, eg, eh, unit, shards)
        root = Grower(splitter, self.offered, output).grow([*drawn.values()])
        return Finisher(splitter, model.objective, doubt, dispersion).tree(root, root.bounds)

    def add_round(self):
        pairs = self.weighted_pairs(self.margins)
        if self.settings.tree_method == "approx":
            by_row = zip(*(hessians for _, hessians in pairs), strict=True)
            self.cut(integer_weights([max(in_turn(row), 5e-324) for row in by_row]))
        drawn = sampling.draw_rows(self.settings, len(self.model.rounds), self.identities)
        trees = [self.tree(output, *pair, drawn) for output, pair in enumerate(pairs)]
        self.model.rounds.append([stored_tree(tree, self.inputs) for tree in trees])
        self.margins = [
            add_leaves(m, trees, v) for m, v in zip(self.margins, self.values, strict=True)
        ]

    def finish(self):
        while len(self.model.rounds) < self.settings.rounds:
            self.add_round()
        return self.model
