"""One table gives one fingerprint, in whatever form it comes."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import reprotree as rt
from python.tables import SAMPLING, flags, mixed, numbers, same_bits, shops


def fingerprint(*arguments, **options):
    return rt.train(rt.Table(*arguments, **options), SAMPLING).fingerprint


def scrambled(x):
    """A CSC matrix whose entries are out of order, and each in two halves."""
    entries = sparse.csc_array(x)
    spans = zip(entries.indptr[:-1], entries.indptr[1:], strict=True)
    order = np.concatenate([np.tile(np.arange(*span)[::-1], 2) for span in spans])
    return sparse.csc_array((entries.data[order] / 2, entries.indices[order], 2 * entries.indptr))


FORMS = {
    "by row": np.ascontiguousarray,
    "by column": np.asfortranarray,
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "negative strides": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "lists": np.ndarray.tolist,
    "objects": lambda x: np.where(np.isnan(x), None, x),
    "masked": lambda x: np.ma.array(np.nan_to_num(x, nan=9), mask=np.isnan(x)),
    "frame": pd.DataFrame,
    "nullable": lambda x: pd.DataFrame(x).astype("Float64"),
    "arrow": lambda x: pd.DataFrame(x).astype("double[pyarrow]"),
    "sparse frame": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 0)),
    "sparse frame without NaN": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float)),
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo": sparse.coo_array,
    "scrambled": scrambled,
}


@pytest.mark.seeds(1)
def test_numbers_in_any_form(reprotree, seed):
    x, y = numbers(seed=seed)
    np.save(reprotree.folder / "rows.npy", np.column_stack([x, y]))
    expected = reprotree.train("rows.npy", "--label", 6, *flags(SAMPLING))
    model = rt.Model.load(reprotree.folder / "model.json")
    predictions = np.ravel(reprotree.predict("rows.npy"))
    for name, form in FORMS.items():
        assert fingerprint(form(x), y) == expected, name
        assert same_bits(model.predict(form(x)), predictions), name
    assert fingerprint(x[::-1], y[::-1]) == expected
    assert fingerprint(x[1:], y[1:]) != expected


@pytest.mark.seeds(1)
def test_text_in_any_form(reprotree, seed):
    frame = mixed(seed=seed)
    frame.to_csv(reprotree.folder / "rows.csv", index=False)
    options = "--label", "y", "--weight", "w", "--categorical", "count", *flags(SAMPLING)
    expected = reprotree.train("rows.csv", *options)
    levels = [*np.random.default_rng(seed).permutation(frame.town.dropna().unique()), "unused"]
    for town in ["str", object, "string[python]", "category", pd.CategoricalDtype(levels, True)]:
        for count in [int, "Int8", float, object, "str", pd.CategoricalDtype(range(9, -1, -1))]:
            typed = frame.astype({"town": town, "count": count})
            assert fingerprint(typed, "y", weight="w", categorical=["count"]) == expected
    cells = frame.iloc[:, :5].to_numpy()
    assert fingerprint(cells, frame.y, weight=frame.w, categorical=[4]) == expected
    assert fingerprint(cells.tolist(), frame.y, weight=frame.w, categorical=[4]) == expected


def test_model_files_pass_both_ways(reprotree):
    frame = mixed()
    frame.to_csv(reprotree.folder / "rows.csv", index=False)
    model = rt.train(rt.Table(frame, "y", weight="w"), SAMPLING)
    model.save(reprotree.folder / "ours.json")
    assert same_bits(
        model.predict(frame), np.ravel(reprotree.predict("rows.csv", model="ours.json"))
    )
    reprotree.train("rows.csv", "--label", "y", "--weight", "w", *flags(SAMPLING))
    theirs = rt.Model.load(reprotree.folder / "model.json")
    assert theirs.to_bytes() == (reprotree.folder / "model.json").read_bytes()
    resumed = reprotree.train("rows.csv", "--resume", "ours.json", "--rounds", 9)
    table = rt.Table(frame, "y", weight="w")
    assert rt.train(table, {"rounds": 9}, resume=theirs).fingerprint == resumed


def test_columns_are_found_by_name():
    frame = mixed()
    model = rt.train(rt.Table(frame, "y", weight="w"), SAMPLING)
    expected = model.predict(frame)
    other = frame[frame.columns[::-1]]
    assert same_bits(model.predict(other.assign(day=pd.Timestamp(0))), expected)
    assert same_bits(model.predict(rt.Table(other)), expected)
    with pytest.warns(rt.DataWarning, match='"town": "new" is new to the model'):
        unseen = model.predict(frame.assign(town="new"))
    assert same_bits(unseen, model.predict(frame.assign(town=None)))
    assert model.predict(frame[:0]).shape == (0,)
    assert same_bits(model.predict(frame.rename(columns={"town": "Town "})), expected)
    with pytest.raises(ValueError, match=r'no column "town".*did you mean "towns"'):
        model.predict(frame.rename(columns={"town": "towns"}))
    warnings.simplefilter("ignore", rt.DataWarning)
    with pytest.raises(ValueError, match='"town" holds numbers, where the model needs categories'):
        model.predict(frame.assign(town=frame.town.astype("category").cat.codes))
    with pytest.raises(ValueError, match='"a": "x" is not a number'):
        model.predict(frame.assign(a="x"))


def test_columns_in_any_order_give_one_model():
    frame = shops().drop(columns="y").assign(twin=lambda rows: rows.x, flag=np.arange(900) == 7)
    y, order = shops().y, [3, 5, 0, 4, 2, 1]
    settings = SAMPLING | {"colsample_bytree": 0.8, "monotone_constraints": {"x": 1}}
    ours, moved = (rt.train(rt.Table(f, y), settings) for f in (frame, frame.iloc[:, order]))
    assert moved.fingerprint == ours.fingerprint
    assert moved.feature_names == list(frame.columns[order])
    assert same_bits(moved.importances(), ours.importances()[order])
    assert same_bits(moved.shap_values(frame), ours.shap_values(frame)[:, [*order, 6]])
    assert len(set(ours.importances())) > 3

    cells = frame.to_numpy()[:, order]
    signs = [int(name == "x") for name in frame.columns[order]]
    unnamed = rt.train(rt.Table(cells, y), settings | {"monotone_constraints": signs})
    assert unnamed.fingerprint == ours.fingerprint
    with pytest.raises(ValueError, match="feature 2 is a category"):
        rt.train(rt.Table(cells, y), {"monotone_constraints": {2: 1}})

    x, y = numbers()
    assert fingerprint(sparse.csr_array(x[:, order]), y) == fingerprint(x, y)


def test_long_identifiers_stay_apart():
    ids = np.tile([2**60, 2**60 + 1], 20)
    model = rt.train(rt.Table(ids[:, None], ids % 2, categorical=[0]), {"rounds": 3})
    assert len(set(model.predict(rt.Table(ids[:, None], categorical=[0])))) == 2
    assert len(set(model.predict(ids[:, None]))) == 2


def test_codes_in_place_of_numbered_categories_get_a_warning():
    frame = pd.DataFrame({"a": pd.Categorical([10, 20, 30] * 9)})
    model = rt.train(rt.Table(frame, np.arange(27) % 3), {"rounds": 1})
    with pytest.warns(rt.DataWarning, match="At least 2 of them never occurred"):
        model.predict(frame.assign(a=frame.a.cat.codes))


def test_numbers_kept_as_text_get_a_warning():
    with pytest.warns(rt.DataWarning, match="is text that spells a number") as caught:
        model = rt.train(rt.Table(pd.DataFrame({"a": ["10", "2"] * 9}), [0, 5] * 9))
    assert caught[0].filename == __file__ and model.categorical_features == [0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_floats_are_not_copied(dtype, form):
    x = form(np.random.default_rng(1).normal(size=(20_000, 40)).astype(dtype))
    y, estimator = np.arange(20_000.0), rt.Regressor(n_estimators=1)
    estimator.fit(x, y)  # scikit-learn imports modules when it first sees a frame
    tracemalloc.start()
    estimator.fit(x, y).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < np.asarray(x).nbytes / 8


X, Y = np.ones((4, 2)), np.arange(4.0)
FRAME = pd.DataFrame(X, columns=["a", "b"])


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({"features": Y}, ValueError, r"rows by columns, not of shape \(4,\)"),
        ({"features": "rows.csv"}, TypeError, "`label` must name its column"),
        ({"features": "absent.csv", "label": "y"}, OSError, "cannot read absent.csv"),
        ({"date_order": "day"}, ValueError, "`date_order` must be dmy"),
        ({"dayfirst": True}, TypeError, "no argument here"),
        ({"features": X * 1j}, TypeError, "column 0 holds complex"),
        ({"features": X[:, :0]}, ValueError, "no feature"),
        ({"features": X[:0], "label": Y[:0]}, ValueError, "no rows"),
        ({"features": FRAME.assign(a=[[1]] * 4)}, TypeError, "column 'a' holds a list"),
        ({"features": FRAME.assign(a="x\0y")}, ValueError, "null character"),
        ({"features": FRAME.set_axis(["a", "a"], axis=1)}, ValueError, "several columns"),
        ({"features": FRAME.set_axis(["a", 1], axis=1)}, TypeError, "only some"),
        ({"label": None}, ValueError, "no label"),
        ({"label": Y[:3]}, ValueError, "3 values for 4 rows"),
        ({"label": Y, "weight": X}, ValueError, "must be a vector"),
        ({"label": "y"}, ValueError, 'no column "y"'),
        ({"label": [1, 2, None, 4]}, ValueError, "row 2.* label is missing"),
        ({"weight": -Y}, ValueError, "negative"),
        ({"weight": list("abcd")}, ValueError, "as a weight must be"),
        ({"base_margin": X}, ValueError, "2 columns of base margins"),
        ({"features": FRAME.set_axis([1, 2], axis=1), "categorical": [1]}, ValueError, "position"),
        ({"categorical": [2]}, ValueError, "no feature 2"),
        ({"categorical": [True, False]}, TypeError, "not by a mask"),
    ],
)
def test_errors(arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        rt.train(rt.Table(**{"features": X, "label": Y, **arguments}))


@pytest.mark.parametrize("cells", [[*"12345", "unknown"], ["0.5", "1.5", "2.5", "3.5", "4.5"]])
def test_measurements_as_text_are_refused(cells):
    frame = pd.DataFrame({"a": cells})
    with pytest.raises(ValueError, match="confirm with `categorical`"):
        rt.train(rt.Table(frame, np.arange(len(cells))))
    with pytest.raises(ValueError, match="confirm with `categorical_features`"):
        rt.Regressor().fit(frame, np.arange(len(cells)))
    assert rt.train(rt.Table(frame, np.arange(len(cells)), categorical="a")).categorical_features


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("missing", [None, 0.5])
def test_a_few_rows_get_what_they_do_among_many(form, missing):
    x = np.random.default_rng(0).choice([0, 0, 0.5, 1, -2, np.nan], (600, 5))
    y = np.nan_to_num(x, nan=3) @ np.arange(5) + 0.1
    model = rt.train(rt.Table(x, y, missing=missing), {"rounds": 9})
    expected = model.predict(rt.Table(x))
    for rows in (1, 3, 40, 600):
        assert same_bits(model.predict(FORMS[form](x[:rows])), expected[:rows])


@pytest.mark.parametrize("named", [True, False])
def test_a_few_rows_of_a_mixed_frame_get_what_they_do_among_many(named):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "text": rng.choice(["a", "b", "c"], 600),
            "real": rng.normal(size=600).astype(np.float32),
            "flag": rng.random(600) < 0.5,
            "code": rng.integers(4, size=600),
            "long": 2**60 + rng.integers(3, size=600),
        }
    )
    y = (
        frame["real"]
        + frame["flag"]
        + frame["code"] % 2
        + frame["long"] % 3
        + (frame["text"] > "a")
    )
    for columns in (frame, frame.drop(columns="long"), frame[["real", "code"]]):
        trained = (
            columns if named else columns.set_axis(range(columns.shape[1]), axis=1).to_numpy(object)
        )
        coded = [i for i, name in enumerate(columns) if name in ("code", "long")]
        model = rt.train(rt.Table(trained, y, categorical=coded), {"rounds": 9})
        assert same_bits(model.predict(columns[:2]), model.predict(columns)[:2])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_an_array_of_new_categories_is_warned_of(form):
    x = np.arange(400.0).reshape(-1, 1) % 5
    model = rt.train(rt.Table(x, x[:, 0] % 2, categorical=[0]), {"rounds": 2})
    with pytest.warns(rt.DataWarning, match="never occurred in training"):
        model.predict(form(x[:5] + 7))
