"""Seeded random tables and settings, leaning towards the corners of docs/numerics.md."""

import csv
import io
import math
import random
from dataclasses import asdict, replace
from typing import NamedTuple

from .boosting import Training
from .rows import Row, number, weighty
from .settings import Settings

LARGEST = 1.7976931348623157e308
EXTREMES = [-math.inf, -LARGEST, -1e308, -1.0, -1e-323, -5e-324, -0.0, 0.0]
EXTREMES += [5e-324, 1e-323, 1.5e-323, 2.5e-323, 1.0, 1e308, LARGEST, math.inf]
# The last two are in one order by their UTF-8 and in the other by their UTF-16.
WORDS = ["a", "ab", "abc", "b", "B", "Zebra", "x y", "x,y", 'q"q', "é", "ß", "木", "\uff5e", "🌲"]
NUMERALS = ["1", "1.0", "+1", "0", "-0", "2", "10", "1e1", "9", "-3", "-20", "0.5", "1e300"]

PLAIN_SETTINGS = Settings(
    objective="regression",
    rounds=2,
    learning_rate=0.5,
    max_depth=3,
    max_bin=256,
    reg_lambda=0.0,
    reg_alpha=0.0,
    gamma=0.0,
    min_child_weight=0.0,
    max_cat_to_onehot=1,
    subsample=1.0,
    colsample_bytree=1.0,
    seed=0,
    grid_bits=62,
    base_score=None,
)


class Case(NamedTuple):
    rows: list[Row]
    new_rows: list[Row]  # Not trained on: they hold new levels, and values at the thresholds.
    categorical: set[int]
    declared: set[int]  # The categorical features that the command line is told of.
    is_weighted: bool
    settings: Settings
    execution: list

    def changed(self, **settings):
        return self._replace(settings=replace(self.settings, **settings))

    def names(self):
        """They are not in the order of the features' indices, and fit any number of those."""
        return [
            f"{'xéZx'[index % 4]}{index * 7 % 1000}" for index in range(len(self.rows[0].features))
        ]

    def training(self, resumed=None):
        return Training(self.rows, self.names(), self.categorical, self.settings, resumed)

    def reference_model(self, resumed=None):
        return self.training(resumed).finish()

    def margin_names(self):
        return [f"m{k}" for k in range(len(self.rows[0].base_margins))]

    def as_csv(self, rows):
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        # The label comes first, so that no feature's index is its column's.
        grouped = rows[0].group is not None
        writer.writerow(
            ["y", *self.names(), *self.margin_names()] + ["w"] * self.is_weighted + ["g"] * grouped
        )
        for row in rows:
            cells = [row.label, *row.features, *map(repr, row.base_margins)]
            writer.writerow(cells + [repr(row.weight)] * self.is_weighted + [row.group] * grouped)
        return file.getvalue()

    def options(self):
        options = ["--header", "yes", "--label", "y", *self.execution]
        if self.is_weighted:
            options += ["--weight", "w"]
        if self.rows[0].group is not None:
            options += ["--group", "g"]
        if self.margin_names():
            options += ["--base-margin", ",".join(self.margin_names())]
        if self.declared:
            options += ["--categorical", ",".join(self.names()[i] for i in sorted(self.declared))]
        for name, value in asdict(self.settings).items():
            if value is not None:
                options += ["--" + name.replace("_", "-"), value]
        return options


def plain_case(table, categorical=(), **changes):
    """`table` has one feature, as "cell:label" or "cell:label:weight" for each row."""
    rows = []
    for written in table.split():
        cell, label, *weight = written.split(":")
        rows.append(Row([cell], label, *map(float, weight)))
    settings = replace(PLAIN_SETTINGS, **changes)
    return Case(rows, [], set(categorical), set(categorical), True, settings, [])


def usually(rng, usual, *others, chance=0.6):
    return usual if rng.random() < chance else rng.choice(others)


def numeric_cells(rng, count):
    spread = rng.choice([2, 3, 6, 20])
    draw = rng.choice(
        [
            lambda: rng.gauss(0, 1),
            lambda: rng.randint(-spread, spread),
            lambda: rng.randrange(spread),
            lambda: int(rng.expovariate(1 / spread)),  # Values that become heavy in turn.
            lambda: rng.choice([0.0, -0.0, 0.5, rng.uniform(-1, 1), rng.uniform(-1, 1)]),
            lambda: 1 + rng.randrange(spread) * 2.0**-52,  # Neighbours, with no double between.
            lambda: rng.choice(EXTREMES),
        ]
    )
    return [repr(draw()) for _ in range(count)]


