"""The command line agrees with the reference learner, bit for bit."""

import json
import random
import struct
from bisect import bisect_left

import pytest

from .arithmetic import Refused
from .cases import plain_case, random_case, usually
from .explanation import contributions, importances
from .extended_cases import extended_case
from .fingerprint import fingerprint
from .level_cases import hundred_levels, level_case, levelled
from .rows import weighty
from .sampling import philox4x32_10
from .splits import Leaf, nodes_by_depth
from .stopping import Rules, stop_early
from .tied_cases import long_chain, tied_case

METRICS = {
    "regression": ["rmse", "mae"],
    "binary": ["logloss", "error", "auc", "rmse", "mae"],
    "multiclass": ["mlogloss", "merror", "auc"],
    "poisson": ["poisson-nloglik", "rmse"],
    "gamma": ["gamma-deviance", "poisson-nloglik"],
    "tweedie": ["tweedie-nloglik"],
    "pseudo-huber": ["mphe"],
    "absolute-error": ["mae", "quantile"],
    "quantile": ["quantile"],
    "ranking": ["ndcg", "ndcg@1", "ndcg@4"],
}

# Rules that random tables seldom reach. 5e-324 is a weight under which a hessian underflows to 0.
CHAIN = " ".join(f"{x}:{5**x}" for x in range(10))  # Each split parts one row from the rest.
CORNERS = {
    "terms that fill their grid exactly": plain_case("0:1 1:2 2:4 3:9 " * 32, grid_bits=8),
    "a tie between the sides of missing values": plain_case("0:-1 1:1 :0", base_score=0.0),
    "sides that weigh the same only as doubles": plain_case("0:0 1:1 1:1:1e-30"),
    "a level that no node has seen": plain_case(
        "a:0 b:1 b:1 c:0:5e-324 d:1:5e-324", [0], objective="binary", base_score=0.5
    ),
    "missing values that no node has seen": plain_case(
        "0:0 1:1 1:1 :0:5e-324", objective="binary", base_score=0.5
    ),
    "levels with a gradient and no hessian": plain_case(
        "a:0:1e-322 b:1:1e-322 b:1:1e-322 c:0:1e-323 d:1:1e-323 e:1:1e-323",
        [0],
        objective="binary",
        base_score=0.5,
    ),
    "a root with a gradient and no hessian": plain_case(
        "0:0:1e-323 1:1:1e-323 2:1:1e-323", objective="binary", base_score=0.5, reg_lambda=1e-323
    ),
    "a level that is text only in a dropped row": plain_case("9:1 10:2 10.0:4 a:8:0", [0]),
    "a class that only a dropped row has": plain_case("0:a 1:b 2:d 3:c:0", objective="multiclass"),
    "no rounds": plain_case("0:1 1:2", rounds=0),
    "no used feature": plain_case("1:1 1:2 1:4", colsample_bytree=0.5, subsample=0.5),
    "a penalty that is infinite in steps": plain_case("0:1 1:2 2:4", reg_lambda=1e300),
    "a gain that overflows": plain_case("0:1 1:2 2:4", reg_lambda=1e130),
    "labels that are all -0": plain_case("0:-0 1:-0"),
    "a base score of -0": plain_case("0:0 1:0", base_score=-0.0),
    "just half of the cells alone in their levels": levelled("a:0 a:0 b:1 b:1 c:2 d:3 e:4 f:5"),
    "identifiers where one row names a level": levelled("a:0 b:1 c:2 d:4", min_level_rows=1),
    "scores of rows with no hessian": levelled(
        "a:0 b:1 c:1 " * 5 + "a:1:5e-324 d:0:5e-324 d:1:5e-324", objective="binary", base_score=0.5
    ),
    "a table of counts": levelled(
        " ".join(f"l{i}:0:{3 + 7 * i} l{i}:1:{90 - 7 * i}" for i in range(12)), objective="binary"
    ),
    "defaults that follow small weights": plain_case(
        "0:0:.01 1:1:.02 2:5:.04 3:4:.01", reg_lambda=None, min_child_weight=None
    ),
    "many large levels": levelled(
        " ".join(f"l{i}:{i * i % 7}" for i in range(258) for _ in range(40 - (i == 3))),
        level_folds=1,
        max_depth=1,
        rounds=1,
    ),
    "more levels than scores": hundred_levels(0.3),
    "scores that are finer than the trees' grid": hundred_levels(0.3).changed(grid_bits=11),
    "levels that differ mostly by their counts": hundred_levels(9),
    "sets that pay much of their gain": hundred_levels(0.3).changed(
        level_folds=1, max_set_levels=40, level_penalty=3.1, max_depth=2, rounds=6
    ),
    "a chain of columns too long to order": long_chain(),
    "a leaf of counts that are all 0": plain_case("0:0 1:3 2:5", objective="poisson"),
    "Newton's steps under pseudo-huber": plain_case(
        "0:0 0:1 1:3 2:9", objective="pseudo-huber", step_rule="newton"
    ),
    "a class's leaf with no limit": plain_case(
        "0:0 1:1", objective="binary", learning_rate=3.0, max_delta_step=0.0
    ),
    "rows that count as several": plain_case(
        " ".join(f"{x % 7}:{x * x % 11}:{3 + x % 5}" for x in range(20)), reg_lambda=1.0, rounds=9
    ),
    "a limit on leaves and none on depth": plain_case(CHAIN, max_depth=None, max_leaves=9),
    "a limit on leaves in version 1": plain_case(CHAIN, max_depth=None, max_leaves=9, numerics=1),
}

