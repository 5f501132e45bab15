"""Living in someone else's process: threads, forks, signals, other libraries and memory."""

import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reprotree as rt
from python.tables import SAMPLING, numbers
from scale import long_case

PRELUDE = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
import reprotree as rt
from python.tables import SAMPLING, mixed, numbers
x, y = numbers(20_000)
def fit():
    return rt.train(rt.Table(x, y), SAMPLING, threads=2).fingerprint
"""


def run(program, before=""):
    """In a fresh interpreter; returns the words that it printed."""
    command = [sys.executable, "-c", before + PRELUDE + textwrap.dedent(program)]
    return subprocess.check_output(command, text=True, timeout=300).split()


@pytest.fixture(scope="module")
def expected():
    return rt.train(rt.Table(*numbers(20_000)), SAMPLING, threads=1).fingerprint


def test_threads_train_at_once(expected):
    table, together = rt.Table(*numbers(20_000)), threading.Barrier(2, timeout=60)

    def fit(_):
        return rt.train(table, SAMPLING, threads=2, callbacks=[lambda _: together.wait()])

    with ThreadPoolExecutor(2) as pool:
        assert [model.fingerprint for model in pool.map(fit, range(2))] == [expected] * 2


def test_training_releases_the_gil():
    """With so long an interval, the other thread runs only if a call gives the GIL up."""
    program = """
        import threading, time
        ticks = []
        def tick():
            while True:
                time.sleep(0.0001)
                ticks.append(0)
        threading.Thread(target=tick, daemon=True).start()
        sys.setswitchinterval(1000)
        seen = []
        rt.train(rt.Table(x, y), threads=1, callbacks=[lambda _: seen.append(len(ticks))])
        print(len(set(seen)))
    """
    assert int(run(program)[0]) > 1


def test_a_forked_child_trains_after_its_parent(expected):
    program = """
        import multiprocessing
        print(fit())
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(fit).get(120))
    """
    assert run(program) == [expected] * 2


@pytest.mark.parametrize("before", ["", "import lightgbm, xgboost"])
def test_beside_xgboost_and_lightgbm(expected, before):
    program = """
        print(fit())
        import lightgbm, xgboost
        xgboost.train({"nthread": 2}, xgboost.DMatrix(x, y), 2)
        lightgbm.train({"num_threads": 2, "verbose": -1}, lightgbm.Dataset(x, y), 2)
        print(fit())
    """
    assert run(program, before) == [expected] * 2


@pytest.mark.parametrize("objective", ["None", "lambda b: (b.margins - b.labels, 1)"])
def test_ctrl_c_keeps_the_finished_rounds(objective):
    program = f"""
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        def arm(model):
            if model.rounds == 2:
                signal.setitimer(signal.ITIMER_REAL, 0.05)
        table, objective = rt.Table(x, y), {objective}
        try:
            rt.train(table, {{"rounds": 10**7}}, objective=objective, callbacks=[arm])
        except KeyboardInterrupt as interrupt:
            kept = interrupt.model
        print(kept.fingerprint)
        print(rt.train(table, {{"rounds": kept.rounds}}, objective=objective).fingerprint)
    """
    kept, unbroken = run(program)
    assert kept == unbroken


@pytest.mark.parametrize("call", ["predict(x)", "shap_values(x)", "leaves(x)", "evaluate(table)"])
def test_ctrl_c_cancels_a_long_call(call):
    """The signal comes while the call waits to enter C, so only a responsive caller gets on."""
    program = f"""
        import signal, threading
        from reprotree import _interrupt
        table = rt.Table(x, y)
        model = rt.train(table, {{"rounds": 150}})
        expected = model.predict(x[:9])
        class Held(_interrupt.ThreadPoolExecutor):
            def submit(self, work):
                def held():
                    submitted.wait(60)
                    signal.pthread_kill(threading.get_ident(), signal.SIGINT)
                    heard.wait(60)
                    work()
                outcomes.append(super().submit(held))
                submitted.set()
                return outcomes[-1]
        submitted, heard, outcomes = threading.Event(), threading.Event(), []
        _interrupt.ThreadPoolExecutor = Held
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            model.{call}
        except KeyboardInterrupt:
            heard.set()
            print(outcomes[0].exception())
        print((model.predict(x[:9]) == expected).all())
    """
    assert run(program) == ["the", "work", "was", "cancelled", "True"]


def test_a_long_call_gives_the_results_of_brief_ones():
    x, y = numbers(20_000)
    model = rt.train(rt.Table(x, y), {"rounds": 150})
    assert (model.predict(x)[-9:] == model.predict(x[-9:])).all()
    assert (model.shap_values(x[:600])[-9:] == model.shap_values(x[591:600])).all()
    with pytest.raises(ValueError, match="wrong"):
        model.evaluate(rt.Table(x, y), "wrong")


def test_a_callback_may_hand_its_model_to_another_thread():
    x, y = numbers(500)
    table, seen = rt.Table(x, y), []

    def examine(model):
        return model.rounds, model.predict(x), model.history["valid-rmse"], model.to_bytes()

    with ThreadPoolExecutor(2) as pool:
        hand_over = [lambda model: seen.append((model, pool.submit(examine, model)))]
        final = rt.train(table, {"rounds": 70, "max_depth": 2}, valid=table, callbacks=hand_over)
    expected = [final.using(rounds).predict(x) for rounds in range(71)]
    curve = final.history["valid-rmse"]
    del final
    for rounds, (model, meanwhile) in enumerate(seen, 1):
        for count, predictions, history, saved in (meanwhile.result(), examine(model)):
            assert count == rounds == rt.Model.from_bytes(saved).rounds
            assert (predictions == expected[rounds]).all() and (history == curve[:rounds]).all()


@pytest.mark.parametrize("threads", [None, -2])
def test_threadpoolctl_limits_the_threads(threads):
    program = f"""
        import os, numpy, threadpoolctl
        before = len(os.listdir("/proc/self/task"))
        with threadpoolctl.threadpool_limits(1):
            rt.train(rt.Table(x, y), {{"rounds": 3}}, threads={threads}).predict(x)
            rt.sum(numpy.ones(2**21), threads={threads})
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run(program) == ["0"]


