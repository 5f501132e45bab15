"""What each release wrote still opens, predicts, resumes and replays, with the same bits.

tests/python/test_pickles.py has its pickles.
"""

import json
from pathlib import Path

import pytest

FITS = sorted(path.parent for path in Path(__file__).parent.glob("*/*/record.json"))
assert len(FITS) >= 8, "the stored fits were not found"
each_fit = pytest.mark.parametrize("fit", FITS, ids=lambda fit: f"{fit.parent.name}-{fit.name}")


def read(path):
    return json.loads(path.read_text())


def fingerprint(fit):
    return read(fit / "record.json")["fingerprint"]


def data_of(fit):
    training, *valid = (fit / data["files"][0] for data in read(fit / "record.json")["data"])
    return training, *(f"--valid={path}" for path in valid)


def test_the_files_are_found():
    assert Path(__file__).parent / "0.1.0/levels" in FITS


@each_fit
def test_a_model_predicts_as_it_did(reprotree, fit):
    predicted = reprotree.run("predict", fit / "model.json", fit / "rows.csv").stdout
    assert predicted == (fit / "predictions.csv").read_text()


@each_fit
def test_a_checkpoint_resumes(reprotree, fit):
    rounds = read(fit / "record.json")["settings"]["rounds"]
    resumed = reprotree.train(*data_of(fit), "--resume", fit / "early.json", "--rounds", rounds)
    assert resumed == fingerprint(fit) != read(fit / "early.json")["fingerprint"]
    then, now = read(fit / "model.json"), read(reprotree.folder / "model.json")
    for member in ("curves", "stop", "best_round"):
        assert now[member] == then[member]
    predicted = reprotree.run("predict", "model.json", fit / "rows.csv").stdout
    assert predicted == (fit / "predictions.csv").read_text()


@each_fit
def test_a_record_replays(reprotree, fit):
    assert reprotree.run("replay", fit / "record.json").stdout.split()[-1] == fingerprint(fit)


@each_fit
def test_its_numerics_give_its_fingerprint(reprotree, fit):
    """Even without the settings that a record spells out, and whose defaults have changed since."""
    record = read(fit / "record.json")
    given = dict(record["settings"].items() - {("max-depth", "6")})
    del given["stop-metric"], given["stop-set"]
    options = [f"--{name}={value}" for name, value in (record["reading"] | given).items()]
    assert reprotree.train(*data_of(fit), *options) == fingerprint(fit)
