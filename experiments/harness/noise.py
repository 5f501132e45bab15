"""How far a figure might move if it were measured again."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

from scipy.stats import t


def half_width(values: Sequence[float]) -> float:
    """Of Student's 95% interval for the mean; 0 for one value."""
    count = len(values)
    return float(t.ppf(0.975, count - 1) * stdev(values) / math.sqrt(count)) if count > 1 else 0


def band_of_geometric_mean(ratios: Sequence[float]) -> str:
    logs = [math.log(ratio) for ratio in ratios]
    ends = (math.exp(fmean(logs) + side * half_width(logs)) for side in (-1, 1))
    return " to ".join(f"{end:.3f}" for end in ends)


def range_of_ratio(above: Sequence[float], below: Sequence[float]) -> tuple[float, float]:
    """The least and the greatest that any two turns give."""
    return min(above) / max(below), max(above) / min(below)
