"""The SHA-256 of all that decides predictions."""

import hashlib
import struct

from .splits import Leaf, nodes_by_depth


def integers(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def real(value):
    return struct.pack("<d", value)


def text(value):
    return integers(len(value.encode())) + value.encode()


def list_of_levels(values, are_numbers):
    encoded = map(real if are_numbers else text, values)
    return integers(len(values), are_numbers) + b"".join(encoded)


def encode_node(node, model):
    if isinstance(node, Leaf):
        return integers(0) + real(node.value)
    split = node.split
    route = integers(model.ranks[split.index], split.missing_left)
    if split.threshold is not None:
        return integers(1) + route + real(split.threshold)
    levels = model.features[split.index].levels
    apart = [level for level in levels.values if level in split.apart]
    encoded = list_of_levels(apart, levels.are_numbers)
    if split.is_of_score:
        return integers(3) + route + text(hashlib.sha256(encoded).hexdigest())
    return integers(2) + route + encoded


def fingerprint(model):
    classes, version = model.objective.classes, model.objective.settings.numerics
    trees = [tree for round_ in model.rounds for tree in round_]
    parts = [
        text("reprotree") + integers(version) + text(model.objective.name),
        list_of_levels(classes.values, classes.are_numbers) if classes else integers(0, 0),
        *map(real, model.base_margins),
        integers(len(model.rounds)),
        *(encode_node(node, model) for tree in trees for node in nodes_by_depth(tree)),
    ]
    return hashlib.sha256(b"".join(parts)).hexdigest()
