"""A table means the same in every container, in any order of its rows and columns."""

import pickle
import warnings

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import reprotree as rt
from python.tables import SAMPLING, flags, same_bits
from python.typed_tables import ROWS, shuffled, typed_table

SETTINGS = SAMPLING | {"rounds": 8, "colsample_bynode": 0.3}


def in_chunks(table):
    """Each is a slice, with an offset."""
    return pa.concat_tables([table[:7], table[7:7], table[7:130], table[130:]])


def in_other_types(table):
    types = {"word": pa.string_view(), "instant": pa.timestamp("ns"), "day": pa.date64()}
    types |= {"money": pa.decimal256(40, 5), "clock": pa.time32("ms"), "level": pa.large_string()}
    return table.cast(
        pa.schema((field.name, types.get(field.name, field.type)) for field in table.schema)
    )


def nullable(table):
    return table.to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}.get
    )


FRAMES = {
    "pyarrow": in_chunks,
    "pyarrow in other types": in_other_types,
    "a stream": lambda table: in_chunks(table).to_reader(50),
    "polars": pl.from_arrow,
    "duckdb": lambda table: duckdb.from_arrow(table).select("*"),
    "pandas": pa.Table.to_pandas,
    "pandas with nullable types": nullable,
    "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas of objects": lambda table: pd.DataFrame(table.to_pydict(), dtype=object),
}


def polars_csv(table, path):
    """It writes no durations."""
    frame = pl.from_arrow(table)
    spans = [pl.Series("span", nullable(table).span.astype("str"))] if "span" in frame else []
    frame.with_columns(spans).write_csv(path)


FILES = {
    "pandas.csv": lambda table, path: nullable(table).to_csv(path, index=False),
    "pandas.tsv.gz": lambda table, path: nullable(table).to_csv(
        path, sep="\t", decimal=",", na_rep="NA"
    ),
    "polars.csv": polars_csv,
    "pandas.parquet": lambda table, path: (
        nullable(table).set_axis(np.arange(ROWS) ** 2).to_parquet(path)
    ),
    "polars.parquet": lambda table, path: pl.from_arrow(table).write_parquet(path),
}


def train(*arguments, **options):
    return rt.train(rt.Table(*arguments, **options), SETTINGS)


@pytest.mark.seeds(2)
def test_every_type_in_every_container(reprotree, seed):
    random = np.random.default_rng(seed)
    table, _ = typed_table(random)
    first = train(table, "y")
    assert np.count_nonzero(first.importances()) > 9
    expected, models = first.predict(table), {}
    for name, convert in FRAMES.items():
        models[name] = train(convert(shuffled(table, random)), "y")
    for name, write in FILES.items():
        write(shuffled(table, random), reprotree.folder / name)
        models[name] = train(reprotree.folder / name, "y")
    reprotree.train("pandas.csv", "--label", "y", *flags(SETTINGS))
    models["the command"] = rt.Model.load(reprotree.folder / "model.json")
    assert {
        name for name, model in models.items() if model.fingerprint != first.fingerprint
    } == set()

    moved = table.select(random.permutation(table.column_names).tolist())
    for name, write in FILES.items():
        write(moved, reprotree.folder / name)
    for trained_by, model in models.items():
        for name in [*FRAMES, *FILES]:
            rows = FRAMES[name](moved) if name in FRAMES else reprotree.folder / name
            assert same_bits(model.predict(rows), expected), (trained_by, name)
        model.save(reprotree.folder / "model.json")
        assert same_bits(np.ravel(reprotree.predict("polars.csv")), expected), trained_by


