"""Terms that are hard to add."""

import numpy as np
from numpy.typing import DTypeLike

from .._calls import c_type, check_sum, pointer
from .._native import lib
from .._terms import Terms
from ._oracle import require_mpfr


def ill_conditioned(
    count: int, condition: float, *, seed: int = 0, dtype: DTypeLike = np.float64
) -> Terms:
    """Terms whose sum has this condition number within a factor of 2, the same on any machine."""
    require_mpfr()
    x = np.empty(count, dtype)
    check_sum(lib.rs_generate_sum(pointer(x), c_type(dtype), x.size, condition, seed))
    return x


def ill_conditioned_pair(
    count: int, condition: float, *, seed: int = 0, dtype: DTypeLike = np.float64
) -> tuple[Terms, Terms]:
    """The same for a dot product."""
    require_mpfr()
    x, y = np.empty(count, dtype), np.empty(count, dtype)
    check_sum(lib.rs_generate_dot(pointer(x), pointer(y), c_type(dtype), x.size, condition, seed))
    return x, y
