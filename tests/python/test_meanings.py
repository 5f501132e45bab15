"""Small tables that two ways in once read differently."""

import io
import itertools
import math
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import reprotree as rt
from python.tables import same_bits

B = 2**53
ONE_TREE = {
    "rounds": 1,
    "learning_rate": 1,
    "reg_lambda": 0,
    "min_child_weight": 0,
    "base_score": 0,
}
ONE_TREE |= {"objective": "regression", "split_shrinkage": 0}


def one_tree(*arguments, **options):
    return rt.train(rt.Table(*arguments, **options), ONE_TREE)


def by_command(reprotree, model, text):
    model.save(reprotree.folder / "model.json")
    return np.ravel(reprotree.predict(reprotree.write("new.csv", text))).tolist()


def test_no_row_speaks_for_its_equals():
    rows = [(1, 9), (1.0, 9), (True, 4), ("x", 0), ("y", 0)]
    found = set()
    for order in itertools.permutations(rows, len(rows)):
        cells, y = zip(*order, strict=True)
        found.add(
            one_tree(
                pd.DataFrame({"a": pd.Series(cells, dtype=object)}), y, categorical="a"
            ).fingerprint
        )
    assert len(found) == 1
    for keys in ([1, 1.0, True, 2], [0.0, -0.0]):
        typed = np.array(keys, object if len(keys) > 2 else float)
        assert repr(rt.group_sum(np.ones(len(keys)), typed)) == repr(
            rt.group_sum(np.ones(len(keys)), typed[::-1])
        )


@pytest.mark.parametrize(
    "frame", [pl.DataFrame, pa.table, lambda columns: duckdb.from_arrow(pa.table(columns))]
)
def test_names_are_kept(frame):
    a, b, y = [0, 0, 1, 1], [5, 6, 5, 6], [0, 0, 10, 10]
    assert one_tree(frame({"a": a, "b": b}), y).predict(frame({"b": b, "a": a})).tolist() == y
    fitted = rt.Regressor(
        **{"n_estimators" if k == "rounds" else k: v for k, v in ONE_TREE.items()}
    )
    assert fitted.fit(frame({"a": a, "b": b}), y).predict(frame({"b": b, "a": a})).tolist() == y
    assert fitted.feature_names_in_.tolist() == ["a", "b"]


def test_a_null_in_a_dictionary_is_missing():
    for cells in (
        pa.array(["a", "b", None]).dictionary_encode(null_encoding=way)
        for way in ("mask", "encode")
    ):
        model = one_tree(rows := pa.table({"c": cells}), [0, 1, 2])
        assert model.predict(rows).tolist() == [0, 1, 2] and set(model.levels("c")) <= {"a", "b"}


