"""Training on a local cluster of processes."""

import logging
import os
import pickle
import signal
import time

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, wait
from distributed.comm.tcp import TCP
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor

import reprotree as rt
import reprotree.dask as rd
from python import tables
from python.tables import mixed, numbers, same_bits, shops
from python.typed_tables import shuffled, typed_table
from scale import FULL, long_case

pytestmark = pytest.mark.xdist_group("dask")  # so that one cluster serves

X, Y = numbers()
SAMPLING = tables.SAMPLING | ({} if FULL else {"rounds": 3, "max_depth": 3})


@pytest.fixture(scope="module")
def cluster():
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=3,
            threads_per_worker=1,
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as started,
        Client(started) as client,
    ):
        yield client


@pytest.fixture
def client(cluster):
    cluster.wait_for_workers(3)
    return cluster


def spread(client, pieces, workers=3):
    """A collection whose partitions are dealt to so many workers."""
    addresses = sorted(client.nthreads())[:workers]
    futures = [
        client.scatter([piece], workers=[addresses[i % workers]], hash=False)[0]
        for i, piece in enumerate(pieces)
    ]
    if isinstance(pieces[0], pd.DataFrame):
        return dd.from_delayed(futures, pieces[0][:0], verify_meta=False)
    meta = pieces[0][:0]
    return da.concatenate(
        [da.from_delayed(f, p.shape, meta=meta) for f, p in zip(futures, pieces, strict=True)]
    )


def cut(data, ends):
    return [data[a:b] for a, b in zip([0, *ends], [*ends, data.shape[0]], strict=True)]


@pytest.mark.parametrize("workers", [1, 2, 3] if FULL else [2])
def test_any_partitions_of_an_array(client, workers):
    expected = rt.train(rt.Table(X, Y), SAMPLING)
    label = da.from_array(Y, 77)
    for form in (np.asarray, sparse.csr_matrix):
        features = spread(client, cut(form(X), [0, 250, 250, 251, 400]), workers)
        model = rd.train(rd.Table(features, label), SAMPLING)
        assert model.to_bytes() == expected.to_bytes()
        assert same_bits(rd.predict(model, features).compute(), expected.predict(X))


@pytest.mark.parametrize("workers", [1, 2, 3] if FULL else [1, 3])
def test_a_frame_whose_partitions_lack_levels_and_classes(client, workers):
    frame = mixed()
    frame["y"] = pd.cut(frame.y, 3, labels=["low", "mid", "high"]).astype("str")
    frame = frame.sort_values(["y", "town"])
    table = rt.Table(frame.astype({"count": "category"}), "y", weight="w")
    expected = rt.train(table, SAMPLING, valid=table)
    pieces = [
        piece.astype({"count": "category"}) for piece in cut(frame, [100, 100, 100, 300, 310])
    ]
    rows = spread(client, pieces, workers)
    model = rd.train(
        rd.Table(rows, "y", weight="w"),
        SAMPLING,
        valid=rd.Table(spread(client, [frame], 1), "y", weight="w"),
    )
    assert model.to_bytes() == expected.to_bytes()
    assert same_bits(rd.predict(model, rows).compute(), expected.predict(frame))


def test_many_levelled_columns_in_any_order_and_partitions(client):
    """Sorted by shop, the workers share few shops, and many an item has one row on each."""
    frame = shops()
    expected = rt.train(rt.Table(frame, "y"), SAMPLING)
    other = frame.sort_values("shop").iloc[:, ::-1]
    rows = spread(client, cut(other, [0, 1, 300, 500]))
    model = rd.train(rd.Table(rows, "y"), SAMPLING)
    assert model.fingerprint == expected.fingerprint
    assert model.levels("item") == expected.levels("item") != []
    assert same_bits(model.importances(), expected.importances()[::-1])
    assert same_bits(rd.predict(model, rows).compute(), expected.predict(other))


