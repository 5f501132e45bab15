"""Gives an edited model the hashes that docs/numerics.md and docs/formats.md define."""

import hashlib
import json

from models import codes_apart
from reference.fingerprint import integers, list_of_levels, real, text


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def encode_levels(names, kind):
    return list_of_levels(
        list(map(float, names)) if kind == "numbers" else names, kind == "numbers"
    )


def encode_node(model, left, feature, missing_left, value):
    if left < 0:
        return integers(0) + real(value)
    features = model["features"]
    route = integers(features["order"].index(feature), missing_left)
    field = next((f for f in features["categorical"] if f["feature"] == feature), None)
    if not field:
        return integers(1) + route + real(float(value))
    apart = encode_levels([field["levels"][c] for c in codes_apart(model, value)], field["kind"])
    return (
        integers(2) + route + apart
        if isinstance(value, list)
        else integers(3) + route + text(sha256(apart))
    )


def fingerprint(model):
    label, rounds = model["label"], model["best_round"] + 1
    parts = [text("reprotree"), integers(2), text(model["settings"]["objective"])]
    parts += [
        encode_levels(label["classes"] or [], label.get("kind")),
        *map(real, model["base_margins"]),
        integers(rounds),
    ]
    for tree in model["trees"][: rounds * len(model["base_margins"])]:
        columns = (tree[key] for key in ("left", "feature", "missing_left", "value"))
        parts += [encode_node(model, *node) for node in zip(*columns, strict=True)]
    return sha256(b"".join(parts))


def encode(value):
    if isinstance(value, dict):
        members = (text(key) + encode(value[key]) for key in sorted(value) if key != "checksum")
        return integers(ord("{")) + b"".join(members) + integers(ord("}"))
    if isinstance(value, list):
        return integers(ord("[")) + b"".join(map(encode, value)) + integers(ord("]"))
    if value is None or isinstance(value, bool):
        return integers(ord({None: "n", True: "t", False: "f"}[value]))
    return (
        integers(ord("s")) + text(value)
        if isinstance(value, str)
        else integers(ord("d")) + real(value)
    )


def sealed(model):
    model = model | {"fingerprint": fingerprint(model)}
    return json.dumps(model | {"checksum": sha256(encode(model))})
