"""The order in which a function adds, as a tree to print, plot and compare."""

import operator
import random
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike
from threadpoolctl import threadpool_limits

from .._plots import axes_or_new
from ._probes import Nodes, NoTree, Prober

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEASURED_STEPS = 6  # whose precision is found, from the first to the last
_REPLAYS = 4


@dataclass(frozen=True, repr=False)
class SummationTree:
    """It prints as nested brackets round the terms' indices, and equals one that prints alike.

    A bracket of more than two is one step with no order that shows, as in an exact sum.
    """

    n: int
    steps: tuple[tuple[int, ...], ...]  # what each adds: term i is i, and step s is n + s
    precisions: tuple[int, ...] = field(compare=False)  # in bits, of the steps that were measured
    replays: bool | None = field(compare=False)  # whether adding so gave the function's own bits

    @property
    def precision(self) -> int | None:
        """The widest accumulator's bits. None if it lost nothing, or there are under 3 terms."""
        return max(self.precisions, default=None)

    @property
    def depth(self) -> int:
        """The most steps that any term passes through."""
        return self._heights()[-1]

    def _heights(self) -> list[int]:
        heights = [0] * self.n
        for step in self.steps:
            heights.append(1 + max(heights[child] for child in step))
        return heights

    def _pieces(self, node: int) -> Iterator[int | str]:
        waiting: list[int | str] = [node]
        while waiting:
            piece = waiting.pop()
            if isinstance(piece, str) or piece < self.n:
                yield piece
            else:
                first, *others = self.steps[piece - self.n]
                waiting += [")", *(p for c in others[::-1] for p in (c, " ")), first, "("]

    def _spell(self, node: int, most: int | None = None) -> str:
        text = "".join(map(str, self._pieces(node)))
        return (
            text if not most or len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"
        )

    def __str__(self) -> str:
        return self._spell(self.n + len(self.steps) - 1)

    __repr__ = __str__

    def _among_first(self, n: int) -> "SummationTree":
        """What is left if the later terms are 0."""
        names: list[int | None] = [term if term < n else None for term in range(self.n)]
        nodes: Nodes = []
        for step in self.steps:
            children = tuple(name for child in step if (name := names[child]) is not None)
            nodes += [children] if len(children) > 1 else []
            names.append(n + len(nodes) - 1 if len(children) > 1 else next(iter(children), None))
        return SummationTree(n, _in_order(nodes, n), self.precisions, None)

    def difference(self, other: "SummationTree") -> str | None:
        """A sentence on the first way in which they differ, or None.

        If the lengths differ, it compares the terms that both have. Trees that then agree give the
        same sum for the shorter terms as for those padded with zeros.
        """
        n = min(self.n, other.n)
        ours, theirs = self._among_first(n), other._among_first(n)
        for index, (a, b) in enumerate(zip(ours.steps, theirs.steps, strict=False)):
            if a != b:
                spelled = ours._spell(n + index, 60), theirs._spell(n + index, 60)
                return f"the order differs: one adds {spelled[0]} where the other adds {spelled[1]}"
        if n > 2 and self.precisions != other.precisions:
            bits = (" and ".join(map(str, tree.precisions)) or "all" for tree in (self, other))
            return "the precision differs: one keeps {} bits, and the other {}".format(*bits)
        return None

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The terms lie along the bottom as they print, and each step above those that it adds."""
        ax, heights = axes_or_new(ax), self._heights()
        terms = [piece for piece in self._pieces(len(heights) - 1) if isinstance(piece, int)]
        places = [float(place) for place in np.argsort(terms)]
        xs, ys = [], []
        for step in self.steps:
            places.append(float(np.mean([places[child] for child in step])))
            top = heights[len(places) - 1]
            for child in step:
                xs += [places[child], places[child], places[-1], np.nan]
                ys += [heights[child], top, top, np.nan]
        ax.plot(xs, ys, linewidth=0.8)
        shown = range(0, self.n, (self.n - 1) // 32 + 1)
        ax.set_xticks(shown, [str(terms[place]) for place in shown])
        ax.set(xlabel="term", ylabel="steps", ylim=(0, None))
        return ax


def _in_order(nodes: Nodes, n: int) -> tuple[tuple[int, ...], ...]:
    """Renumbers steps so that equal trees are equal: each child goes by its first term, and each
    step by its last term and then by its size."""
    firsts, ranks = list(range(n)), [(term, 1) for term in range(n)]
    for children in nodes:
        firsts.append(min(firsts[child] for child in children))
        ranks.append((max(ranks[c][0] for c in children), sum(ranks[c][1] for c in children)))
    order = sorted(range(n, n + len(nodes)), key=ranks.__getitem__)
    names = {old: n + place for place, old in enumerate(order)}
    return tuple(
        tuple(names.get(child, child) for child in sorted(nodes[old - n], key=firsts.__getitem__))
        for old in order
    )


def _measure(prober: Prober, steps: Nodes) -> set[int]:
    """A tiny term meets one huge term in a step, and the other in the step after."""
    parents = {child: step for step in steps for child in step}
    trios = []
    for node, step in enumerate(steps, prober.n):
        beside = [child for child in parents.get(node, ()) if child != node]
        if len(step) > 2 or beside:
            trios.append([prober.any_term(steps, own) for own in [*step, *beside][:3]])
    chosen = trios[:: len(trios) // _MEASURED_STEPS + 1] + trios[-1:]
    found = {prober.bits_kept(huge, other, tiny) for huge, tiny, other in chosen}
    return {bits for bits in found if bits is not None}


def _rounded(value: Fraction, bits: int) -> Fraction:
    """Its denominator is a power of two."""
    ulp = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() + 1 - bits)
    return round(value / ulp) * ulp


def _replays(prober: Prober, steps: Nodes, bits: int | None) -> bool:
    """The result may be rounded to the terms' type at the end."""
    draws = np.random.default_rng(0)
    for _ in range(_REPLAYS):
        terms = draws.uniform(1, 2, prober.n) * draws.choice([-4, -1, -0.25, 0.25, 1, 4], prober.n)
        sums = list(map(Fraction, terms.astype(prober.dtype).astype(float)))
        for step in steps:
            total = sum((sums[child] for child in step), Fraction())
            sums.append(_rounded(total, bits) if bits else total)
        endings = (float(_rounded(sums[-1], last)) for last in (prober.precision, 24, 53))
        if prober.call(terms) not in endings:
            return False
    return True