@pytest.mark.seeds(1)
def test_columns_of_every_type(client, seed):
    random = np.random.default_rng(seed)
    table, _ = typed_table(random)
    local = rt.train(rt.Table(table, "y"), SAMPLING)
    for types, as_text in (None, False), (None, True), (pd.ArrowDtype, True):
        frame = shuffled(table, random).to_pandas(types_mapper=types)
        if as_text:  # Dask would make text of these, which is refused as ambiguous
            frame = frame.assign(money=frame["money"].map(float, na_action="ignore"))
        with dask.config.set({"dataframe.convert-string": as_text}):
            rows = dd.from_pandas(frame, npartitions=5)
            assert rd.train(rd.Table(rows, "y"), SAMPLING).fingerprint == local.fingerprint
    rows = dd.from_pandas(table.to_pandas(), npartitions=3)
    assert same_bits(rd.predict(local, rows).compute(), local.predict(table))


def test_text_that_spells_numbers_is_judged_over_all_workers(client):
    def train(*pieces, **options):
        labels = iter(range(0, 1000, 30))
        frames = [pd.DataFrame({"a": w * 9, "y": [next(labels) for _ in w] * 9}) for w in pieces]
        model = rd.train(rd.Table(spread(client, frames), "y", **options), {"rounds": 1})
        assert model.fingerprint == (
            rt.train(rt.Table(pd.concat(frames), "y", **options), {"rounds": 1}).fingerprint
        )

    with pytest.warns(rt.DataWarning, match="makes its column categories"):
        train([*"12345", "x"], [*"abcde"])
    train(["3.1", "3.10"], ["x"], categorical="a")
    train(["3.1"], ["3.10"], categorical="a")
    train(["01/02/2024", "02/01/2024"], ["13/01/2024"], [None])
    train([True, None, False], [None], [False])
    with pytest.raises(ValueError, match='"x" is not a number, which makes its column categories'):
        train([*"12", "x"], [*"345", "x"])


@long_case
def test_lazy_collections_in_any_chunks(client):
    expected = rt.train(rt.Table(X, Y), SAMPLING).fingerprint
    blocks = rd.Table(da.from_array(X, (130, 4)), da.from_array(Y, 600))
    assert rd.train(blocks, SAMPLING).fingerprint == expected
    rows = dd.from_pandas(pd.DataFrame(X).add_prefix("x").assign(y=Y), npartitions=12)
    assert rd.train(rd.Table(rows.drop(columns="y"), rows.y), SAMPLING).fingerprint == expected
    dealt = rd.Table(rows.shuffle("x0", npartitions=5), "y")
    assert rd.train(dealt, SAMPLING).fingerprint == expected


def test_a_slice_of_a_persisted_frame_is_only_its_own_rows(client):
    rows = dd.from_pandas(pd.DataFrame(X).add_prefix("x").assign(y=Y), npartitions=6).persist()
    valid = [rd.Table(da.from_array(X), da.from_array(Y)), rd.Table(rows.partitions[4:], "y")]
    model = rd.train(rd.Table(rows.loc[:399], "y"), {"rounds": 1}, valid=valid, timeout=None)
    valid = [rt.Table(X, Y), rt.Table(X[400:], Y[400:])]
    expected = rt.train(rt.Table(X[:400], Y[:400]), {"rounds": 1}, valid=valid)
    assert model.fingerprint == expected.fingerprint
    assert same_bits(list(model.history.values()), list(expected.history.values()))


@long_case
def test_files_that_dask_reads(client, tmp_path):
    frame = mixed().drop(columns="w")
    frame.loc[:99, "town"] = None
    for index, piece in enumerate(cut(frame, [100, 200, 300, 400, 500])):
        piece.to_parquet(tmp_path / f"{index}.parquet")
        piece.to_csv(tmp_path / f"{index}.csv", index=False)
    expected = rt.train(rt.Table(frame, "y"), {"rounds": 1}).fingerprint
    rows = dd.read_parquet(tmp_path / "*.parquet")
    assert rd.train(rd.Table(rows.drop(columns="y"), rows.y), {"rounds": 1}).fingerprint == expected
    rows = dd.read_csv(tmp_path / "*.csv", dtype={"town": "category"})
    assert rd.train(rd.Table(rows, "y"), {"rounds": 1}).fingerprint == expected


