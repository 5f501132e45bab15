"""One mixed table, in the forms that Python holds it."""

import numpy as np
import pandas as pd

SAMPLING = {"rounds": 6, "subsample": 0.7, "colsample_bynode": 0.8, "seed": 5}


def numbers(rows=600, features=6, seed=1):
    """Features with zeros, missing cells and duplicate rows, all exact in float32; and a label."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, features)).astype(np.float32).astype(np.float64)
    y = x[:, 0] * x[:, 1] + np.abs(x[:, 2]) + random.normal(size=rows) / 3
    x[random.random(x.shape) < 0.4] = 0
    x[random.random(x.shape) < 0.05] = np.nan
    x[-20:], y[-20:] = x[:20], y[:20]
    return x, y


def mixed(rows=600, seed=1):
    """A DataFrame with text, whole numbers and a weight `w`, and the label `y`."""
    random = np.random.default_rng(seed)
    x, y = numbers(rows, 3, seed)
    frame = pd.DataFrame(x, columns=["a", "b", "c"])
    town = random.integers(0, 7, rows)
    names = np.array(["Oslo", "Århus", "Zug", "ayr", "Nice", "Bath", None], object)
    frame["town"] = pd.Series(names[town], dtype="str")
    frame["count"] = random.integers(0, 9, rows)
    frame["w"] = random.integers(0, 4, rows) / 2
    frame["y"] = y + town % 3 + frame["count"] / 4
    return frame


def shops(rows=900, seed=1):
    """Many-levelled columns: shops and items that have effects of their own, and identifiers."""
    random = np.random.default_rng(seed)
    shop, item, x = random.integers(0, 30, rows), random.zipf(1.4, rows), random.normal(size=rows)
    return pd.DataFrame(
        {
            "shop": [f"shop<{number}>" for number in shop],
            "item": [f"item<{number}>" for number in item],
            "id": [f"id<{seed}.{row}>" for row in range(rows)],
            "x": x,
            "y": np.sin(shop) + np.cos(item) + x / 2 + random.normal(size=rows) / 3,
        }
    )


def same_bits(a, b):
    a, b = np.asarray(a), np.asarray(b)
    return a.dtype == b.dtype and a.shape == b.shape and a.tobytes() == b.tobytes()


def flags(settings):
    return [f"--{name}={value}" for name, value in settings.items()]