def test_times_have_no_unit_and_no_zone():
    times = pl.DataFrame(
        {"t": np.array(["2020-01-01T10:00", "2020-01-01T11:00", "2024-05"], "M8[us]")}
    )
    model = one_tree(times, [0, 5, 9])
    zoned = times.select(pl.col("t").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo"))
    seconds = times.select(pl.col("t").dt.epoch("s"))
    for rows in (
        times.cast(pl.Datetime("ms")),
        zoned,
        zoned.to_pandas(),
        times.to_numpy(),
        seconds,
    ):
        assert model.predict(rows).tolist() == [0, 5, 9]
    assert model.feature_types == ["time"] and "2020-01-01 10:30:00" in model.tree(0)
    with pytest.raises(ValueError, match="do not look like seconds"):
        model.predict(times.select(pl.col("t").dt.epoch("ms")))
    with pytest.raises(ValueError, match="do not look like seconds"):
        one_tree(pl.DataFrame({"t": [2020, 2021]}), [0, 5]).predict(times)


def test_a_model_keeps_the_order_of_its_dates():
    days = pd.DataFrame({"d": ["01/02/2024", "02/01/2024"]})
    with pytest.raises(ValueError, match='give `date_order="dmy"` or'):
        one_tree(days, [0, 5])
    assert one_tree(days, [0, 5], date_order="dmy").predict(
        days.assign(d=["2024-02-01", "2024-01-02"])
    ).tolist() == [0, 5]
    assert rt.Regressor(date_order="mdy").fit(days, [0, 5]).model_.predict(days[:1]).shape == (1,)


@pytest.mark.parametrize("categorical", [(), "b"])
def test_booleans_are_the_same_in_any_spelling(reprotree, categorical):
    flags = pd.DataFrame({"b": [True, False]})
    model = one_tree(flags, [7, 0], categorical=categorical)
    for true, false in [("True", "False"), ("TRUE", "FALSE"), ("true", "false"), (1, 0)]:
        assert by_command(reprotree, model, f"b\n{true}\n{false}\n") == [7, 0]
        reprotree.write("rows.csv", f"b,y\n{true},7\n{false},0\n")
        theirs = one_tree(reprotree.folder / "rows.csv", "y", categorical=categorical)
        assert theirs.fingerprint == model.fingerprint and theirs.predict(flags).tolist() == [7, 0]


def test_a_model_keeps_its_missing_values(reprotree):
    reprotree.write("rows.csv", "x,c,y\n1,a,0\n2,none,0\n3,b,9\n-999,b,9\n")
    model = one_tree(reprotree.folder / "rows.csv", "y", missing=[-999, "none"])
    frame = pd.read_csv(reprotree.folder / "rows.csv")
    assert one_tree(frame, "y", missing="-999,none").fingerprint == model.fingerprint
    for rows in (frame, pl.from_pandas(frame), frame[["x", "c"]].to_numpy()):
        assert model.predict(rows).tolist() == [0, 0, 9, 9]
    numbers = one_tree(frame[["x"]], frame.y, missing=-999)
    assert numbers.predict(sparse.csr_array(frame[["x"]])).tolist() == [0, 0, 9, 9]
    assert frame.x[3] == -999


def test_a_level_may_be_spelled_as_missing(reprotree):
    frame = pd.DataFrame({"region": ["NA", "EU", None], "x": 0})
    assert by_command(reprotree, one_tree(frame, [1, 5, 9]), frame.to_csv(index=False)) == [1, 5, 9]


def test_padding_is_no_part_of_a_name_or_a_level(reprotree):
    text = "a ,n,y\n Private, 39,0\n State, 50,5\n, 7,9\n"
    frames = pd.read_csv(io.StringIO(text)), pl.read_csv(io.StringIO(text))
    theirs = one_tree(reprotree.folder / reprotree.write("rows.csv", text), "y")
    for frame in frames:
        ours = one_tree(frame, "y")
        assert ours.fingerprint == theirs.fingerprint
        assert by_command(reprotree, ours, text) == theirs.predict(frame).tolist() == [0, 5, 9]


@pytest.mark.parametrize("dtype", ["str", "category", object])
@pytest.mark.parametrize("levels", [["3.1", "3.10"], ["01", "1"]])
def test_texts_of_one_number_are_two_levels(reprotree, dtype, levels):
    frame = pd.DataFrame({"v": pd.Series(levels, dtype=dtype)})
    model = one_tree(frame, [0, 5])
    assert (
        model.predict(frame).tolist()
        == by_command(reprotree, model, frame.to_csv(index=False))
        == [0, 5]
    )


@pytest.mark.parametrize(
    "labels",
    [
        ["001", "010"],
        ["1", "01", "2"],
        [True, False],
        ["True", "False"],
        [3, 10, B + 1],
        [1.0, 2.0],
        [" a", "b"],
    ],
    ids=str,
)
@pytest.mark.parametrize("vector", [np.array, pd.Series, pl.Series])
def test_a_saved_classifier_gives_the_labels_as_they_were(tmp_path, labels, vector):
    x, y = np.arange(len(labels)).repeat(9)[:, None], np.repeat(labels, 9)
    rt.Classifier(n_estimators=9).fit(x, vector(y.tolist())).save(tmp_path / "model.json")
    assert repr(rt.Classifier.load(tmp_path / "model.json").predict(x).tolist()) == repr(y.tolist())


IDS = np.array([[B], [B + 1], [7]])


@pytest.mark.parametrize(
    "rows",
    [
        [[B, 0.5], [B + 1, 0.5], [7, 0.5]],
        np.ma.array(IDS, mask=False),
        IDS.astype(np.uint64) + np.uint64(2**63),
        sparse.csr_array(IDS),
        pd.DataFrame(IDS, dtype="Int64"),
        pa.table({"a": IDS[:, 0]}),
        [[2**200], [2**200 + 1], [7]],
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_long_identifiers_stay_apart(rows):
    assert one_tree(rows, [0, 10, 20], categorical=[0]).predict(rows).tolist() == [0, 10, 20]


def test_long_labels_are_not_rounded_into_one_class():
    with pytest.raises(ValueError, match="float64 would round"):
        rt.train(rt.Table(IDS, IDS[:, 0]), {"objective": "multiclass"})


# ---- Sums ----


def test_long_integers_add_exactly():
    assert rt.sum([B + 1, -B, 0.5]) == 1.5
    x = np.array([[2**63 - 1, B + 1], [-(2**63), -B]])
    assert rt.sum(x) == 0 and rt.sum(x, axis=0).tolist() == [-1, 1]
    assert rt.mean(x, axis=0).tolist() == [-0.5, 0.5]
    assert rt.cumsum(x, axis=0)[1].tolist() == [-1, 1]
    assert rt.dot(x[:, 0], [B + 1, B + 1]) == float(-B - 1)
    assert rt.dot([B + 3, 1], [math.inf, 1]) == math.inf
    assert rt.group_sum(x.T.reshape(-1), [*"aabb"])[1].tolist() == [-1, 1]


@pytest.mark.parametrize(
    "vector",
    [
        pa.array,
        lambda x: pa.chunked_array([x[:1], x[1:]]),
        pl.Series,
        lambda x: pd.Series(x).convert_dtypes(),
        lambda x: duckdb.from_arrow(pa.table({"x": x})),
    ],
)
def test_sums_take_the_same_containers(vector):
    for x in ([1e100, 0.1, -1e100, 0.25], [B + 1, 2, -B, 4]):
        exact = [float(sum(map(Fraction, x[: n + 1]))) for n in range(4)]
        assert rt.sum(vector(x)) == rt.dot(vector(x), vector([1, 1, 1, 1])) == exact[-1]
        assert rt.cumsum(vector(x)).tolist() == exact
        keys, sums = rt.group_sum(vector(x), vector([*"aaab"]))
        assert (keys.tolist(), sums.tolist()) == (["a", "b"], [exact[2], x[3]])


def test_sums_of_frames_and_files(tmp_path):
    frame = pl.DataFrame({"a": [B + 1, -B], "b": [0.5, 0.25]})
    for x in (frame, frame.to_arrow(), frame.to_pandas()):
        assert rt.sum(x, axis=0).tolist() == [1, 0.75]
    frame.write_parquet(tmp_path / "x.parquet")
    frame[["a"]].write_csv(tmp_path / "x.csv")
    assert (rt.sum(tmp_path / "x.parquet"), rt.sum(tmp_path / "x.csv")) == (1.75, 1)
    assert same_bits(rt.sum(pl.Series([1, 2], dtype=pl.Float32)), np.float32(3))
    with pytest.raises(ValueError, match=r"row 1.* the value is missing"):
        rt.sum(pa.array([1.0, None]))
    with pytest.raises(TypeError, match="real numbers"):
        rt.sum(pa.array(["1"]))


@pytest.mark.parametrize("dtype", ["i2", "Int16", "u2", "boolean"])
def test_only_floats_are_summed_in_a_narrow_type(dtype):
    frame = pd.DataFrame({"a": [1, 0, 0]}).astype(dtype)
    for terms in frame, frame["a"]:
        assert rt.mean(terms).item() == 1 / 3


def test_a_missing_marker_matches_however_it_is_stored(tmp_path):
    y, days = [0, 10, 0, 10], pd.to_datetime(["2020-01-01", "1900-01-01", "2021-01-01", None])
    narrow = np.array([1, -999.9, 2, np.nan], "f4")
    pd.DataFrame({"a": days, "y": y}).to_csv(tmp_path / "a.csv", date_format="%Y/%m/%d %H:%M")
    for cells, marker in (narrow, -999.9), (narrow.astype(float), -999.9), (days, "1900-01-01"):
        frame = pd.DataFrame({"a": cells})
        clean = one_tree(frame.mask(frame == cells[1]), y).fingerprint
        assert one_tree(frame, y, missing=marker).fingerprint == clean
    assert one_tree(tmp_path / "a.csv", "y", missing="1900-01-01").fingerprint == clean
    epoch = pd.DataFrame({"a": pd.to_datetime([0, 0, None, None])})
    assert one_tree(epoch, [0, 0, 1, 1], missing=0).predict(epoch).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("frame", [pd.DataFrame, pa.Table.from_arrays])
def test_a_feature_may_not_be_named_twice(frame):
    model = one_tree(pd.DataFrame({"a": [0, 1]}), [0, 10])

    def named(*names):
        if frame is pd.DataFrame:
            return frame([[1, 0, 0]], columns=names)
        return frame([[1], [0], [0]], names=names)

    assert model.predict(named("a", "b", "b")).tolist() == [10]
    with pytest.raises(ValueError, match='several columns called "a"'):
        model.predict(named("a", "a", "b"))


def test_options_name_columns_as_they_do_in_a_file(tmp_path):
    frame = pd.DataFrame({"a, cm": [3, 1, 2], "b": [1, 2, 3], "c": [1, 2, 3], "y": [5, 6, 7]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    options = {"ignore": ["a, cm", "b"], "categorical": ["y"]}
    with pytest.warns(rt.DataWarning, match="no tree has a split"):
        models = [
            rt.train(rt.Table(way, "y", **options))
            for way in (tmp_path / "a.csv", frame.assign(b=[[1], [2], [3]]))
        ]
    assert [(m.feature_names, m.classes) for m in models] == 2 * [(["c"], ["5", "6", "7"])]


def test_parquet_files_have_the_same_columns(tmp_path):
    frame = pl.DataFrame({"b": [0, 0, 1, 1], "a": [0, 1, 0, 1], "y": [0, 1, 2, 3]})
    frame.write_parquet(tmp_path / "folder", partition_by="b")
    assert one_tree(tmp_path / "folder", "y").fingerprint == one_tree(frame, "y").fingerprint
    paths = [tmp_path / name for name in "012"]
    for path, names in zip(paths, ["bay", "aby", "ay"], strict=True):
        frame.select(*names).write_parquet(path)
    for listed in paths[:2], paths[1::-1]:
        assert rt.Table(listed, "y").feature_names == ["a", "b"]
    with pytest.raises(ValueError, match="has the column 'b'"):
        rt.Table(paths, "y")