@long_case
def test_ranking_exchanges_groups_and_resumes(client):
    frame = mixed().drop(columns="w")
    frame = frame.assign(y=frame.y.clip(0, 4).round(), q=frame.index % 30)
    table = rd.Table(spread(client, cut(frame, [200, 400])), "y", group="q")
    model = rd.train(
        table, {"rounds": SAMPLING["rounds"]}, resume=rd.train(table, SAMPLING | {"rounds": 2})
    )
    assert model.fingerprint == rt.train(rt.Table(frame, "y", group="q"), SAMPLING).fingerprint


def test_warnings_come_to_the_client(client):
    with pytest.warns(rt.DataWarning, match="no tree has a split"):
        rd.train(small_table(client), {"rounds": 1, "gamma": 1e9})


def small_table(client, label=Y):
    return rd.Table(spread(client, cut(X, [200, 400])), spread(client, cut(label, [200, 400])))


def bytes_received(client):
    """By the kernel's count, on the open connections of the client, scheduler and workers."""

    def count():
        import socket
        import struct

        from distributed.comm.core import Comm

        sockets = [
            c.stream.socket for c in Comm._instances if isinstance(c, TCP) and not c.closed()
        ]
        infos = (s.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 136) for s in sockets)
        return sum(struct.unpack_from("Q", info, 128)[0] for info in infos)

    return count(), sum(client.run(count).values())


def test_rows_stay_where_they_are(client):
    random = da.random.default_rng(1)
    x = client.persist(random.normal(size=(600_000, 10), chunks=(100_000, 10)))
    wait(x)
    assert len({a for held in client.who_has(x).values() for a in held}) > 1
    before = np.array(bytes_received(client))
    rd.train(rd.Table(x, x[:, 0] * x[:, 1]), {"rounds": 2, "max_depth": 2, "max_bin": 16})
    to_client, to_workers = np.array(bytes_received(client)) - before
    assert 0 < to_client < x.nbytes / 100
    assert 0 < to_workers < x.nbytes / 20


def inboxes(client):
    def count():
        from reprotree.dask._mail import _inboxes

        return len(_inboxes)

    return sum(client.run(count).values())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_failure_on_one_worker_ends_all(client):
    with pytest.raises(ValueError, match=r"label is missing.*\nOn the Dask worker tcp"):
        rd.train(small_table(client, np.where(np.arange(600) == 300, np.nan, Y)))
    eventually(lambda: inboxes(client) == 0)


def test_faults_are_found_before_any_work(client):
    x, rows = da.from_array(X, 100), dd.from_pandas(mixed(), npartitions=3)
    with pytest.raises(TypeError, match="must be a Dask collection"):
        rd.Table(x, Y)
    with pytest.raises(ValueError, match="599 values for 600 rows"):
        rd.Table(x, da.from_array(Y[1:]))
    with pytest.raises(ValueError, match='no column "z"'):
        rd.Table(rows, "z")
    with pytest.raises(TypeError, match=r"reprotree\.dask"):
        rt.Regressor().fit(x, Y)
    with pytest.raises(ValueError, match="other rows"):
        rd.train(rd.Table(rows, rows.y.map_partitions(lambda y: y[::-1])))


def signalled_in_round_3(client, number):
    """An objective that sends the signal to one worker of the cluster, and that worker's id."""
    victim = min(client.run(os.getpid).values())
    rounds = []

    def objective(batch):
        rounds.append(0)
        if os.getpid() == victim and len(rounds) == 3:
            os.kill(victim, number)
        return batch.margins - batch.labels, 1

    return objective, victim


@long_case
def test_a_silent_worker_times_out(client):
    objective, victim = signalled_in_round_3(client, signal.SIGSTOP)
    try:
        with pytest.raises(ConnectionError, match="silent for the timeout of 5 s"):
            rd.train(small_table(client), objective=objective, timeout=5)
    finally:
        os.kill(victim, signal.SIGCONT)
    eventually(lambda: inboxes(client) == 0)


def test_a_lost_worker_is_an_error_and_the_cluster_goes_on(client):
    before = client.nthreads()
    objective, _ = signalled_in_round_3(client, signal.SIGKILL)
    with pytest.raises(ConnectionError, match="lost the Dask worker"):
        rd.train(small_table(client), objective=objective, restarts=0)
    eventually(lambda: client.nthreads().keys() - before.keys())  # its replacement has joined
    eventually(lambda: inboxes(client) == 0)
    assert rd.train(small_table(client), {"rounds": 1}).rounds == 1