@pytest.mark.seeds(2)
def test_arrays_hold_booleans_and_times_as_numbers(reprotree, seed):
    random = np.random.default_rng(seed)
    table, values = typed_table(random)
    table, x, y = table.select(values.columns), values.to_numpy()[:, :-1], values.y.to_numpy()
    np.save(reprotree.folder / "rows.npy", values.to_numpy())
    pairs = ([f"{index}:{cell!r}" for index, cell in enumerate(row) if cell] for row in x.tolist())
    reprotree.write(
        "rows.svm",
        "".join(
            f"{label!r} {' '.join(row)}\n" for label, row in zip(y.tolist(), pairs, strict=True)
        ),
    )
    rows, columns = random.permutation(ROWS), random.permutation(x.shape[1])
    assert train(x[rows][:, columns], y[rows]).fingerprint == train(table, "y").fingerprint

    ways = [(table.drop_columns("y"), y), (x, y), (sparse.csr_array(x), y)]
    ways += [(reprotree.folder / "rows.npy", x.shape[1]), (reprotree.folder / "rows.svm", None)]
    models = [train(*way) for way in ways]
    assert len({model.fingerprint for model in models}) == 1
    for model in models:
        for features, label in ways:
            given = rt.Table(features, label) if isinstance(label, int) else features
            assert same_bits(model.predict(given), models[0].predict(x))


@pytest.mark.parametrize("name", ["bike-hour", "penguins", "titanic"])
def test_real_tables_as_pandas_and_polars_save_them(reprotree, outside, name):
    warnings.filterwarnings("ignore", ".*Ticket")  # some are numbers
    source = outside(f"data/{name}.csv")
    frame = pd.read_csv(source)
    label = {"bike-hour": "cnt", "penguins": "species", "titanic": "Survived"}[name]
    expected = reprotree.train(source, "--label", label, *flags(SETTINGS))
    theirs = pl.read_csv(
        source, try_parse_dates=True, null_values=["NA", "?"], infer_schema_length=None
    )
    savers = [frame.to_csv, frame[::-1].to_parquet, theirs.write_csv, theirs.write_parquet]
    for index, save in enumerate(savers):
        save(reprotree.folder / str(index))
        assert train(reprotree.folder / str(index), label).fingerprint == expected, index
    assert train(frame, label).fingerprint == train(theirs, label).fingerprint == expected


def test_a_folder_of_parquet(tmp_path):
    table = pa.table(
        {"year": [2023, 2024] * 20, "x": range(40), "y": np.arange(40.0) % 2 * 9 + np.arange(40)}
    )
    pq.write_to_dataset(table, tmp_path, partition_cols=["year"])
    assert train(tmp_path, "y").fingerprint == train(table, "y").fingerprint
    assert rt.Table(tmp_path, "y").n_rows == 40


@pytest.mark.parametrize("wrap", [pa.table, pl.DataFrame])
def test_floats_in_one_chunk_are_not_copied(wrap):
    x = np.arange(9.0)
    table = rt.Table(wrap({"x": x}), x.copy())
    before = rt.train(table, {"rounds": 1}).fingerprint
    x[:] = x[::-1].copy()
    assert rt.train(table, {"rounds": 1}).fingerprint != before


def test_a_table_pickles():
    table = rt.Table(
        pa.table({"d": ["01/02/2024", "01/03/2024"] * 9}), [0, 5] * 9, date_order="dmy"
    )
    assert rt.train(pickle.loads(pickle.dumps(table))).fingerprint == rt.train(table).fingerprint


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (pa.array([[1], [2]]), "holds no numbers, booleans, times or text"),
        (pa.array([b"a", b"b"]), "holds no numbers"),
        (pa.array(pd.period_range("2024-01", periods=2, freq="M")), "holds no numbers"),
        (pa.array([(1, 0, 0), (0, 1, 0)], pa.month_day_nano_interval()), "interval of months"),
        (pa.array(["a\0b", "c"]), "null character"),
    ],
)
def test_other_arrow_types_are_refused_unless_left_out(cells, cause):
    rows = pa.table({"x": [1.0, 2.0], "other": cells})
    with pytest.raises(ValueError, match=cause):
        rt.train(rt.Table(rows, [0, 5]))
    model = rt.train(rt.Table(rows.select(["x"]), [0.0, 5.5]), {"objective": "regression"})
    assert same_bits(model.predict(rows), model.predict(rows.select(["x"])))