# The first rows, and those to resume on.
RESUMPTIONS = {
    "many levels only with the model's": ("a:0 a:0 b:4 b:4", "c:0 c:1 d:5 d:4 d:6", {}),
    "one level besides the model's": ("a:0 a:0 b:4 b:4", "c:0 c:1 c:5 c:4", {"subsample": 0.5}),
    "few levels kept of many": ("a:0 a:1 b:4 b:5 c:2", "a:0 a:2 b:5 b:7", {"keep_levels": "all"}),
    "numbers after texts": ("a:0 a:0 b:4 b:4", "9:0 9:1 10:5 10:4 0.1:2 0.1:9", {}),
    "numbers after texts that are not split": ("a:1 a:1 b:1 b:1", "9:0 9:1 10:5 10:4", {}),
    "new levels in version 1": ("a:0 a:0 b:4 b:4", "a:0 a:1 c:5 c:4", {"numerics": 1}),
    "texts after numbers": ("1:0 1:0 2:4 2:4", "a:0 a:1 2:5 2.0:4", {}),
}

REFUSALS = {
    "a grid too narrow for the rows": plain_case("0:1 1:2 2:4 " * 43, grid_bits=8),
    "a gradient that overflows": plain_case("0:1e308:4 1:1", base_score=0.0),
    "a leaf that overflows": plain_case("0:1e308 1:1", rounds=1, learning_rate=30.0),
    "weights whose sum overflows": plain_case("0:0:1e308 1:1:1e308", base_score=0.5),
    "one class of two": plain_case("0:2 1:2", objective="binary"),
    "one class of many": plain_case("0:1 1:1", objective="multiclass"),
    "a mean that overflows": plain_case("0:1e308 1:1e308"),
}


def bits(table):
    return [[value.hex() for value in row] for row in table]


def saved_model(reprotree):
    return json.loads((reprotree.folder / "model.json").read_text())


def check_training(reprotree, case, model, *options):
    """The fingerprint leaves out gains and the ranks that are not split, so the file gives them."""
    data = reprotree.write("train.csv", case.as_csv(case.rows))
    assert reprotree.train(data, *case.options(), *options) == fingerprint(model)
    saved = saved_model(reprotree)
    if case.settings.resolved().column_order == "content":
        assert saved["features"]["order"] == list(model.ranks)
    trees = [nodes_by_depth(tree) for trees in model.rounds for tree in trees]
    gains = [[0.0 if isinstance(node, Leaf) else node.gain for node in tree] for tree in trees]
    assert bits(map(float, tree["gain"]) for tree in saved["trees"]) == bits(gains)


def check_resuming(reprotree, first, second):
    model = first.reference_model()
    check_training(reprotree, first, model)
    check_training(reprotree, second, second.reference_model(model), "--resume", "model.json")
    check_predictions(reprotree, second._replace(rows=first.rows + second.rows), model)


def check_agreement(reprotree, case):
    model = case.reference_model()
    check_training(reprotree, case, model)
    check_predictions(reprotree, case, model)