def test_training_goes_on_after_a_worker_is_lost(client, tmp_path):
    rows = rd.Table(da.from_array(X, (100, -1)), da.from_array(Y, 100))
    settings = tables.SAMPLING | {"validation_fraction": 0.2}
    seen, path = [], tmp_path / "checkpoint.json"

    def kill_a_rank(model):
        seen.append(model.rounds)
        if model.rounds == 3:
            assert rt.Model.load(path).rounds == 3
            ranks = client.run(lambda: len(rd._mail._inboxes) and os.getpid())
            os.kill(max(ranks.values()), signal.SIGKILL)

    with pytest.warns(rt.DataWarning, match="going on from round 3"):
        model = rd.train(rows, settings, callbacks=[kill_a_rank], checkpoint=path)
    assert seen == [1, 2, 3, 4, 5, 6]
    assert model.to_bytes() == path.read_bytes() == rt.train(rt.Table(X, Y), settings).to_bytes()


def test_callbacks_and_progress_are_the_clients(client, capsys):
    stop = [lambda model: model.rounds == 2]
    assert rd.train(small_table(client), callbacks=stop).rounds == 2
    rd.train(small_table(client), {"rounds": 3}, progress=True)
    assert "round 3/3" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        rd.train(small_table(client), callbacks=[lambda model: 1 / 0])
    eventually(lambda: inboxes(client) == 0)


@pytest.mark.parametrize("kind", ["Regressor", "Classifier", "Ranker"])
def test_estimators_are_the_local_ones(client, kind):
    frame = mixed()
    grade = np.digitize(frame.pop("y"), [2, 3])
    frame["y"] = np.array(["c", "a", "b"])[grade] if kind == "Classifier" else grade
    frame["query"] = frame.index % 20
    rows = spread(client, cut(frame, [0, 200, 400]))
    settings = {"n_estimators": 3, "num_leaves": 5, "validation_fraction": 0.3}

    def fit(estimator, data):
        queries = {"qid": data["query"]} if kind == "Ranker" else {}
        return estimator.fit(data.drop(columns=["y", "query"]), data["y"], **queries)

    local = fit(getattr(rt, kind)(**settings), frame)
    fitted = fit(clone(getattr(rd, kind)(client=client, **settings)), rows)
    assert fitted.client is client
    assert fitted.model_.to_bytes() == local.model_.to_bytes()
    here, there = (data.drop(columns=["y", "query"]) for data in (frame, rows))
    assert list(fitted.predict(there).compute()) == list(local.predict(here))
    assert list(pickle.loads(pickle.dumps(fitted)).predict(here)) == list(local.predict(here))
    if kind == "Classifier":
        assert same_bits(fitted.predict_proba(there).compute(), local.predict_proba(here))
        assert fitted.score(there, rows["y"]) == local.score(here, frame["y"])


def test_xgboosts_pipeline_for_dask(client, outside):
    frame = pd.read_csv(outside("data/winequality-white.csv"), sep=";")
    X, y = frame.drop(columns="quality").to_numpy(), frame.quality.to_numpy()
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

    def pipeline(DaskXGBRegressor):
        regressor = DaskXGBRegressor(verbosity=1, n_estimators=20, learning_rate=0.2)
        regressor.set_params(tree_method="hist")
        regressor.client = client
        X, y = da.from_array(X_train, (1000, -1)), da.from_array(y_train, 1000)
        regressor.fit(X, y, eval_set=[(X, y)], verbose=False)
        assert len(regressor.evals_result()["validation_0"]["rmse"]) == 20
        return regressor.predict(da.from_array(X_test, (500, -1))).compute()

    # XGBoost's tracker would listen beyond loopback, so its own figure is that of one process.
    theirs = XGBRegressor(n_estimators=20, learning_rate=0.2).fit(X_train, y_train).predict(X_test)
    assert np.std(pipeline(rd.Regressor) - y_test) <= 1.03 * np.std(theirs - y_test)
