"""Finding a function's order of addition, after Xie, Gao, Wang and Xue's FPRev.

Two terms are made huge and opposite, and some others tiny. A tiny term is lost if it meets either
huge one before those two meet each other. So the result counts the tiny terms that lie outside the
least subtree which holds both.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .._calls import c_type
from .._gpu import on_host

Nodes: TypeAlias = list[tuple[int, ...]]  # node n + i has the children nodes[i]; below n are terms

# For each rs_type: its bits of precision, and the exponents of a huge term and a tiny one. Wide
# types keep well within float32's normal range, in case the function converts or flushes them.
_FORMATS = [(53, 120, -100), (24, 120, -100), (11, 15, -24), (8, 120, -100)]


class Prober:
    def __init__(self, function: Callable[..., Any], n: int, dtype: np.dtype[Any]) -> None:
        self.function, self.n, self.dtype = function, n, dtype
        self.precision, self.top, self.bottom = _FORMATS[c_type(dtype)]
        self.calls = 0

    def call(self, terms: Any) -> float:
        self.calls += 1
        result = np.asarray(on_host(self.function(terms.astype(self.dtype))))
        if result.size != 1:
            raise ValueError(f"the function must give one number, not shape {result.shape}")
        return float(result.item())

    def survivors(self, i: int, j: int, tiny: Sequence[int], exponent: int | None = None) -> int:
        """Of some tiny terms, so few at a time that any type can count them."""
        unit, count = 2.0 ** (self.bottom if exponent is None else exponent), 0
        at_once = 2 ** min(self.precision, 24)
        for first in range(0, len(tiny), at_once):
            terms = np.zeros(self.n)
            terms[tiny[first : first + at_once]] = unit
            terms[i], terms[j] = 2.0**self.top, -(2.0**self.top)
            found = self.call(terms) / unit
            if not (found.is_integer() and 0 <= found <= at_once):
                raise ValueError("the function does not add its terms; a mean must be times n")
            count += int(found)
        return count

    def add_subtree(self, nodes: Nodes, terms: list[int], draws: random.Random) -> int:
        """Returns its root. One term's ancestors sort the others into the subtrees beside them."""
        pivot = draws.choice(terms)
        by_ancestor, tiny = defaultdict(list), np.array(terms)
        for other in terms:
            if other != pivot:
                by_ancestor[self.survivors(pivot, other, tiny)].append(other)  # type: ignore[arg-type]
        root, outside = pivot, len(terms) - 1
        for survivors, beside in sorted(by_ancestor.items(), reverse=True):
            outside -= len(beside)
            is_exact = survivors == len(terms) - 2  # the step that they share loses nothing
            if survivors != outside and not is_exact:
                raise NoTree
            children = beside if is_exact else [self.add_subtree(nodes, beside, draws)]
            if children[0] >= self.n:
                first, second = (self.any_term(nodes, child) for child in nodes[-1][:2])
                if not self.survivors(first, second, [pivot]):  # all meet in one step
                    children = list(nodes.pop())
            nodes.append((root, *children))
            root = self.n + len(nodes) - 1
        return root

    def any_term(self, nodes: Nodes, node: int) -> int:
        while node >= self.n:
            node = min(nodes[node - self.n])
        return node

    def bits_kept(self, i: int, j: int, tiny: int) -> int | None:
        """The precision of the steps from a tiny term to where two huge ones cancel. None if it
        is more than the type's range can show."""
        kept, lost = 0, self.top - self.bottom + 1
        while lost - kept > 1:
            middle = (kept + lost) // 2
            terms = np.zeros(self.n)
            terms[[i, j, tiny]] = 2.0**self.top, -(2.0**self.top), 2.0 ** (self.top - middle)
            is_kept = self.call(terms) == terms[tiny]
            kept, lost = (middle, lost) if is_kept else (kept, middle)
        return None if kept == self.top - self.bottom else lost


class NoTree(Exception):
    """The probes contradict each other."""
