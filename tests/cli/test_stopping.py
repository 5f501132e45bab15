"""Early stopping, and the learning curves that decide it."""

import json

import pytest

FIT = ("rows.csv", "--label", "y", "--learning-rate", 0.6, "--rounds", 200, "--subsample", 0.7)
FIT += ("--split-shrinkage", 0)  # so that it soon overfits
VALID = ("--valid", "valid.csv")


@pytest.fixture(autouse=True)
def tables(reprotree):
    for seed, name in enumerate(("rows.csv", "valid.csv", "other.csv")):
        reprotree.run("generate", "binary", "--rows", 400, "--mixed", "--seed", seed, "-o", name)


def report(reprotree, *options):
    return json.loads(reprotree.run("train", *FIT, *options, "-o", "model.json", "--json").stdout)


def best_round(curve, patience, delta=0.0):
    """The best round when patience runs out, for a metric that should fall."""
    best = 0
    for round_, value in enumerate(curve):
        best = round_ if value < curve[best] - delta else best
        if round_ - best == patience:
            return best
    return None


@pytest.mark.parametrize(("patience", "delta"), [(1, 0), (7, 0), (7, 0.05)])
def test_patience_keeps_the_best_round_and_those_after_it(reprotree, patience, delta):
    best = best_round(report(reprotree, *VALID)["curves"]["valid-logloss"], patience, delta)
    got = report(reprotree, *VALID, "--early-stopping-rounds", patience, "--min-delta", delta)
    assert (got["stop"], got["stop_curve"]) == ("patience", "valid-logloss")
    assert (got["best_round"], got["rounds"]) == (best, best + patience + 1)
    assert got["metrics"]["valid-logloss"] == got["curves"]["valid-logloss"][best]

    assert reprotree.train(*FIT, "--rounds", best + 1, model="short.json") == got["fingerprint"]
    assert reprotree.predict("valid.csv") == reprotree.predict("valid.csv", model="short.json")
    every_round = reprotree.run("eval", "model.json", "valid.csv", "--rounds", got["rounds"])
    assert float(every_round.stdout.split()[1]) == got["curves"]["valid-logloss"][-1]
    assert "cannot use 999" in reprotree.refuses("eval", "model.json", "rows.csv", "--rounds", 999)


def test_thresholds_stop_at_the_first_round_that_passes_them(reprotree):
    gently = (*VALID, "--learning-rate", 0.2)
    curve = report(reprotree, *gently)["curves"]["valid-logloss"]
    got = report(reprotree, *gently, "--stopping-threshold", repr(curve[1]))
    assert (got["stop"], got["rounds"], got["best_round"]) == ("target", 2, 1)

    curve = report(reprotree, *VALID)["curves"]["valid-logloss"]
    first = next(round_ for round_, value in enumerate(curve) if value > curve[0])
    got = report(reprotree, *VALID, "--divergence-threshold", repr(curve[0]))
    assert (got["stop"], got["rounds"]) == ("divergence", first + 1)
    assert got["best_round"] == curve.index(min(curve[:first]))


def test_a_metric_that_is_not_finite_stops_training(reprotree):
    reprotree.write("a.csv", "x,y\n1,1\n2,2\n3,4\n")
    reprotree.write("b.csv", "x,y\n1,1.7e308\n2,1.7e308\n")
    options = ("--label", "y", "--valid", "b.csv", "--metric", "mae", "--early-stopping-rounds", 9)
    done = reprotree.run("train", "a.csv", *options, "-o", "model.json")
    assert "stop non-finite" in done.stdout
    assert "valid-mae is not finite" in done.stderr


def test_the_last_curve_or_any_chosen_one_may_stop_training(reprotree):
    watch = (*VALID, "--valid", "other.csv", "--metric", "logloss,error")
    curves = report(reprotree, *watch)["curves"]
    bests = {name: best_round(curve, 5) for name, curve in curves.items()}
    assert len(set(bests.values())) > 1

    watch += ("--early-stopping-rounds", 5)
    assert report(reprotree, *watch)["stop_curve"] == "valid2-error"
    assert report(reprotree, *watch, "--metric", "error,logloss")["stop_curve"] == "valid2-logloss"
    assert report(reprotree, *watch, "--stop-on", "any")["stop_curve"] == min(bests, key=bests.get)
    got = report(reprotree, *watch, "--stop-set", 1, "--stop-metric", "logloss")
    assert (got["stop_curve"], got["best_round"]) == ("valid-logloss", bests["valid-logloss"])


def test_resuming_from_any_round_writes_the_unbroken_runs_bytes(reprotree):
    options = (*VALID, "--early-stopping-rounds", 4)
    rounds = report(reprotree, *options)["rounds"]
    for first in range(rounds + 1):
        reprotree.train(*FIT, *options, "--rounds", first, model="part.json")
        resume = ("--resume", "part.json", "--rounds", 200)
        reprotree.train("rows.csv", *VALID, *resume, model="rest.json")
        resumed, unbroken = (reprotree.folder / name for name in ("rest.json", "model.json"))
        assert resumed.read_bytes() == unbroken.read_bytes()


def test_resuming_needs_the_same_validation_sets(reprotree):
    reprotree.train(*FIT, *VALID, "--early-stopping-rounds", 50, "--rounds", 3)
    resume = ("train", "rows.csv", "--resume", "model.json", "--rounds", 9, "-o", "more.json")
    assert "needs 1 validation set" in reprotree.refuses(*resume)
    assert "not the model's validation set 1" in reprotree.refuses(*resume, "--valid", "other.csv")
    assert "early-stopping-rounds 50" in reprotree.refuses(*resume, "--early-stopping-rounds", 5)


def test_stopping_is_the_same_under_every_perturbation(reprotree):
    options = (*VALID, "--early-stopping-rounds", 3)
    verified = json.loads(reprotree.run("verify", *FIT, *options, "--json").stdout)
    assert verified["fingerprint"] == report(reprotree, *options)["fingerprint"]


def test_inspect_prints_the_curves(reprotree):
    curve = report(reprotree, *VALID, "--rounds", 4)["curves"]["valid-logloss"]
    header, *lines = reprotree.run("inspect", "model.json", "--curve").stdout.splitlines()
    assert header == "round,valid-logloss"
    assert [tuple(map(float, line.split(","))) for line in lines] == list(enumerate(curve))
    reprotree.train(*FIT, "--rounds", 1)
    assert "--valid" in reprotree.refuses("inspect", "model.json", "--curve")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--early-stopping-rounds 3", "add --valid"),
        ("--valid valid.csv --min-delta 1", "do nothing alone"),
        ("--valid valid.csv --early-stopping-rounds 3 --stop-set 2", "needs 2 validation sets"),
        ("--valid valid.csv --stop-metric error,logloss --stopping-threshold 1", "for one metric"),
        ("--valid valid.csv --stopping-threshold 1 --divergence-threshold 0", "are better"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(reprotree, options, words):
    assert words in reprotree.refuses("train", *FIT, *options.split(), "-o", "model.json")


def test_watching_the_training_rows_too_keeps_the_best_round(reprotree):
    options = ("--early-stopping-rounds", 99, "--rounds", 30)
    alone = report(reprotree, *VALID, *options)
    assert "stop" not in alone
    assert (
        report(reprotree, "--valid", "rows.csv", *VALID, *options)["best_round"]
        == alone["best_round"]
        < 20
    )
