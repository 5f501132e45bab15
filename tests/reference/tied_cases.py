"""Random cases whose columns are hard to put in order: copies, indicators, paths and rings."""

import random

from .cases import PLAIN_SETTINGS, Case, usually
from .extended_cases import with_base_margins
from .rows import Row


def graph(rng, width):
    """Each row as the columns in which it is not 0. Several pieces are often alike."""
    rows, start = [], 0
    shape, size = None, None
    while start < width:
        if not shape or rng.random() < 0.4:
            shape, size = rng.choice(["alone", "path", "ring", "star", "any"]), rng.randint(2, 6)
        nodes = range(start, min(start + size, width))
        rows += {
            "alone": [[a] for a in nodes],
            "path": [[a, a + 1] for a in nodes[:-1]],
            "ring": [[a, nodes[i - 1]] for i, a in enumerate(nodes)],
            "star": [[nodes[0], a] for a in nodes[1:]],
            "any": [rng.choices(nodes, k=2) for _ in nodes],
        }[shape]
        start = nodes.stop
    return rows


def tied_case(seed):
    rng = random.Random(f"tied {seed}")
    width = rng.randint(4, 20)
    sources = [*range(width), *rng.choices(range(width), k=rng.choice([0, 1, 4]))]
    rng.shuffle(sources)
    mark = usually(rng, "1", "", "-2.5")
    weights = usually(rng, [1.0], [1.0, 1.0, 2.0], [0.5], [1.0, 2.0**32])
    # The last column may part the others' ties, and ties with none of them.
    last = usually(rng, ["0"], ["0", "0", "0", "7"])
    rows = [
        Row(
            [*(mark if source in marked else "0" for source in sources), rng.choice(last)],
            usually(rng, "1", "3", chance=0.9) if marked else "0",
            rng.choice(weights),
        )
        for marked in [*graph(rng, width), [], []]
    ]
    features = range(len(sources))
    categorical = set(usually(rng, [], features, rng.sample(features, 3)))
    directions = {i: rng.choice([-1, 0, 0, 1]) for i in features if i not in categorical}
    sets = [rng.sample(features, 3) for _ in range(2)]
    case = Case(rows, [], categorical, categorical, True, PLAIN_SETTINGS, [])
    if rng.random() < 0.2:
        case = with_base_margins(rng, case.changed(objective="multiclass"))
    return case.changed(
        colsample_bytree=0.7,
        monotone_constraints=usually(rng, None, directions),
        interaction_constraints=usually(rng, None, sets),
    )


def long_chain():
    """Refinement parts two of its 132 columns at a time, and so never gets to the last four.

    Those are two indicators and a copy of each.
    """
    marks = [[a, a + 1] for a in range(131)] + [[132, 133], [134, 135]]
    rows = [Row([str(int(index in marked)) for index in range(136)], "1") for marked in marks]
    return Case(rows, [], set(), set(), False, PLAIN_SETTINGS, []).changed(rounds=0)
