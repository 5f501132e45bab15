"""Any ranks and any shards give the model of one process."""

import json
import random
from itertools import product

import numpy as np
import pytest
from shards import RANKS, cut_unevenly, lines_of, write_shards

from models import OBJECTIVES
from scale import FULL

MATRIX = list(product(OBJECTIVES, ["hist", "approx"], ["dense", "sparse"], RANKS))
SAMPLE = [
    (objective, ["hist", "approx"][i % 2], ["dense", "sparse"][i // 2 % 2], RANKS[(i + 1) % 5])
    for i, objective in enumerate(OBJECTIVES)
]
SAMPLING = ("--subsample", 0.7, "--colsample-bytree", 0.8, "--colsample-bynode", 0.8)


def dense_table(reprotree, objective):
    """With categories, missing cells, duplicates and weights."""
    weights = () if objective == "ranking" else ("--weight-spread", 1)
    reprotree.run("generate", objective, "--rows", 900, "--mixed", *weights, "-o", "all.csv")
    header, *rows = lines_of(reprotree, "all.csv")
    label = header.strip().split(",").index("y")
    rows.sort(key=lambda row: row.strip().split(",")[label])
    role = ("--group", "group") if objective == "ranking" else ("--weight", "weight")
    return [header], rows, ("--label", "y", *role)


def sparse_table(rng, objective):
    """Index 0 is a category, and the high indices are rare."""
    rows = []
    for _ in range(900):
        entries = {int(rng.paretovariate(0.5)) % 60: rng.randint(1, 40) / 4 for _ in range(5)}
        entries[0] = rng.randrange(6)
        grade = int(sum(entries.values()) / 4 + rng.random()) % 4
        label = {"binary": grade % 2, "gamma": grade + 0.5}.get(objective, grade)
        query = f" qid:{rng.randrange(40)}" * (objective == "ranking")
        rows.append(f"{label}{query} {' '.join(f'{i}:{v}' for i, v in entries.items())}\n")
    return [], sorted(rows + rows[:50]), ("--categorical", 0)


def trained_bytes(program, *arguments):
    """What is printed, and the model's whole file."""
    printed = program.run("train", *arguments, "-o", "model.json").stdout
    return printed, (program.folder / "model.json").read_text()


@pytest.mark.parametrize(("objective", "method", "storage", "count"), MATRIX if FULL else SAMPLE)
def test_shards_sorted_by_label(reprotree, ranks, objective, method, storage, count):
    rng = random.Random(f"{objective} {method} {storage} {count}")
    dense = storage == "dense"
    header, rows, roles = (
        dense_table(reprotree, objective) if dense else sparse_table(rng, objective)
    )
    (whole,) = write_shards(reprotree, header, [rng.sample(rows, len(rows))], "whole")
    parts = write_shards(reprotree, header, cut_unevenly(rng, rows, count + rng.choice([0, 0, 2])))
    options = (*roles, "--objective", objective, "--tree-method", method, "--rounds", 4, *SAMPLING)
    options += ("--valid", whole, "--min-child-samples", rng.choice([0, 5]), "--max-bin", 64)
    options += ("--max-leaves", rng.choice([0, 12]), "--threads", rng.choice([1, 2]))
    assert trained_bytes(ranks(count), *parts, *options) == trained_bytes(
        reprotree, whole, *options
    )


@pytest.mark.parametrize("form", ["rows.csv", "rows.npy", "fortran.npy"])
def test_one_file_is_divided(reprotree, ranks, form):
    reprotree.run("generate", "binary", "--rows", 1001, "-o", form.replace("fortran", "rows"))
    if form == "fortran.npy":
        np.save(reprotree.folder / form, np.asfortranarray(np.load(reprotree.folder / "rows.npy")))
    options = (form, "--label", 10, "--rounds", 3, "--tree-method", "exact", "--metric", "auc")
    assert trained_bytes(ranks(3), *options) == trained_bytes(reprotree, *options)


def test_shards_that_would_each_be_read_otherwise(reprotree, ranks):
    """Alone, the first has numbers and two classes, and the last has no row."""
    parts = [["1,5,a\n", "01,6,b\n", "2,7,a\n"] * 3, ["x,,c\n", "y,8,c\n", "1,9,b\n"] * 3, []]
    names = write_shards(reprotree, ["code,size,y\n"], parts)
    options = ("--label", "y", "--rounds", 3, "--min-child-weight", 0, "--keep-levels", "all")
    expected = trained_bytes(reprotree, *names, *options)
    assert json.loads(expected[1])["features"]["categorical"][0]["levels"] == [
        "01",
        "1",
        "2",
        "x",
        "y",
    ]
    assert trained_bytes(ranks(4), *names, *options) == expected
    assert trained_bytes(ranks(3), "part-{rank}.csv", *options) == expected


@pytest.mark.parametrize("spelling", ["shop-{}", "{}"])
def test_levels_are_rare_or_not_by_the_rows_of_all_ranks(reprotree, ranks, spelling):
    """Most levels have one row on any rank, and the identifiers outnumber 16-bit codes."""
    rng = random.Random(spelling)
    shops = [int(rng.paretovariate(0.2)) % 30000 for _ in range(70000)]
    rows = [
        f"{spelling.format(shop)},{spelling.format(i)},{shop % 7 + rng.random()}\n"
        for i, shop in enumerate(shops)
    ]
    parts = write_shards(reprotree, ["shop,id,y\n"], cut_unevenly(rng, rows, 3))
    options = (*parts, "--label", "y", "--categorical", "shop,id", "--rounds", 3)
    expected = trained_bytes(reprotree, *options)
    assert json.loads(expected[1])["score_splits"]
    assert trained_bytes(ranks(3), *options) == expected


def test_standard_input_goes_to_the_first_rank(reprotree, ranks):
    reprotree.run("generate", "binary", "--rows", 200, "-o", "rows.csv")
    text, options = (reprotree.folder / "rows.csv").read_text(), ("--label", "y", "--rounds", 2)
    assert ranks(2).train("-", *options, input=text) == reprotree.train("rows.csv", *options)
    twice = reprotree.train("rows.csv", "rows.csv", *options)
    assert ranks(2).train("rows.csv", "/dev/stdin", *options, input=text) == twice


@pytest.mark.parametrize(("before", "after"), [*product(RANKS, RANKS)] if FULL else [(3, 2)])
def test_a_checkpoint_goes_on_with_other_ranks(reprotree, ranks, before, after):
    header, rows, roles = dense_table(reprotree, "multiclass")
    parts = write_shards(reprotree, header, cut_unevenly(random.Random(before), rows, 5))
    watching = ("--valid", "all.csv", "--early-stopping-rounds", 5)
    expected = trained_bytes(reprotree, "all.csv", *roles, *SAMPLING, *watching, "--rounds", 6)
    ranks(before).train(*parts, *roles, *SAMPLING, *watching, "--rounds", 3, model="half.json")
    resumed = ("all.csv", "--resume", "half.json", *watching, "--rounds", 6)
    assert trained_bytes(ranks(after), *resumed) == expected


def test_each_rank_takes_a_gpu(reprotree, ranks, built, monkeypatch):
    monkeypatch.setenv("REPROTREE_EMULATOR", "gpus=2")
    job = ranks(3, built("tests/reprotree_emulated"))
    places = json.loads(job.run("info", "--device", "cuda", "--json").stdout)["places"]
    assert [place["device"] for place in places] == ["cuda:0", "cuda:1", "cuda:0"]

    reprotree.run("generate", "binary", "--rows", 500, "--features", 6, "--mixed", "-o", "rows.csv")
    options = ("rows.csv", "--label", "y", "--rounds", 2, "--max-depth", 3, "--max-bin", 32)
    assert job.train(*options, "--device", "cuda") == reprotree.train(*options)


def test_ranks_share_the_cores(reprotree, ranks, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = json.loads(reprotree.run("info", "--json").stdout)["cores"]
    for count in (1, 2):
        places = json.loads(ranks(count).run("info", "--json").stdout)["places"]
        assert [place["threads"] for place in places] == [max(cores // count, 1)] * count


def test_a_record_replays_on_other_ranks(reprotree, ranks):
    reprotree.run("generate", "binary", "--rows", 300, "-o", "rows.csv")
    ranks(3).train("rows.csv", "--label", "y", "--rounds", 2, "--record", "run.json")
    assert json.loads((reprotree.folder / "run.json").read_text())["data"][0]["rows"] == 300
    for program in (reprotree, ranks(2)):
        assert json.loads(program.run("replay", "run.json", "--json").stdout)["same"]


def test_folds_class_weights_and_precision_on_shards(reprotree, ranks):
    header, rows, roles = dense_table(reprotree, "binary")
    parts = write_shards(reprotree, header, [rows[:5], rows[5:400], rows[400:]])
    words = ("cv", *parts, *roles, "--folds", 3, "--rounds", 3, "--class-weight", "balanced")
    words += ("--metric", "aucpr,average-precision", "--json")
    assert ranks(3).run(*words).stdout == reprotree.run(*words).stdout


def test_ranks_divide_the_rounds_of_a_check(reprotree, ranks):
    roles = dense_table(reprotree, "binary")[2]
    reprotree.train("all.csv", *roles, "--rounds", 7)
    words = ("check", "model.json", "all.csv", "--spot", 5)
    found = json.loads(ranks(3).run(*words, "--json").stdout)
    assert found == json.loads(reprotree.run(*words, "--seed", found["seed"], "--json").stdout)
    reprotree.write("all.csv", "".join(lines_of(reprotree, "all.csv")[:-9]))
    assert ranks(3).run(*words, status=1).stdout.count("did NOT make") == 1
