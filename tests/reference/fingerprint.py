"""The SHA-256 of all that decides predictions."""

import hashlib
import struct

from .splits import Branch, Leaf

NUMERICS_VERSION = 1


def integers(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def real(value):
    return struct.pack("<d", value)


def text(value):
    return integers(len(value.encode())) + value.encode()


def list_of_levels(values, are_numbers):
    encoded = map(real if are_numbers else text, values)
    return integers(len(values), are_numbers) + b"".join(encoded)


def nodes_by_depth(tree):
    nodes = [tree]
    for node in nodes:
        if isinstance(node, Branch):
            nodes += [node.left, node.right]
    return nodes


def encode_node(node, features):
    if isinstance(node, Leaf):
        return integers(0) + real(node.value)
    feature, missing_left, threshold, codes_apart = node.split
    if threshold is not None:
        return integers(1, feature, missing_left) + real(threshold)
    levels = features[feature].levels
    apart = [levels.values[code] for code in codes_apart]
    return integers(2, feature, missing_left) + list_of_levels(apart, levels.are_numbers)


def fingerprint(model):
    classes = model.objective.classes
    trees = [tree for round_ in model.rounds for tree in round_]
    parts = [
        text("reprotree") + integers(NUMERICS_VERSION) + text(model.objective.name),
        list_of_levels(classes.values, classes.are_numbers) if classes else integers(0, 0),
        *map(real, model.base_margins),
        integers(len(model.rounds)),
        *(encode_node(node, model.features) for tree in trees for node in nodes_by_depth(tree)),
    ]
    return hashlib.sha256(b"".join(parts)).hexdigest()