def categorical_cells(rng, count):
    many = [f"level{index}" for index in range(count // 2 + 2)]
    pool = rng.choice([WORDS, WORDS, NUMERALS, NUMERALS, WORDS[:4] + NUMERALS[:6], many])
    size = rng.choice([2, 3, 4, 5, 8, len(pool)])
    return rng.choices(rng.sample(pool, min(size, len(pool))), k=count)


def feature_columns(rng, count, most):
    """Columns of cells, and the indices of the categorical ones."""
    columns, categorical = [], set()
    for index in range(min(rng.choice([1, 2, 3, 4, 5, 6, 10] if count < 100 else [1, 2, 3]), most)):
        if columns and rng.random() < 0.15:  # A copy, whose every gain is a tie.
            original = rng.randrange(index)
            cells, is_categorical = columns[original], original in categorical
        else:
            is_categorical = rng.random() < 0.4
            cells = (categorical_cells if is_categorical else numeric_cells)(rng, count)
            if rng.random() < 0.1:
                cells = cells[:1] * count
            missing_share = usually(rng, 0, 0.05, 0.05, 0.2, 0.2, 0.2, 0.5, 0.5, 1, chance=0.5)
            cells = ["" if rng.random() < missing_share else cell for cell in cells]
        columns.append(cells)
        if is_categorical:
            categorical.add(index)
    return columns, categorical


def signals(rng, columns):
    """For each row, a number that its features partly explain."""
    noise = rng.choice([0, 0.3, 1])
    totals = [rng.gauss(0, noise) for _ in columns[0]]
    for cells in rng.sample(columns, min(len(columns), 3)):
        effect = {cell: rng.gauss(0, 1) for cell in sorted(set(cells))}
        totals = [total + effect[cell] for total, cell in zip(totals, cells, strict=True)]
    return totals


def regression_labels(rng, signal, unit):
    offset = usually(rng, 0, 100, -1e9, 1e15, chance=0.75)
    if rng.random() < 0.4:  # Whole numbers make equal gains.
        signal = [float(round(value)) for value in signal]
    return [repr((value + offset) * unit) for value in signal]


def class_labels(rng, signal, class_count):
    codes = [str(code) for code in range(class_count)]
    numerals = rng.sample(["-1", "0", "1", "2.5", "9", "10"], class_count)
    names = rng.choice([codes, numerals, rng.sample(WORDS, class_count)])
    labels = [names[math.floor(value) % class_count] for value in signal]
    labels[:2] = names[:2]
    return labels


def row_weights(rng, count):
    """The first two are positive, as those rows hold two classes."""
    draw = rng.choice(
        [
            lambda: 1.0,
            lambda: float(rng.randint(1, 4)),
            lambda: 1 + rng.randrange(3) * 2.0**-51,  # The last bits decide a quantile.
            lambda: rng.uniform(0.1, 3),
            lambda: 10 ** rng.uniform(-3, 3),
            lambda: 10 ** rng.uniform(-25, 5),
            lambda: rng.choice([1.0, 1.0, 0.1, 1e-30, 5e-324]),
            lambda: rng.choice([1.0, 5e-324]),  # A row whose hessian underflows is unseen.
        ]
    )
    zero_share = rng.choice([0, 0.1, 0.4])
    return [0.0 if row >= 2 and rng.random() < zero_share else draw() for row in range(count)]


def random_settings(rng, objective, row_count, label_unit, weight_unit):
    """Penalties follow the units of the table, so that they decide some splits and not all."""
    narrowest = max(row_count - 1, 1).bit_length() + 1
    gradient_unit = min(label_unit * weight_unit, 1e300)
    base_scores = {
        "regression": [0.0, 0.0, -0.0, 0.5 * label_unit, -3 * label_unit],
        "binary": [0.5, 0.5, 0.1, 0.999, 1e-20, 1 - 2.0**-50],
        "multiclass": [0.0, -0.0, 0.5, -7.0, 1e6],
    }
    return Settings(
        objective=objective,
        rounds=rng.randint(1, 5 if row_count < 100 else 2),
        learning_rate=usually(rng, 0.3, 0.01, 0.5, 1.0, 1.0, rng.random(), 30.0, chance=0.3),
        max_depth=rng.choice([1, 2, 3, 4, 6] if row_count < 100 else [2, 3]),
        max_bin=rng.choice([2, 3, 4, 5, 7, 16, 256] if row_count < 100 else [8, 255, 256, 300]),
        reg_lambda=usually(rng, 1.0, 0.0, 0.0, 0.0, 0.0, 1e-9, 0.1, 5.5, chance=0.3) * weight_unit,
        reg_alpha=usually(rng, 0.0, 0.01, 0.3, 1.0) * gradient_unit,
        gamma=min(usually(rng, 0.0, 0.01, 0.25, 1.0) * gradient_unit * label_unit, 1e300),
        min_child_weight=usually(rng, 0.0, 0.01, 0.25, 1.0, 1.0, 2.0, chance=0.5) * weight_unit,
        max_cat_to_onehot=rng.choice([1, 1, 3, 4, 5, 100]),
        subsample=usually(rng, 1.0, 0.05, 0.5, 0.5, 0.7, 0.9, 1 - 2.0**-53),
        colsample_bytree=usually(rng, 1.0, 0.1, 1 / 3, 0.5, 0.6, 2 / 3, 0.7, 0.99),
        seed=rng.choice([0, 1, 2**32, 2**63, 2**64 - 1, rng.getrandbits(64)]),
        grid_bits=usually(rng, 62, narrowest, narrowest + 2, 12, 16, 24, 31, 32, 53, 54, 61),
        base_score=usually(rng, None, *base_scores[objective]),
        numerics=usually(rng, 2, 1, chance=0.8),
        column_order=usually(rng, None, "content", "given", chance=0.7),
        many_levels=usually(rng, None, 0, 1, 2, 4, 9),
        keep_levels=usually(rng, None, "used", "all"),
        min_level_rows=usually(rng, 2, 1, 1, 3, 5),
        max_set_levels=usually(rng, "auto", 2, 3, 6),
        level_folds=usually(rng, 5, 1, 2),
        level_penalty=usually(rng, 3.0, 0.0, 0.3),
        split_shrinkage=usually(rng, None, "auto", 0.0, 0.7, 3.0, 1e3),
        step_rule=usually(rng, None, "guarded", "newton"),
        stop_on=usually(rng, None, "last", "any"),
    )


def unseen_rows(rng, rows, categorical):
    """Rows that mix the table's cells with missing ones, new levels, and likely thresholds."""

    def cell(index):
        known = [row.features[index] for row in rows]
        if index in categorical:
            return usually(rng, rng.choice(known), "", "77", "new", "1.00")
        values = sorted({number(cell) for cell in known} - {None}) or [0.0]
        place = rng.randrange(len(values))
        middle = values[place - 1] / 2 + values[place] / 2
        between = "" if math.isnan(middle) else repr(middle)
        return usually(rng, between, "", rng.choice(known), repr(rng.choice(EXTREMES)))

    return [row._replace(features=[*map(cell, range(len(row.features)))]) for row in rows[:1] * 12]


def is_text(rows, index):
    """Whether a feature is plainly categorical without being declared so."""
    cells = {row.features[index] for row in weighty(rows)} - {""}
    return set(map(number, cells)) == {None}


def random_case(seed, count=None, most_features=10):
    """`count` is the number of rows, before some are repeated."""
    rng = random.Random(seed)
    objective = rng.choice(["regression", "binary", "multiclass"])
    count = count or usually(rng, rng.randint(12, 70), 2, 4, 8, 8, 16, 16, 32, 64, 330, chance=0.7)
    columns, categorical = feature_columns(rng, count, most_features)
    signal = signals(rng, columns)

    label_unit = 1.0
    if objective == "regression":
        label_unit = usually(rng, 1.0, 1e-320, 1e-300, 1e-150, 1e-9, 1e9, 1e150, 1e270)
        labels = regression_labels(rng, signal, label_unit)
    elif objective == "binary" and rng.random() < 0.05:
        labels = [rng.choice("01")] * count
    else:
        labels = class_labels(rng, signal, 2 if objective == "binary" else rng.randint(2, 5))

    is_weighted = rng.random() < 0.5
    weights, weight_unit = [1.0] * count, 1.0
    if is_weighted:
        huge = min(1e200, 1e276 / label_unit)  # Gradients stay finite.
        weight_unit = usually(rng, 1.0, 5e-324, 1e-315, 1e-200, 1e-6, 1e6, huge, chance=0.7)
        weights = [w and max(w * weight_unit, 5e-324) for w in row_weights(rng, count)]

    rows = [
        Row(cells, label, w) for label, w, *cells in zip(labels, weights, *columns, strict=True)
    ]
    if rng.random() < 0.35:
        rows += rng.choices(rows[: count // 3 + 1], k=count // 2)
    rng.shuffle(rows)

    declared = {index for index in categorical if rng.random() < 0.5 or not is_text(rows, index)}
    execution = ["--threads", rng.randint(1, 4)]
    execution += rng.choice([[], ["--isa", "portable"]])
    execution += ["--evaluator", rng.choice(["device-wide", "per-segment"])]
    settings = random_settings(rng, objective, len(rows), label_unit, weight_unit)
    new_rows = unseen_rows(rng, rows, categorical)
    return Case(rows, new_rows, categorical, declared, is_weighted, settings, execution)
