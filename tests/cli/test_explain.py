"""Shapley values, leaves, importances and printed trees, against the model's file."""

import csv
import io
import json
import random
import re
import subprocess
from fractions import Fraction
from itertools import combinations
from math import comb
from xml.etree import ElementTree

import numpy as np
import pytest

from models import codes_apart

LEVELS = ["amber", "blue", "cyan", "dun", "ecru", "fawn", "gold", "hazel", "ivory", "jade"]
FEATURES = 5  # the last is a category


def write_rows(reprotree, seed, classes):
    """Returns the features, with None for a missing cell."""
    draw = random.Random(seed)
    rows, lines = [], ["a,b,c,d,colour,w,y"]
    for i in range(200):
        x, colour = [draw.gauss(0, 1) for _ in range(4)], draw.randrange(len(LEVELS))
        score = x[0] * x[1] + abs(x[2]) * (colour % 3) + draw.gauss(0, 0.3)
        label = f"k{i if i < classes else int(abs(score) * 2) % classes}" if classes else score
        rows.append([None if draw.random() < 0.1 else cell for cell in (*x, LEVELS[colour])])
        cells = (*rows[-1], draw.uniform(0.5, 2), label)
        lines.append(",".join("" if cell is None else str(cell) for cell in cells))
    reprotree.write("rows.csv", "\n".join(lines))
    return rows


def fit(reprotree, seed):
    rows = write_rows(reprotree, seed, classes=(0, 2, 3)[seed % 3])
    options = ("--max-depth", 2 + seed % 7, "--min-child-weight", 0.1, "--subsample", 0.9)
    reprotree.train("rows.csv", "--label", "y", "--weight", "w", "--rounds", 3, *options)
    return rows, with_named_sets(json.loads((reprotree.folder / "model.json").read_text()))


def with_named_sets(model):
    """Each categorical split's value becomes the names of its levels apart."""
    names = model["features"]["categorical"][0]["levels"]

    def apart(value):
        return {names[code] for code in codes_apart(model, value)}

    for tree in model["trees"]:
        pairs = zip(tree["feature"], tree["value"], strict=True)
        tree["value"] = [apart(value) if f == FEATURES - 1 else value for f, value in pairs]
    return model


def child_taken(tree, node, row):
    cell, value = row[tree["feature"][node]], tree["value"][node]
    left = tree["missing_left"][node] == 1
    if cell is not None:
        left = left != (cell in value) if isinstance(cell, str) else cell <= float(value)
    return tree["left"][node] + (not left)


def expectation(tree, row, known, node=0):
    """The tree's exact mean when only some features are known."""
    left = tree["left"][node]
    if left < 0:
        return Fraction(tree["value"][node])
    if tree["feature"][node] in known:
        return expectation(tree, row, known, child_taken(tree, node, row))
    covers = {child: Fraction(tree["cover"][child]) for child in (left, left + 1)}
    total = sum(cover * expectation(tree, row, known, child) for child, cover in covers.items())
    return total / sum(covers.values())


def shapley_values(trees, base, row):
    """By the definition, over all coalitions, and then the bias."""
    coalitions = [c for size in range(FEATURES + 1) for c in combinations(range(FEATURES), size)]
    worth = {frozenset(c): sum(expectation(tree, row, c) for tree in trees) for c in coalitions}
    values = [
        sum(
            (worth[others | {feature}] - worth[others])
            / (FEATURES * comb(FEATURES - 1, len(others)))
            for others in worth
            if feature not in others
        )
        for feature in range(FEATURES)
    ]
    return [*values, Fraction(base) + worth[frozenset()]]


@pytest.mark.seeds(9)
def test_contributions_are_the_shapley_values(reprotree, seed):
    rows, model = fit(reprotree, seed)
    outputs = len(model["base_margins"])
    ours = np.reshape(reprotree.predict("rows.csv", "--contribs"), (len(rows), outputs, -1))
    for k, base in enumerate(model["base_margins"]):
        for i in range(4):
            exact = shapley_values(model["trees"][k::outputs], base, rows[i])
            assert ours[i, k] == pytest.approx([float(v) for v in exact], rel=0, abs=2**-48)
    margins = reprotree.predict("rows.csv", "--output-margin")
    assert np.abs(ours.sum(axis=2) - margins).max() < 2**-48


def test_contributions_add_up_in_the_deepest_tree(reprotree):
    """Each split peels one row off, by a feature of its own."""
    rows = np.column_stack([np.eye(140), np.arange(140.0) + 1])
    np.save(reprotree.folder / "rows.npy", rows)
    options = ("--max-depth", 128, "--rounds", 1, "--reg-lambda", 0, "--learning-rate", 1)
    reprotree.train("rows.npy", "--label", 140, *options)
    summary = json.loads(reprotree.run("inspect", "model.json", "--json").stdout)["summary"]
    assert summary["depth"] == 128
    totals = np.sum(reprotree.predict("rows.npy", "--contribs"), axis=1, keepdims=True)
    assert np.abs(totals - reprotree.predict("rows.npy")).max() < 2**-36