def check_predictions(reprotree, case, model):
    rows = case.rows + case.new_rows
    probes = reprotree.write("probes.csv", case.as_csv(rows))
    assert bits(reprotree.predict(probes, "--output-margin")) == bits(map(model.margins, rows))
    assert bits(reprotree.predict(probes)) == bits(map(model.response, rows))

    names = METRICS[case.settings.objective]
    lines = reprotree.run("eval", "model.json", probes, "--metric", ",".join(names)).stdout
    printed = {name: float(value).hex() for name, value in map(str.split, lines.splitlines())}
    assert printed == {name: model.metric(name, rows).hex() for name in names}


@pytest.mark.seeds(35)
def test_random_tables_give_the_same_model_predictions_and_metrics(reprotree, seed):
    check_agreement(reprotree, random_case(seed))


@pytest.mark.seeds(30)
def test_every_objective_and_way_of_growing_agrees(reprotree, seed):
    check_agreement(reprotree, extended_case(seed))


@pytest.mark.seeds(40)
def test_many_levelled_features_agree(reprotree, seed):
    check_agreement(reprotree, level_case(seed))


@pytest.mark.seeds(36)
def test_columns_that_tie_take_the_same_order(reprotree, seed):
    case = tied_case(seed)
    check_training(reprotree, case, case.reference_model())


