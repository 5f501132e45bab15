"""Random tables that have a column of every type."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

ROWS = 400
EPOCH = datetime.datetime(1970, 1, 1)


def typed_table(random):
    """A column of every type, with nulls; and those that are not categories, as plain numbers."""

    def draw(high, low=0):
        return random.integers(low, high, ROWS).tolist()

    def micro(count):
        return datetime.timedelta(microseconds=count)

    words = ["Oslo", " Århus", "a, b", 'a "b"', "a word of over twelve bytes"]
    kinds = {  # the Arrow type, the draws, their cells and their values
        "real": (pa.float64(), random.normal(size=ROWS).tolist(), float, float),
        "small": (pa.int8(), draw(99, -99), int, float),
        "long": (pa.int64(), draw(2**62, -(2**62)), int, float),
        "money": (
            pa.decimal128(12, 2),
            draw(10**9, -(10**9)),
            lambda n: Decimal(n) / 100,
            lambda n: n / 100,
        ),
        "flag": (pa.bool_(), draw(2), bool, float),
        "day": (
            pa.date32(),
            draw(40000, -20000),
            lambda n: (EPOCH + micro(n * 86400 * 10**6)).date(),
            lambda n: n * 86400.0,
        ),
        "instant": (
            pa.timestamp("us"),
            draw(2**51, -(2**50)),
            lambda n: EPOCH + micro(n),
            lambda n: n / 10**6,
        ),
        "zoned": (
            pa.timestamp("us", "Europe/Oslo"),
            draw(2 * 10**9),
            lambda n: datetime.datetime.fromtimestamp(n, datetime.UTC),
            float,
        ),
        "clock": (
            pa.time64("us"),
            draw(86400 * 1000),
            lambda n: (EPOCH + micro(1000 * n)).time(),
            lambda n: n / 1000,
        ),
        "span": (pa.duration("us"), draw(10**12, -(10**12)), micro, lambda n: n / 10**6),
        "word": (pa.string(), draw(len(words)), words.__getitem__, None),
        "level": (pa.dictionary(pa.int16(), pa.string()), draw(12), "shop {}".format, None),
    }
    columns, values, y = {}, {}, random.normal(size=ROWS)
    for name, (kind, draws, cell, value) in kinds.items():
        nulls = random.random(ROWS) < random.choice([0, 0.1])
        columns[name] = pa.array(
            [None if null else cell(n) for n, null in zip(draws, nulls, strict=True)], kind
        )
        y += np.array(draws) > np.median(draws)
        if value:
            values[name] = np.where(nulls, np.nan, list(map(value, draws)))
    return pa.table(columns | {"y": y}), pd.DataFrame(values | {"y": y})


def shuffled(table, random):
    return table.take(random.permutation(len(table))).select(
        random.permutation(table.column_names).tolist()
    )