def test_a_model_with_no_split_is_all_bias(reprotree):
    reprotree.write("rows.csv", "x,y\n1,1\n1,2\n1,6\n")
    reprotree.train("rows.csv", "--label", "y", "--rounds", 2)
    assert reprotree.predict("rows.csv", "--contribs") == [[0, 3]] * 3
    assert reprotree.predict("rows.csv", "--leaves") == [[0, 0]] * 3


@pytest.mark.parametrize("kind", ["--contribs", "--leaves"])
def test_explanations_have_the_same_bits_however_they_run(reprotree, kind):
    reprotree.run("generate", "multiclass", "--rows", 1500, "--mixed", "-o", "rows.csv")
    reprotree.train("rows.csv", "--label", "y", "--rounds", 3)
    expected = reprotree.predict("rows.csv", kind, "--threads", 1)
    assert reprotree.predict("rows.csv", kind, "--threads", 5, "--isa", "portable") == expected
    header, *lines = (reprotree.folder / "rows.csv").read_text().splitlines()
    reprotree.write("reversed.csv", "\n".join([header, *lines[::-1]]))
    assert reprotree.predict("reversed.csv", kind)[::-1] == expected


@pytest.mark.seeds(3)
def test_leaves_are_where_the_rows_end(reprotree, seed):
    rows, model = fit(reprotree, seed)

    def leaf(tree, row, node=0):
        return node if tree["left"][node] < 0 else leaf(tree, row, child_taken(tree, node, row))

    expected = [[leaf(tree, row) for tree in model["trees"]] for row in rows]
    assert reprotree.predict("rows.csv", "--leaves") == expected
    assert "neither" in reprotree.refuses(
        "predict", "model.json", "rows.csv", "--leaves", "--contribs"
    )


@pytest.mark.seeds(3)
def test_the_summary_and_importances_are_those_of_the_file(reprotree, seed):
    _, model = fit(reprotree, seed)
    report = json.loads(reprotree.run("inspect", "model.json", "--json").stdout)
    assert report["settings"] == model["settings"]
    assert report["summary"]["fingerprint"] == model["fingerprint"]
    assert report["summary"]["leaves"] == sum(tree["left"].count(-1) for tree in model["trees"])
    for entry in report["importances"]:
        count, totals = 0, {"gain": 0, "cover": 0}
        for tree in model["trees"]:
            for node in np.flatnonzero(np.equal(tree["feature"], entry["feature"])):
                count += 1
                totals = {kind: total + tree[kind][node] for kind, total in totals.items()}
        assert entry["weight"] == count
        for kind, total in totals.items():
            assert (entry[f"total_{kind}"], entry[kind]) == (total, total / max(count, 1))
    gains = [entry["total_gain"] for entry in report["importances"]]
    assert gains == sorted(gains, reverse=True)
    table = reprotree.run("inspect", "model.json").stdout.split("\n\n")[2].splitlines()
    assert table[1].endswith(json.dumps(report["importances"][0]["name"]))


@pytest.mark.seeds(3)
def test_a_printed_tree_leads_each_row_to_its_leaf(reprotree, seed):
    rows, model = fit(reprotree, seed)
    text = reprotree.run("inspect", "model.json", "--tree", 2).stdout
    nodes = dict(line.strip().split(": ", 1) for line in text.splitlines())
    for row, leaves in zip(rows, reprotree.predict("rows.csv", "--leaves"), strict=True):
        at = "0"
        while split := re.match(
            r'"(\w+)" (<=|in) (.*)  yes (\d+), no (\d+), missing (\d+)', nodes[at]
        ):
            name, relation, value, yes, no, missing = split.groups()
            cell = row[model["features"]["names"].index(name)]
            if cell is None:
                at = missing
            else:
                at = (
                    yes
                    if (f'"{cell}"' in value if relation == "in" else cell <= float(value))
                    else no
                )
        assert int(at) == leaves[2]
        assert float(nodes[at].split()[1]) == model["trees"][2]["value"][int(at)]
    assert "there is no tree 99" in reprotree.refuses("inspect", "model.json", "--tree", 99)


def test_names_stay_text(reprotree):
    name, level, classes = (
        '=A1,"];x[\\N&lt;<b>',
        "é\\\n" + "long level " * 2000 + "!",
        ["+a", "@b", "c"],
    )
    table = io.StringIO()
    rows = [[level if i % 3 else "other", classes[i % 3]] for i in range(30)]
    csv.writer(table).writerows([[name, "y"], *rows])
    reprotree.train(reprotree.write("rows.csv", table.getvalue()), "--label", "y", "--rounds", 1)

    printed = reprotree.run("predict", "model.json", "rows.csv", "--contribs").stdout
    expected = [column for k in classes for column in (f"shap_{k}:{name}", f"bias_{k}")]
    assert next(csv.reader(io.StringIO(printed))) == expected

    question = reprotree.run("inspect", "model.json", "--tree", 0).stdout.split("  yes")[0][3:]
    assert question in [
        f"{json.dumps(name)} in {{{json.dumps(one, ensure_ascii=False)}}}"
        for one in (level, "other")
    ]
    graph = reprotree.run("inspect", "model.json", "--graphviz").stdout
    svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=graph.encode()))
    nodes = svg.findall(".//{*}g[@class='node']")
    assert len(nodes) == 3
    assert "".join(line.text for line in nodes[0].findall("{*}text")[:-1]) == question