@pytest.mark.seeds(12)
def test_resuming_on_other_rows_agrees(reprotree, seed):
    """Each part lacks some of the other's levels, and the first has a feature that is not used."""
    rng, case = random.Random(seed), level_case(seed)
    rows, blank = weighty(case.rows), rng.randrange(len(case.rows[0].features))
    one_of_each_label = [*{row.label: row for row in rows}.values()][:5]

    def part():
        index = max(case.categorical)
        levels = sorted({row.features[index] for row in rows})
        absent = rng.sample(levels, len(levels) // 3)
        kept = [row for row in rows if row.features[index] not in absent and rng.random() < 0.8]
        return one_of_each_label + kept

    def blanked(row):
        return row._replace(features=[c if i != blank else "" for i, c in enumerate(row.features)])

    case = case._replace(declared=case.categorical)
    first = case._replace(rows=usually(rng, part(), [*map(blanked, part())]))
    second = case._replace(rows=part()).changed(rounds=3)
    check_resuming(reprotree, first.changed(rounds=2), second)


@pytest.mark.parametrize("name", RESUMPTIONS)
def test_corners_of_resuming_agree(reprotree, name):
    first, second, changes = RESUMPTIONS[name]
    check_resuming(reprotree, levelled(first, **changes), levelled(second, rounds=4, **changes))


def test_a_model_with_no_rounds_keeps_no_ranks(reprotree):
    case = tied_case(1)
    relabelled = [row._replace(label="0" if row.label == "1" else "1") for row in case.rows]
    check_resuming(reprotree, case.changed(rounds=0), case._replace(rows=relabelled))


@pytest.mark.seeds(8)
def test_voting_agrees(reprotree, ranks, seed):
    """Further features give the vote something to leave out. Shards share some equal rows."""
    rng = random.Random(seed)
    case = (level_case if seed % 2 else extended_case)(seed)
    case = case.changed(tree_learner="voting", top_k=1, grid_bits=max(case.settings.grid_bits, 9))
    case = case.changed(subsample=usually(rng, 0.6, 1.0))
    rows = [
        row._replace(features=[*row.features, *(str(rng.randrange(20)) for _ in range(3))])
        for row in case.rows
    ]
    rows = [row._replace(shard=rng.randrange(3)) for row in rows + rows[:30]]
    case = case._replace(rows=rows)
    for rank in range(3):
        own = [row for row in rows if row.shard == rank]
        reprotree.write(f"part-{rank}.csv", case.as_csv(own) if own else "")
    assert ranks(3).train("part-{rank}.csv", *case.options()) == fingerprint(case.reference_model())


@pytest.mark.seeds(20)
def test_contributions_and_importances_agree(reprotree, seed):
    case = (level_case if seed % 3 == 0 else extended_case)(seed)
    model, rows = case.reference_model(), case.rows + case.new_rows
    reprotree.train(reprotree.write("train.csv", case.as_csv(case.rows)), *case.options())
    printed = reprotree.predict(reprotree.write("probes.csv", case.as_csv(rows)), "--contribs")
    assert bits(printed) == bits(contributions(model, rows))

    report = json.loads(reprotree.run("inspect", "model.json", "--json").stdout)
    for entry in report["importances"]:
        expected = importances(model, entry["feature"])
        assert {name: float(entry[name]) for name in expected} == expected


@pytest.mark.seeds(20)
def test_early_stopping_agrees(reprotree, seed):
    """The validation sets are parts of the training rows, with the features of other rows."""
    rng, case = random.Random(seed), extended_case(seed).changed(rounds=6)
    case = case.changed(numerics=usually(rng, 2, 1))
    rows = weighty(case.rows)
    sets = [
        [row._replace(features=rng.choice([row, *rows[:1]]).features) for row in rows[start::2]]
        for start in range(min(len(rows), 2))
    ]
    names = METRICS[case.settings.objective]
    first = case.changed(rounds=rng.randint(1, 3)).reference_model().metric(names[0], sets[0])
    threshold = rng.choice([None, None, "stopping_threshold", "divergence_threshold"])
    metrics = usually(rng, rng.sample(names, len(names)), [], chance=0.8)
    deciding = usually(rng, [], rng.sample(names, len(names)))
    if threshold:  # It is of the first metric, which must decide alone.
        metrics = names[::-1]
        deciding = names[:1] if case.settings.resolved().stop_on == "any" else []
    rules = Rules(
        metric=metrics,
        stop_metric=deciding,
        early_stopping_rounds=rng.choice([0, 3] if threshold else [1, 2, 9]),
        min_delta=rng.choice([0.0, abs(first) / 100]),
        stop_set=usually(rng, 0, 1, len(sets)),
        **({threshold: first} if threshold else {}),
    )
    training = case.training()
    check, curve = stop_early(training, sets, rules)

    options = [*case.options(), *rules.options()]
    for index, held in enumerate(sets):
        options += ["--valid", reprotree.write(f"valid-{index}.csv", case.as_csv(held))]
    data = reprotree.write("train.csv", case.as_csv(case.rows))
    assert reprotree.train(data, *options) == fingerprint(training.model)
    saved = saved_model(reprotree)
    stop = saved["stop"] or {}
    assert stop.get("check") == check
    if stop:
        fired = saved["curves"][stop["curve"]]
        assert (fired["set"], fired["metric"]) == curve


def test_a_group_is_one_however_its_long_id_is_spelled(reprotree):
    ids = ["9007199254740993", "+09007199254740993.0", "-9007199254740993", "9007199254740992"]
    case = plain_case("0:1 1:2 2:0 3:3 4:1 5:0 6:2 7:4 8:0", objective="ranking", subsample=0.7)
    rows = [row._replace(group=ids[index % 4]) for index, row in enumerate(case.rows)]
    check_agreement(reprotree, case._replace(rows=rows))


@pytest.mark.seeds(6)
def test_gamma_stops_a_split_at_the_last_bit_of_its_gain(reprotree, seed):
    """Gains are not in the fingerprint, so their last bits otherwise show only in near ties."""
    stump = random_case(seed, count=16).changed(rounds=1, max_depth=1, min_child_weight=0.0)

    def with_gamma(pattern):
        return stump.changed(gamma=struct.unpack("<d", struct.pack("<Q", pattern))[0])

    def is_stopped(pattern):
        return isinstance(with_gamma(pattern).reference_model().rounds[0][0], Leaf)

    # Doubles from 0 to the largest finite one are in the order of their bit patterns.
    first_stopped = bisect_left(range(0x7FEFFFFFFFFFFFFF), True, key=is_stopped)
    check_agreement(reprotree, with_gamma(first_stopped))
    check_agreement(reprotree, with_gamma(max(first_stopped - 1, 0)))


@pytest.mark.parametrize("name", CORNERS)
def test_corners_give_the_same_model_predictions_and_metrics(reprotree, name):
    check_agreement(reprotree, CORNERS[name])


@pytest.mark.parametrize("name", REFUSALS)
def test_both_refuse(reprotree, name):
    case = REFUSALS[name]
    with pytest.raises(Refused):
        case.reference_model()
    data = reprotree.write("train.csv", case.as_csv(case.rows))
    reprotree.refuses("train", data, *case.options(), "-o", "model.json")


@pytest.mark.parametrize(
    ("counter", "key", "expected"),
    [
        ([0] * 4, [0] * 2, (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)),
        ([2**32 - 1] * 4, [2**32 - 1] * 2, (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)),
        (
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
            [0xA4093822, 0x299F31D0],
            (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1),
        ),
    ],
)
def test_philox_gives_the_known_answers_of_random123(counter, key, expected):
    assert philox4x32_10(counter, key) == expected
