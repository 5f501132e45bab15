"""One tree, grown a node at a time."""

import math
from dataclasses import dataclass, field

from .arithmetic import within
from .sampling import philox


@dataclass
class Node:
    terms: list
    name: int
    bounds: tuple
    path: tuple = ()  # The features that its ancestors split.
    split: object = None
    gain: float = 0.0
    children: list = field(default_factory=list)


def divided_bounds(bounds, direction, steps):
    left, right = (within(step, *bounds) for step in steps)
    middle = within(left / 2 + right / 2, *bounds)
    halves = [(bounds[0], middle), (middle, bounds[1])]
    return halves[::direction] if direction else [bounds, bounds]


class Grower:
    """`offered` gives the inputs for an output, a depth and a node's name."""

    def __init__(self, splitter, offered, output):
        self.splitter, self.offered, self.output = splitter, offered, output
        self.settings, self.inputs = splitter.settings, splitter.inputs

    def evaluated(self, node):
        if len(node.path) < (self.settings.max_depth or 128):
            indices = self.offered(self.output, len(node.path), node.name)
            if (sets := self.settings.interaction_constraints) and node.path:
                allowed = set(node.path).union(*(s for s in sets if set(node.path) <= set(s)))
                indices = [index for index in indices if self.inputs[index].feature in allowed]
            node.split, node.gain = self.splitter.best_split(node.terms, indices, node.bounds)
        return node

    def divide(self, node):
        sides = [
            [t for t in node.terms if node.split.goes_left(t.values) == left]
            for left in (True, False)
        ]
        direction = self.splitter.direction(node.split.index)
        bounds = divided_bounds(node.bounds, direction, map(self.splitter.step, sides))
        path = (*node.path, self.inputs[node.split.index].feature)
        node.children = [
            self.evaluated(Node(sides[i], philox(node.name, i, 0), bounds[i], path)) for i in (0, 1)
        ]
        return node.children

    def grow(self, terms):
        """The root."""
        settings = self.settings
        usual = 0.7 if settings.objective == "poisson" and not settings.is_guarded else 0
        reach = (usual if settings.max_delta_step is None else settings.max_delta_step) or math.inf
        root = self.evaluated(Node(terms, self.output, (-reach, reach)))
        leaves = [root]  # In the order made.
        while len(leaves) != settings.max_leaves and (open_ := [n for n in leaves if n.split]):
            node = (
                open_[0]
                if settings.grow_policy == "depthwise"
                else max(open_, key=lambda n: n.gain)
            )
            leaves = [leaf for leaf in leaves if leaf is not node] + self.divide(node)
        return root
