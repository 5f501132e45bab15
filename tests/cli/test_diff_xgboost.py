"""`diff` reads XGBoost's own models."""

import json

import numpy as np
import pytest
import xgboost
from exports import LABELS, frame, trees_of


def trained_by_xgboost(**settings):
    x, score = frame(1)
    if settings.get("tree_method") == "exact":
        x = x.select_dtypes(np.float32)
    if "num_class" in settings:
        score = LABELS["multiclass"](score)
    data = xgboost.DMatrix(x, score, enable_categorical=True)
    return json.loads(xgboost.train({"nthread": 1, **settings}, data, 3).save_raw("json"))


@pytest.mark.parametrize(
    "settings", [{}, {"tree_method": "exact", "gamma": 9}, {"grow_policy": "lossguide"}], ids=str
)
@pytest.mark.parametrize("kind", ["cut", "leaf", "missing", "split"])
def test_diff_finds_a_change_in_a_model_of_xgboost(reprotree, kind, settings):
    model = trained_by_xgboost(**settings)
    reprotree.write("a.json", json.dumps(model))
    reprotree.run("diff", "a.json", "a.json")

    tree, node = trees_of(model)[1], 0
    while tree["left_children"][node] >= 0 and (kind == "leaf" or tree["split_type"][node]):
        node = tree["left_children"][node]
    if kind == "missing":
        tree["default_left"][node] ^= 1
    elif kind == "split":
        tree["split_indices"][node] = (tree["split_indices"][node] + 1) % 3
    else:
        bits = np.float32(tree["split_conditions"][node]).view(np.int32)
        tree["split_conditions"][node] = float((bits + 3).view(np.float32))
    reprotree.write("b.json", json.dumps(model))

    found = json.loads(reprotree.run("diff", "a.json", "b.json", "--json", status=1).stdout)
    assert (found["kind"], found["tree"], found["models"][0]["node"]) == (kind, 1, node)
    assert found["ulps"] == (3 if kind in ("cut", "leaf") else None)
    gain = None if kind == "leaf" else float(np.float32(tree["loss_changes"][node]))
    assert [side["gain"] for side in found["models"]] == [gain, gain]


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("left_children", 0),
        ("right_children", 10**6),
        ("split_indices", 6),
        ("sum_hessian", "x"),
        ("categories", -1),
        ("categories_nodes", 10**6),
        ("categories_sizes", 10**9),
        ("categories_segments", 10**9),
    ],
)
def test_a_damaged_model_of_xgboost_is_refused(reprotree, array, value):
    model = trained_by_xgboost()
    trees_of(model)[0][array][0] = value
    name = reprotree.write("a.json", json.dumps(model))
    assert "a.json is damaged" in reprotree.refuses("diff", name, name)


def test_a_linear_booster_is_refused(reprotree):
    data = xgboost.DMatrix(np.arange(9.0)[:, None], np.arange(9.0))
    xgboost.train({"booster": "gblinear"}, data, 1).save_model(reprotree.folder / "a.json")
    assert "not a gbtree" in reprotree.refuses("diff", "a.json", "a.json")


def booster_of(model):
    return model["learner"]["gradient_booster"]


def stop_early(model):
    model["learner"]["attributes"]["best_iteration"] = "1"


def weigh_beside_the_trees(model):
    nested = {"name": "dart", "gbtree": booster_of(model), "weight_drop": [1.0] * 11 + [0.5]}
    model["learner"]["gradient_booster"] = nested


def weigh_among_the_trees(model):
    booster_of(model)["model"]["weight_drop"] = [1.0] * 11 + [0.5]


def swap_outputs(model):
    booster_of(model)["model"]["tree_info"][:2] = 1, 0


def swap_ids(model):
    trees_of(model)[0]["id"], trees_of(model)[1]["id"] = 1, 0


def join_rounds(model):
    booster_of(model)["model"]["iteration_indptr"] = [0, 8, 12]


def make_a_forest(model):
    del booster_of(model)["model"]["iteration_indptr"]
    booster_of(model)["model"]["gbtree_model_param"]["num_parallel_tree"] = "3"


def give_classes(model):
    model["learner"]["objective"]["name"] = "multi:softmax"


def swap_codes(model):
    """Each split keeps its levels by name."""
    cats = booster_of(model)["model"]["cats"]
    cats["enc"][3]["values"][:2] = b"ba"
    cats["sorted_idx"][:2] = 1, 0
    for tree in trees_of(model):
        lists = (tree[f"categories_{part}"] for part in ("nodes", "segments", "sizes"))
        for node, first, size in zip(*lists, strict=True):
            for i in range(first, first + size):
                code = tree["categories"][i]
                tree["categories"][i] ^= tree["split_indices"][node] == 3 and code < 2


def misorder_codes(model):
    booster_of(model)["model"]["cats"]["sorted_idx"][:2] = 1, 0


def drop_names(model):
    del booster_of(model)["model"]["cats"]


def split_codes_as_numbers(model):
    tree = trees_of(model)[0]
    tree["split_type"][tree["categories_nodes"][0]] = 0


def turn_missing_levels(model):
    tree = trees_of(model)[0]
    tree["default_left"][tree["categories_nodes"][0]] ^= 1


def swap_names(model):
    model["learner"]["feature_names"][:2] = "close", "wide"


CHANGES = {
    stop_early: "length",
    weigh_beside_the_trees: "role",
    weigh_among_the_trees: "role",
    swap_outputs: "role",
    swap_ids: "split",
    join_rounds: "role",
    make_a_forest: "role",
    give_classes: "objective",
    swap_codes: "codes",
    misorder_codes: "codes",
    drop_names: "codes",
    split_codes_as_numbers: "split",
    turn_missing_levels: "missing",
    swap_names: "split",
}


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.__name__)
def test_diff_finds_all_else_that_decides_predictions(reprotree, change):
    model = trained_by_xgboost(objective="multi:softprob", num_class=4)
    reprotree.write("a.json", json.dumps(model))
    change(model)
    reprotree.run("diff", reprotree.write("b.json", json.dumps(model)), "b.json")
    for pair in ("a.json", "b.json"), ("b.json", "a.json"):
        found = json.loads(reprotree.run("diff", *pair, "--json", status=1).stdout)
        assert found["kind"] == CHANGES[change]


def test_diff_reads_dart(reprotree):
    model = trained_by_xgboost(booster="dart", rate_drop=0.9)
    reprotree.run("diff", reprotree.write("a.json", json.dumps(model)), "a.json")
    booster_of(model).get("model", booster_of(model))["weight_drop"][2] = 0.125
    printed = reprotree.run(
        "diff", "a.json", reprotree.write("b.json", json.dumps(model)), status=1
    )
    assert "b.json: tree 2: output 0, round 2, num_parallel_tree 1, weight 0.125" in printed.stdout


def test_a_last_best_iteration_changes_nothing(reprotree):
    model = trained_by_xgboost()
    reprotree.write("a.json", json.dumps(model))
    model["learner"]["attributes"]["best_iteration"] = "2"
    reprotree.run("diff", "a.json", reprotree.write("b.json", json.dumps(model)))
