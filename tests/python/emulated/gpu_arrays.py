"""Arrays on a GPU give the bits of the same arrays on the host. test_gpu.py runs this file."""

import contextlib
import gc
import itertools
import pickle

import numpy as np
import pytest
from stand_ins import Array, Foreign, Tensor, counted, cuda, current_gpu, emulate, get, install

import reprotree as rt

METHODS = ["exact", "binned", "grid", "grid-classic"]
SMALL = 20_000  # bytes, which is more than an accumulator


@pytest.fixture(autouse=True)
def fresh_gpu(monkeypatch):
    install(monkeypatch)
    emulate(gpus=2)
    gc.collect()
    before = counted().live
    yield
    gc.collect()
    assert counted().live == before


@contextlib.contextmanager
def fetching(most):
    before = counted().fetched
    yield
    assert counted().fetched - before <= most


def assert_same(found, expected):
    assert hasattr(found, "__cuda_array_interface__") == isinstance(expected, np.ndarray)
    found = get(found) if isinstance(expected, np.ndarray) else found
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert found.tobytes() == expected.tobytes()


def terms(*shape, dtype=np.float64):
    random = np.random.default_rng(shape)
    return np.asarray(random.normal(size=shape) * 2.0 ** random.integers(-30, 30, shape), dtype)


