"""Verifying, recording and replaying, as the commands do."""

import json
import signal

import numpy as np
import pandas as pd
import pytest

import reprotree as rt
from python.tables import mixed, numbers

SETTINGS = {"rounds": 3, "subsample": 0.7}


@pytest.fixture
def frame():
    return mixed().drop(columns="w")


def test_verify_gives_the_fingerprint_of_train(frame):
    table = rt.Table(frame, "y")
    done = rt.verify(table, SETTINGS, valid=rt.Table(frame.assign(extra=1).iloc[:99, ::-1], "y"))
    assert done
    assert {t.fingerprint for t in done.trials} == {rt.train(table, SETTINGS).fingerprint}
    assert {"rows shuffled", "columns reversed", "2 shards"} < {t.perturbation for t in done.trials}
    controls = {control.gives_up: control for control in done.controls}
    assert controls["sampling"].same is False
    assert controls["libm"].skipped


def test_verify_can_fail(frame):
    done = rt.verify(rt.Table(frame, "y"), SETTINGS | {"relax": "sampling", "numerics": 1})
    assert not done
    assert "rows shuffled" in str(done)
    assert done.controls == []
    assert any("`column_order=" in (trial.skipped or "") for trial in done.trials)


def test_verify_ends_at_ctrl_c(frame):
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            rt.verify(rt.Table(frame, "y"), {"rounds": 10**6})
    finally:
        signal.signal(signal.SIGALRM, before)


def test_records_pass_between_python_and_the_command(reprotree, frame):
    path = reprotree.folder / "rows.csv"
    frame.to_csv(path, index=False)
    table = rt.Table(path, "y")
    model = rt.train(table, SETTINGS)
    rt.record(reprotree.folder / "ours.json", model, table)
    assert json.loads(reprotree.run("replay", "ours.json", "--json").stdout)["same"]

    reprotree.train(path, "--label", "y", "--rounds", 3, "--subsample", 0.7, "--record", "its.json")
    for given in None, table, rt.Table(frame[::-1], "y"), rt.Table(frame):
        done = rt.replay(reprotree.folder / "its.json", given)
        assert done
        assert done.model.fingerprint == model.fingerprint


def test_a_replay_tells_what_differs(tmp_path, frame):
    table, valid = rt.Table(frame[:400], "y"), rt.Table(frame[400:], "y")
    settings = SETTINGS | {"early_stopping_rounds": 1}
    rt.record(
        path := tmp_path / "r.json", rt.train(table, settings, valid=valid), table, valid=valid
    )
    assert rt.replay(path, table, valid=valid, threads=3)
    with pytest.raises(ValueError, match="names no file for the training rows"):
        rt.replay(path)

    done = rt.replay(path, rt.Table(frame[1:400], "y"), {"seed": 5}, valid=valid)
    assert not done
    assert [(c.part, c.name) for c in done.changes] == [
        ("data", "train-rows"),
        ("settings", "seed"),
        ("result", "fingerprint"),
    ]
    assert done.changes[1][2:] == ("0", "5")


def test_what_cannot_be_replayed_is_not_recorded(tmp_path, frame):
    table = rt.Table(frame, "y")
    cut_short = rt.train(table, SETTINGS, callbacks=[lambda _: True])
    own = rt.train(table, SETTINGS, objective=lambda b: (b.margins - b.labels, b.labels * 0 + 1))
    measured = rt.train(table, SETTINGS, valid=table, metric=rt.Metric(lambda b: b.margins))
    stopping = rt.train(table, SETTINGS | {"early_stopping_rounds": 1}, valid=table)
    causes = "lacks some of its rounds", "of your own", "of your own", "those of `valid`"
    for model, cause in zip((cut_short, own, measured, stopping), causes, strict=True):
        with pytest.raises(ValueError, match=cause):
            rt.record(tmp_path / "r.json", model, table)


def test_each_set_keeps_its_own_options(tmp_path, frame):
    frame = frame.assign(k=frame.index % 3, word=["NA", "x", "z"] * (len(frame) // 3))
    frame.to_csv(tmp_path / "a.csv", index=False, na_rep="")
    frame.rename(columns={"y": "z"}).to_csv(tmp_path / "b.csv", index=False, sep=";")
    table = rt.Table(tmp_path / "a.csv", "y", missing="", delimiter=",")
    valid = rt.Table(tmp_path / "b.csv", "z", missing=1)
    settings = {"rounds": 9, "learning_rate": 1, "early_stopping_rounds": 1}
    model = rt.train(table, settings, valid=valid)
    assert rt.verify(table, settings, valid=valid).fingerprint == model.fingerprint
    rt.record(path := tmp_path / "r.json", model, table, valid=valid)
    assert rt.replay(path, schedule="openmp")
    assert rt.replay(path, table, valid=valid)


def test_a_model_is_checked_against_a_table(tmp_path):
    x, y = numbers()

    def squares(batch):
        return batch.margins - batch.labels, 1

    model = rt.train(rt.Table(x, y), {"rounds": 9, "validation_fraction": 0.2}, objective=squares)
    found = rt.check(model, rt.Table(x[::-1], y[::-1]), spot=2, objective=squares)
    assert (bool(found), len(found.rounds), found.place) == (True, 2, None)
    other = rt.check(model, rt.Table(x, y), objective=lambda batch: (squares(batch)[0], 2))
    assert (bool(other), other.place) == (False, (0, 0, 0))
    with pytest.raises(ValueError, match="callback"):
        rt.check(model, rt.Table(x, y))
    model.export_c(tmp_path / "model.c", "mine")
    assert model.fingerprint in (tmp_path / "model.c").read_text()


@pytest.mark.parametrize("named", [False, True])
def test_the_command_checks_a_fit_to_arrays(reprotree, named):
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(200, 3)), rng.integers(1, 4, 200)
    frame = pd.DataFrame(x, columns=["a", "b", "c"])
    fitted = rt.Regressor(n_estimators=3).fit(frame if named else x, x[:, 0] ** 2, sample_weight=w)
    assert rt.check(fitted, rt.Table(x, x[:, 0] ** 2, weight=w))
    fitted.model_.save(reprotree.folder / "model.json")
    frame.assign(w=w, y=x[:, 0] ** 2).to_csv(reprotree.folder / "rows.csv", index=False)
    command = ("check", "model.json", "rows.csv")
    assert "--label" in reprotree.refuses(*command)
    assert "made every round" in reprotree.run(*command, "--label", "y", "--weight", "w").stdout
