"""Sums, grids, exp and log, and the IEEE 754 results for which Python would raise an error."""

import math
from fractions import Fraction
from functools import reduce
from operator import add

LN2_HIGH = float.fromhex("0x1.62e42feep-1")
LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
INVERSE_LN2 = float.fromhex("0x1.71547652b82fep+0")
SQRT_HALF = float.fromhex("0x1.6a09e667f3bcdp-1")


class Refused(Exception):
    """The page calls this input an error."""


def scale(x, exponent):
    try:
        return math.ldexp(x, exponent)
    except OverflowError:
        return math.copysign(math.inf, x)


def divide(x, y):
    return x / y if y != 0 else x * math.copysign(math.inf, y)


def in_turn(terms):
    return reduce(add, terms, 0.0)


def units(x):
    """A finite double is a whole number of 2^-1074. Those add faster than fractions do."""
    numerator, denominator = x.as_integer_ratio()
    return numerator << 1075 - denominator.bit_length()


def exact_sum(terms):
    if not all(map(math.isfinite, terms)):
        return sum(x for x in terms if not math.isfinite(x))
    if all(x == 0 for x in terms):
        return sum(terms, -0.0)
    total = sum(map(units, terms))
    try:
        return total / (1 << 1074)
    except OverflowError:
        return math.inf if total > 0 else -math.inf


def mean(terms, weights):
    weighted = [term * weight for term, weight in zip(terms, weights, strict=True)]
    return exact_sum(weighted) / exact_sum(weights) + 0.0


def on_grid(terms, bits, *, keep_positive=False, bound="signs"):
    """The exponent of the terms' grid, and each term as a whole number of its steps."""
    if not all(map(math.isfinite, terms)):
        raise Refused("a term is not finite")
    if len(terms) > 2 ** (bits - 1):
        raise Refused("the grid is too narrow for so many terms")
    exact = [*map(units, terms)]
    reach = max(sum(x for x in exact if x > 0), sum(-x for x in exact if x < 0))
    if bound == "largest":
        reach = len(terms) * max(map(abs, exact))
    least_step = math.ceil(Fraction(reach, 2**bits - len(terms)))
    # 2^k is at least a whole number N from k = the bit length of N - 1 onwards.
    exponent = max(least_step - 1, 0).bit_length() - 1074
    # Scaling is exact unless it underflows, and such a term rounds to 0 either way.
    return exponent, [round(scale(x, -exponent)) or int(keep_positive and x > 0) for x in terms]


def integer_weights(weights):
    return on_grid(weights, 62, keep_positive=True)[1]


def quantile(values, weights, alpha):
    """The weights are integers."""
    target, below = Fraction(alpha) * sum(weights), 0
    distinct = sorted({value + 0.0 for value in values})
    for place, value in enumerate(distinct):
        below += sum(w for v, w in zip(values, weights, strict=True) if v == value)
        if below >= target:
            return value / 2 + distinct[place + 1] / 2 + 0.0 if below == target else value
    return 0.0


def within(x, lower, upper):
    return lower if x < lower else min(x, upper)


def exp(x):
    x = min(max(x, -750.0), 710.0)
    k = round(x * INVERSE_LN2)
    high, low = x - k * LN2_HIGH, k * LN2_LOW
    r = high - low
    q = 1 / math.factorial(13)
    for j in range(12, 1, -1):
        q = q * r + 1 / math.factorial(j)
    return scale(1 + (high + (r * r * q - low)), k)


def log(x):
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else x if x > 0 else math.nan
    m, k = math.frexp(x)
    if m < SQRT_HALF:
        m, k = 2 * m, k - 1
    f = m - 1
    s = f / (2 + f)
    z, half = s * s, 0.5 * f * f
    q = 2 / 23
    for j in range(21, 1, -2):
        q = q * z + 2 / j
    tail = s * (half + z * q) + k * LN2_LOW
    return k * LN2_HIGH + (f - (half - tail))