def summation_tree(
    function: Callable[..., Any],
    n: int,
    dtype: DTypeLike = np.float64,
    *,
    threads: int | None = None,
) -> SummationTree:
    """The order in which `function(x)` adds the n terms of `x`, and its accumulator's precision.

    It is called some n log n times, or more for a 16-bit type. For a dot product or a matrix
    product, give a function that multiplies by ones. `threads` limits OpenMP and BLAS meanwhile.
    A function whose order depends on its terms or varies, or that compensates, has no such tree.
    """
    if operator.index(n) < 1:
        raise ValueError(f"n must be at least 1, not {n}")
    prober = Prober(function, n, np.dtype(dtype))
    nodes: Nodes = []
    with nullcontext() if threads is None else threadpool_limits(threads):
        if prober.call(np.arange(n) % 5 == n // 2 % 5) != len(range(n // 2 % 5, n, 5)) and n < 256:
            raise ValueError("the function does not add its terms; a mean must be times n")
        try:
            prober.add_subtree(nodes, list(range(n)), random.Random(0))
        except NoTree:
            raise ValueError(
                "no one tree fits the function's results; its order may vary, or depend on the "
                "terms, or it may carry the errors of its additions along"
            ) from None
        steps = _in_order(nodes, n)
        precisions = sorted(_measure(prober, list(steps)))
        can_replay = n > 2 and len(precisions) < 2
        replays = (
            _replays(prober, list(steps), next(iter(precisions), None)) if can_replay else None
        )
    return SummationTree(n, steps, tuple(precisions), replays)