def test_saving_replaces_only_its_own_kind(tmp_path):
    x, y = numbers(100)
    fitted, path = rt.Regressor(n_estimators=1).fit(x, y), tmp_path / "rows.json"
    path.write_text("a,y\n1,2\n")
    for write in (fitted.save, fitted.model_.save, fitted.model_.export_xgboost):
        with pytest.raises(OSError, match="would be overwritten"):
            write(path)
    assert path.read_text() == "a,y\n1,2\n"
    path.write_text("")
    fitted.save(path)
    fitted.set_params(n_estimators=2).fit(x, y).save(path)
    assert rt.Model.load(path).rounds == 2


@long_case
def test_a_thousand_fits_leak_nothing():
    """A leak of malloc's smallest block in each fit would be 32,000 bytes."""
    program = """
        import ctypes, gc, pickle
        class Heap(ctypes.Structure):
            _fields_ = [("words", ctypes.c_size_t * 10)]
        mallinfo2 = ctypes.CDLL(None).mallinfo2
        mallinfo2.restype = Heap
        def in_use():
            gc.collect()
            words = mallinfo2().words
            pages = int(open("/proc/self/statm").read().split()[0])
            return words[4] + words[7], sys.getallocatedblocks(), pages
        rows = mixed(60).to_numpy()
        x, y = rows[:, :5], rows[:, 6].astype(float)
        def fits(count):
            for _ in range(count):
                fitted = rt.Classifier(n_estimators=2, n_jobs=2)
                fitted.fit(x, y > 2, eval_set=[(x, y > 2)])
                pickle.loads(pickle.dumps(fitted.model_)).shap_values(x)
                try:
                    rt.train(rt.Table(x, y), objective=lambda batch: 1 / 0)
                except ZeroDivisionError:
                    pass
            return in_use()
        before = fits(300)
        print(*(b - a for a, b in zip(before, fits(1000))))
    """
    heap_bytes, python_blocks, pages = map(int, run(program))
    assert heap_bytes < 32_000
    assert python_blocks < 1000
    assert pages < 1000
