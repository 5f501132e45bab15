"""Random cases with many-levelled features, most of which tell something about the label."""

import random

from .cases import WORDS, plain_case, unseen_rows, usually
from .extended_cases import extended_case
from .rows import number, weighty


def levelled(table, **changes):
    """A `plain_case` whose feature is categorical, and many-levelled from three levels."""
    return plain_case(table, [0], **{"many_levels": 3, "level_penalty": 0.1, **changes})


def hundred_levels(rate):
    """Their effects are exponential at this rate, often equal, and higher from 9 rows on."""
    rng = random.Random(1)
    counts = [rng.choice([2, 2, 2, 2, 3, 3, 8, 9, 10]) for _ in range(100)]
    effects = [int(rng.expovariate(rate)) + 3 * (count > 8) for count in counts]
    rows = [
        f"{k}:{0.7 * (effects[k] + rng.randrange(3))}" for k in range(100) for _ in range(counts[k])
    ]
    return levelled(" ".join(rows), rounds=1, max_depth=6, max_set_levels=2)


def level_cells(rng, rows):
    """Neighbouring levels go to like labels. Some levels are common, and some have one row."""
    count, blur = rng.choice([3, 5, 8, 9, 10, 16]), rng.choice([0, 0.1, 0.1, 0.3, 3])
    spell = rng.choice(["{}".format, "{}.5".format, lambda k: f"{WORDS[k % len(WORDS)]}{k}"])
    levels = rng.sample(range(count), count)
    labels = sorted({row.label for row in rows}, key=label_order)
    alone, missing = usually(rng, 0, 0.1, 0.1, 0.45, 0.55), usually(rng, 0, 0.1, 0.3)
    skew = rng.choice([1, 1, 2])

    def cell(position, row):
        if rng.random() < missing:
            return ""
        if rng.random() < alone:
            return usually(rng, spell(100 + position), f"text{position}", chance=0.98)
        place = (labels.index(row.label) + rng.random()) / len(labels) + rng.gauss(0, blur)
        return spell(levels[min(int((place % 1) ** skew * count), count - 1)])

    return [cell(position, row) for position, row in enumerate(rows)]


def label_order(label):
    value = number(label)
    return value is None, value or 0, label


def level_case(seed):
    rng = random.Random(f"levels {seed}")
    case = extended_case(seed, count=rng.randint(30, 70), most_features=2)
    rows, added = case.rows, set()
    for _ in range(rng.choice([1, 2, 2, 3])):
        added.add(len(rows[0].features))
        cells = zip(rows, level_cells(rng, rows), strict=True)
        rows = [row._replace(features=[*row.features, cell]) for row, cell in cells]
    rows += rng.choices(rows, k=usually(rng, 0, 15))
    categorical, features = case.categorical | added, range(len(rows[0].features))
    sets = [rng.sample(features, 2) for _ in range(2)]
    return case._replace(
        rows=rows,
        new_rows=unseen_rows(rng, weighty(rows), categorical),
        categorical=categorical,
        declared=case.declared | added,
    ).changed(
        rounds=rng.randint(2, 3),
        grid_bits=max(case.settings.grid_bits, 9),
        many_levels=usually(rng, 3, 9, 5, 8),
        level_folds=usually(rng, 5, 1, 2, 3, 3, 64),
        level_penalty=usually(rng, 0.3, 0.0, 1.1, 3.0, chance=0.4),
        interaction_constraints=usually(rng, None, sets, chance=0.8),
    )
