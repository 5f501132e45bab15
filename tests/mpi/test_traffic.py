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


@pytest.mark.parametrize("rows", [150, 20000])
def test_data_parallel(reprotree, ranks, rows):
    traffic, trees = counted(reprotree, ranks, rows)
    evaluated, splits, inner = totals(trees)
    assert {name: calls["bytes"] for name, calls in traffic.items()} == {
        "reduce_scatter": (ROUNDS + inner) * FEATURES * SEGMENT,
        "all_reduce": ROUNDS * (GRIDS + 8) + 16 * evaluated + 40 * splits + 8 * inner,
        "all_gather": ROUNDS * 65 * RANKS,
        "exchange": 0,
    }
    levels = sum(1 + sum(map(bool, tree[:-1])) for tree in trees)
    assert traffic["reduce_scatter"]["calls"] == levels
    assert traffic["all_reduce"]["calls"] == 2 * ROUNDS + 4 * levels


def test_voting(reprotree, ranks):
    traffic, trees = counted(reprotree, ranks, 2000, "--tree-learner", "voting", "--top-k", TOP_K)
    evaluated, _, inner = totals(trees)
    assert {name: calls["bytes"] for name, calls in traffic.items()} == {
        "reduce_scatter": 0,
        "all_reduce": ROUNDS * (GRIDS + 8) + evaluated * 2 * TOP_K * SEGMENT + 8 * inner,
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
