"""The traffic model of docs/distributed.md gives the bytes that are counted."""

import json

import pytest

FEATURES, BINS, DEPTH, ROUNDS, RANKS, TOP_K = 12, 32, 4, 3, 3, 2
SEGMENT = 16 * (BINS + 1)
GRIDS = 4592


def counted(reprotree, ranks, rows, *options):
    """The bytes of the rounds by operation, and each tree's splits by depth."""
    reprotree.run("generate", "binary", "--rows", rows, "--features", FEATURES, "-o", "rows.npy")
    options = (*options, "--max-depth", DEPTH, "--max-bin", BINS, "--rounds", ROUNDS, "--json")
    options += ("--min-child-weight", 0)  # so that every node of two rows is evaluated
    done = ranks(RANKS).run("train", "rows.npy", "--label", FEATURES, "-o", "model.json", *options)
    traffic = json.loads(done.stdout)["traffic"]["rounds"]
    trees = json.loads((reprotree.folder / "model.json").read_text())["trees"]
    return traffic, [splits_by_depth(tree["left"]) for tree in trees]


def splits_by_depth(lefts):
    level, counts = [0], []
    for _ in range(DEPTH):
        firsts = [lefts[node] for node in level if lefts[node] >= 0]
        counts.append(len(firsts))
        level = [first + side for first in firsts for side in (0, 1)]
    return counts


def totals(trees):
    """Of evaluated nodes, splits, and splits whose children are evaluated."""
    inner = sum(sum(tree[:-1]) for tree in trees)
    return len(trees) + 2 * inner, sum(map(sum, trees)), inner


@pytest.mark.parametrize("rows", [20000, 60000])
def test_data_parallel(reprotree, ranks, rows):
    traffic, trees = counted(reprotree, ranks, rows)
    evaluated, splits, inner = totals(trees)
    levels = sum(1 + sum(map(bool, tree[:-1])) for tree in trees)
    assert {name: calls["bytes"] for name, calls in traffic.items()} == {
        "reduce_scatter": (ROUNDS + inner) * FEATURES * SEGMENT,
        "all_reduce": ROUNDS * (GRIDS + 8) + 16 * evaluated + 40 * splits + 16 * inner + 8 * levels,
        "all_gather": ROUNDS * 65 * RANKS,
        "exchange": 0,
    }
    assert traffic["reduce_scatter"]["calls"] == levels
    assert traffic["all_reduce"]["calls"] == 2 * ROUNDS + 5 * levels


def test_empty_cells_are_not_sent(reprotree, ranks):
    rows = 36
    traffic, trees = counted(reprotree, ranks, rows)
    assert traffic["reduce_scatter"]["bytes"] == 0
    whole = (ROUNDS + totals(trees)[2]) * FEATURES * SEGMENT
    updates = ROUNDS * FEATURES * DEPTH * (rows // RANKS + 1)
    assert 0 < traffic["exchange"]["bytes"] < min(16 * updates, whole / 4)


def test_voting(reprotree, ranks):
    traffic, trees = counted(reprotree, ranks, 20000, "--tree-learner", "voting", "--top-k", TOP_K)
    evaluated, _, inner = totals(trees)
    assert {name: calls["bytes"] for name, calls in traffic.items()} == {
        "reduce_scatter": 0,
        "all_reduce": ROUNDS * (GRIDS + 8) + evaluated * 2 * TOP_K * SEGMENT + 16 * inner,
        "all_gather": (ROUNDS * 65 + evaluated * 16 * TOP_K) * RANKS,
        "exchange": 0,
    }


def test_levels_are_gathered_once_however_many_ranks_and_threads_have_them(reprotree, ranks):
    levels = [f"level-{i:04},{i % 2}\n" for i in range(2000)]
    reprotree.write("rows.csv", "".join(["x,y\n", *levels * 80]))
    train = ("train", "rows.csv", "--label", "y", "--rounds", 0, "-o", "model.json", "--json")
    gathered = []
    for count, threads in [(2, 1), (4, 2)]:
        traffic = json.loads(ranks(count).run(*train, "--threads", threads).stdout)["traffic"]
        gathered.append(traffic["setup"]["all_gather"]["bytes"])
    assert gathered[1] - gathered[0] < len("".join(levels)) / 2