LAYOUTS = {
    "packed": lambda x: x,
    "transposed": lambda x: x.transpose(2, 0, 1),
    "sliced": lambda x: x[1:, ::2, :5],
    "reversed": lambda x: x[::-1, :, ::-1],
    "repeated": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "thin": lambda x: x[:1, :, 2:3],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_layout_along_every_axis(layout, dtype):
    x = LAYOUTS[layout](terms(3, 4, 7, dtype=dtype))
    there = Array(x)
    for axis, keepdims in itertools.product([None, 0, -1, (0, 2), (), (0, 1, 2)], [False, True]):
        for function in (rt.sum, rt.mean, rt.norm):
            assert_same(
                function(there, axis, keepdims=keepdims), function(x, axis, keepdims=keepdims)
            )
    for axis in (None, 0, 1, -1):
        assert_same(rt.cumsum(there, axis), rt.cumsum(x, axis))


@pytest.mark.parametrize(
    "options",
    [*({"method": m} for m in [*METHODS, "kahan"]), {"widen": True}, {"rounding": "upward"}],
    ids=str,
)
def test_options(options):
    x = terms(5, 40, dtype=np.float32)
    x[1, 3], x[2, :2], x[3], x[4, 7] = np.inf, (np.inf, -np.inf), -0.0, np.nan
    for given, function, axis in itertools.product([x, x[:1]], [rt.sum, rt.cumsum], [None, 0, 1]):
        assert_same(function(Array(given), axis, **options), function(given, axis, **options))


@pytest.mark.parametrize(
    "x",
    [
        np.array([[2**62 + 1, -(2**62)], [3, 4]]),
        np.array([[True, False]]),
        terms(2, 3).astype(">f8"),
        terms(2, 3).clip(-9, 9).astype(np.float16),
        np.frombuffer(bytes(range(45)), "f4,i1")["f0"].reshape(3, 3),
        terms(2, *[1] * 8, 3),
        np.empty((0, 3)),
        np.empty((3, 0), np.float32),
    ],
    ids=lambda x: f"{x.dtype}{x.shape}",
)
def test_what_the_kernels_cannot_read_goes_by_the_host(x):
    for function, axis in itertools.product([rt.sum, rt.cumsum], [None, 0]):
        assert_same(function(Array(x), axis), function(x, axis))


def test_a_single_number():
    for keepdims in (False, True):
        assert_same(rt.sum(Array(np.array(2.5)), keepdims=keepdims), np.float64(2.5))
    assert_same(rt.cumsum(Array(np.array(2.5))), np.array([2.5]))


def test_the_terms_stay_on_the_gpu():
    x = terms(40, 500)
    there, part = Array(x), Array(x[:, :400])
    calls = [rt.sum, rt.mean, rt.cumsum, rt.ExactSum().add, rt.BinnedSum().add]
    for call, given in itertools.product([*calls, lambda x: rt.sum(x, 0)], [there, part]):
        with fetching(SMALL):
            call(given)
    with pytest.raises(AssertionError), fetching(SMALL):
        rt.norm(there)


def test_accumulators_and_the_other_sums():
    x, keys = terms(50), np.arange(50) % 3
    for make in (rt.ExactSum, rt.BinnedSum, lambda: rt.GridSum(rt.grid_for(Array(x)))):
        assert make().add(Array(x[:20])).add(x[20:]).to_bytes() == make().add(x).to_bytes()
    assert_same(rt.dot(Array(x), x), rt.dot(x, x))
    assert rt.group_sum(Array(x), Array(keys))[1].tobytes() == rt.group_sum(x, keys)[1].tobytes()


def rows(objective, count=300):
    random = np.random.default_rng(count)
    x = random.normal(size=(count, 5))
    score = x[:, 0] + x[:, 1] * x[:, 2]
    x[random.random(x.shape) < 0.1] = np.nan
    x[0, 1], x[1, 0] = np.inf, -np.inf
    labels = {"binary": score > 0, "multiclass": np.digitize(score, [-1, 1]), "poisson": abs(score)}
    return x, labels.get(objective, score)


def fit(objective, **options):
    table = rt.Table(*rows(objective), **options)
    return rt.train(table, {"objective": objective, "rounds": 4, "max_depth": 3})


@pytest.mark.parametrize("objective", ["regression", "binary", "multiclass", "poisson"])
def test_predictions_stay_on_the_gpu(objective):
    model, x = fit(objective), rows(objective, 700)[0]
    layouts = [x, np.asfortranarray(x, np.float32), x[::-3, ::-1], x[:1]]
    for given, used, margin in itertools.product(layouts, [model, model.using(1)], [False, True]):
        there = Array(given)
        with fetching(0):
            found = used.predict(there, margin=margin)
        assert_same(found, used.predict(given, margin=margin))


def test_rows_that_need_binding_go_by_the_host():
    x, y = rows("regression")
    x = np.nan_to_num(x, nan=1, posinf=2, neginf=-2).round()
    for options in ({"categorical": [0]}, {"missing": 1}):
        model = rt.train(rt.Table(x, y, **options), {"rounds": 3})
        for given in (x, x.astype(np.int32), x[:0], np.broadcast_to(x[0], x.shape)):
            assert_same(model.predict(Array(given)), model.predict(given))


def test_a_fit_has_the_fingerprint_of_the_same_rows_on_the_host():
    (x, y), settings = rows("binary"), {"rounds": 2, "max_depth": 2}
    weight = np.arange(len(y), dtype=np.float32) % 3
    expected = rt.train(rt.Table(x, y, weight=weight), settings).fingerprint
    table = rt.Table(Array(x), Array(y), weight=Array(weight))
    for device in ("cpu", "cuda"):
        assert rt.train(table, settings, device=device).fingerprint == expected


FEW_BINS = {"rounds": 2, "max_depth": 2, "max_bin": 16}


@pytest.mark.parametrize("more", [{}, {"tree_method": "approx", "metric": "logloss"}], ids=str)
@pytest.mark.parametrize("layout", ["by row", "by column", "reversed"])
def test_the_features_of_a_fit_stay_on_the_gpu(layout, more):
    def fetched(count):
        x, y = rows("binary", count)
        x[:, 4] = 7
        x = {"by row": x, "by column": np.asfortranarray(x, np.float32)}.get(layout, x[::-1, ::-1])
        weight, settings = 1 + np.arange(count) % 3 / 2, FEW_BINS | more
        here, there = rt.Table(x, y, weight=weight), rt.Table(Array(x), y, weight=weight)
        expected, before = rt.train(here, settings, valid=here), counted().fetched
        found = rt.train(there, settings, valid=there, device="cuda")
        assert pickle.dumps(found) == pickle.dumps(expected)
        return counted().fetched - before

    gradients = 2 * 16 * 900 if more else 0
    assert fetched(1200) - fetched(300) < gradients + 2000


def test_fits_that_need_their_features_on_the_host_fetch_them():
    x, y = rows("regression", 200)
    x[:, 3] = x[:, 3].round()
    labels = (y > 0) * 1.0
    resumed = rt.train(rt.Table(x, labels, missing=2), FEW_BINS | {"rounds": 1})
    for given, options, settings, resume in [
        (x, {}, {"subsample": 0.5}, None),
        (x, {}, {"tree_method": "exact"}, None),
        (x, {}, {"relax": "bins"}, None),
        (x[:14], {}, {"min_child_weight": 0.1}, None),
        (x[:, [0, 1, 0, 2]], {}, {}, None),
        (x, {"missing": 2}, {}, None),
        (x, {"categorical": [3]}, {}, None),
        (x, {"group": np.arange(200) // 10}, {"objective": "ranking"}, None),
        (x, {}, {}, resumed),
    ]:
        label = labels[: len(given)]
        models = [
            rt.train(rt.Table(place(given), label, **options), FEW_BINS | settings, **how)
            for place, how in [
                (np.asarray, {"resume": resume}),
                (Array, {"resume": resume, "device": "cuda"}),
            ]
        ]
        assert pickle.dumps(models[0]) == pickle.dumps(models[1])


def test_a_table_on_a_gpu_serves_every_other_call():
    x, y = rows("binary")
    cuda.cudaSetDevice(1)
    here, there = rt.Table(x, y), rt.Table(Array(x), y)
    cuda.cudaSetDevice(0)
    model = rt.train(here, FEW_BINS | {"rounds": 1})
    assert rt.train(there, FEW_BINS | {"rounds": 1}, device="cuda").fingerprint == model.fingerprint
    for call in (model.predict, model.leaves, model.shap_values):
        assert call(there).tobytes() == call(here).tobytes()
    assert model.evaluate(there) == model.evaluate(here)
    assert rt.verify(there, FEW_BINS).reproducible


def test_a_table_keeps_the_labels_that_it_was_made_with():
    x, y = rows("binary")
    labels = y.astype(int)
    expected, table = rt.train(rt.Table(x, y), FEW_BINS), rt.Table(Array(x), labels)
    labels[:] = labels[::-1]
    for device in ("cpu", "cuda"):
        assert rt.train(table, FEW_BINS, device=device).fingerprint == expected.fingerprint


def test_a_callback_may_turn_to_another_gpu():
    table = rt.Table(*rows("regression"))

    def turning(result):
        cuda.cudaSetDevice(1)
        return result

    def objective(batch):
        return turning((batch.margins - batch.labels, np.ones(len(batch.labels))))

    def fingerprint(device):
        cuda.cudaSetDevice(0)
        metric = rt.Metric(lambda batch: turning(batch.margins))
        given = {"objective": objective, "metric": metric, "callbacks": [turning]}
        return rt.train(table, FEW_BINS, valid=[table, table], device=device, **given).fingerprint

    assert fingerprint("cuda") == fingerprint("cpu")
    cuda.cudaSetDevice(0)


def test_estimators_fetch_only_their_results():
    x, y = rows("multiclass")
    there = Array(x)
    expected = rt.Classifier(n_estimators=3).fit(x, y)
    fitted = rt.Classifier(n_estimators=3).fit(there, Array(y), eval_set=[(there, Array(y))])
    assert fitted.fingerprint_ == expected.fingerprint_
    with fetching(len(x) * 3 * 8):
        assert fitted.predict_proba(there).tobytes() == expected.predict_proba(x).tobytes()
    assert fitted.score(there, Array(y)) == expected.score(x, y)
    assert fitted.shap_values(there).tobytes() == expected.shap_values(x).tobytes()
    with pytest.raises(ValueError, match="4 features"):
        fitted.predict(Array(x[:, :4]))


@pytest.mark.parametrize("kind", [Array, Tensor])
def test_results_are_of_the_callers_library_and_outlive_the_call(kind):
    model, x = fit("binary"), rows("binary")[0]
    for call in (model.predict, rt.cumsum, lambda x: rt.sum(x, 0), lambda x: rt.mean(x, 1)):
        found = call(kind(x))
        gc.collect()
        assert type(found) is kind
        assert_same(found, call(x))


def test_other_libraries_get_numpy_arrays():
    model, x = fit("binary"), rows("binary")[0]
    for call in (model.predict, rt.cumsum, lambda x: rt.mean(x, 1)):
        assert call(Foreign(x)).tobytes() == call(x).tobytes()


def test_a_negation_that_pytorch_has_put_off_counts():
    there = Tensor(terms(9))
    there.is_negated = True
    assert rt.sum(there) == -rt.sum(terms(9))


def test_one_column_crosses_the_bus_alone():
    x = terms(200, 30)[:, 3]
    there = Array(x)
    with fetching(x.nbytes):
        assert_same(rt.norm(there), rt.norm(x))


def test_objectives_and_the_oracle_take_them():
    table = rt.Table(*rows("regression"))

    def fingerprint(place):
        def objective(batch):
            return place(batch.margins - batch.labels), place(np.ones(len(batch.labels)))

        return rt.train(table, {"rounds": 2}, objective=objective).fingerprint

    assert fingerprint(Array) == fingerprint(np.asarray)
    assert rt.oracle.Oracle(Array(terms(9))).judge(rt.sum(terms(9))).correctly_rounded


def test_work_runs_on_the_arrays_gpu_and_leaves_the_current_one():
    model, x = fit("regression"), rows("regression")[0]
    cuda.cudaSetDevice(1)
    there = Array(x)
    cuda.cudaSetDevice(0)
    assert_same(model.predict(there), model.predict(x))
    with pytest.raises(ValueError, match=r"folds|option"):
        rt.sum(there, method="binned", folds=99)
    assert current_gpu() == 0


def test_bad_arrays_are_refused():
    x = terms(6, 5)

    def altered(**members):
        there = Array(x)
        there.__cuda_array_interface__ |= members
        return there

    model = fit("regression")
    for call in (rt.sum, model.predict, rt.Table):
        with pytest.raises(ValueError, match="no GPU holds it"):
            call(altered(data=(x.ctypes.data, False)))
        with pytest.raises(TypeError, match="mask"):
            call(altered(mask=Array(x > 0)))
        with pytest.raises(TypeError, match="convert it to float32"):
            call(altered(typestr="<V2"))
    with pytest.raises(ValueError, match="4 features"):
        model.predict(Array(x[:, :4]))
    with pytest.raises(ValueError, match="rows by columns"):
        model.predict(Array(x[0]))
    with pytest.raises(np.exceptions.AxisError):
        rt.sum(Array(x), 2)


def test_each_call_of_cuda_may_fail():
    model, x = fit("multiclass"), rows("multiclass", 40)[0]
    there = Array(x.astype(np.float32))

    def refit(x):
        table = rt.Table(x, np.arange(40.0), weight=np.arange(40.0) + 1)
        rt.train(table, {"rounds": 0, "max_bin": 4}, device="cuda")

    for call in (model.predict, lambda x: rt.cumsum(x, 0), rt.sum, refit):
        emulate()
        call(there)
        for failing in range(1, counted().calls + 1):
            emulate(failing_call=failing)
            with pytest.raises((RuntimeError, MemoryError), match="GPU"):
                call(there)
    emulate()
