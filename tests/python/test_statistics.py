"""Statistics along axes, by groups and in windows, against MPFR and exact fractions."""

import itertools
import pickle
import statistics
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from ml_dtypes import bfloat16

import reprotree as rt
from python.tables import same_bits
from reprotree.oracle import Oracle, judge_groups, judge_windows

TYPES = [np.float64, np.float32, np.float16, bfloat16]


def terms(*shape, dtype=np.float64):
    return (3 + np.random.default_rng(shape).normal(size=shape)).astype(dtype)


def test_nists_sets(outside):
    for line in outside("vectors/nist_strd.txt").read_text().splitlines():
        x = [float.fromhex(term) for term in line.partition(":")[2].split()]
        exact = list(map(Fraction, x))
        assert rt.var(x, ddof=1) == float(statistics.variance(exact))
        assert (
            rt.std(x, ddof=1) == statistics.stdev(x) == Oracle(x, operation="std", ddof=1).value()
        )
        assert rt.cov(x) == rt.rolling_var(x, len(x), 1)[-1] == rt.var(x, ddof=1)
        assert rt.corrcoef(x[1:], x[:-1])[0, 1] == Oracle(x[1:], x[:-1], operation="corr").value()


@pytest.mark.parametrize("dtype", TYPES)
def test_along_any_axes_in_any_type(dtype):
    x, weights = terms(3, 4, 5, dtype=dtype)[::-1], terms(3, 4, 5, dtype=dtype) ** 2
    for axis, name in itertools.product([None, 0, -1, (0, 2)], ["sum", "mean", "var", "std"]):
        found, expected = (getattr(m, name)(x, axis, keepdims=True) for m in (rt, np))
        assert (found.shape, found.dtype) == (expected.shape, dtype)
        first = tuple(
            slice(n if kept == 1 else 1) for n, kept in zip(x.shape, found.shape, strict=True)
        )
        assert found.flat[0] == Oracle(x[first], operation=name).value()
    mean = Oracle(x[:, 1, 2], weights[:, 1, 2], operation="weighted-mean").value()
    assert rt.average(x, 0, weights)[1, 2] == mean
    assert rt.cumsum(x).dtype == rt.ExactSum().add(x).value(dtype).dtype == dtype
    assert rt.var(x.astype(float), dtype=dtype) == rt.var(x)


def test_numpys_other_arguments():
    x, out = terms(4, 6), np.empty(6, np.float32)
    assert rt.var(x, 0, out=out) is out
    assert same_bits(out, rt.var(x, 0, np.float32))
    assert rt.std(x, correction=1) == rt.std(x, None, None, None, 1)
    x[0, 0] = np.nan
    assert rt.var(x, where=x > 3) == rt.var(x[x > 3])
    assert np.isnan(rt.var(x, where=[True] * 5 + [False]))
    weights = terms(6, 4)
    for axis, given in [(1, weights[:, 0]), ((1, 0), weights), (None, weights.T), (0, None)]:
        ours, theirs = (m.average(x, axis, given, returned=True) for m in (rt, np))
        np.testing.assert_allclose(ours, theirs, rtol=1e-14)


def test_nan_and_nulls_are_skipped_only_if_asked():
    cells = [1.5, None, 2**60, -(2**60), 4]
    for x in (
        np.array(cells, float),
        pd.Series(cells, dtype="Float64"),
        pl.Series(cells, strict=False, dtype=pl.Float64),
        cells,
    ):
        assert (rt.nansum(x), rt.nanmean(x)) == (5.5, 1.375)
        assert rt.nanstd(x) == rt.std([1.5, 2**60, -(2**60), 4])
        assert rt.cumsum(x, skip_nan=True)[[1, 4]].tolist() == [1.5, 5.5]
    assert rt.nansum(pa.array([2**60 + 1, None, -(2**60)])) == 1
    assert rt.average([1, np.nan, 4], weights=[2, 5, 1], skip_nan=True) == 2
    assert np.isnan(rt.var([1, np.nan]))
    assert (rt.nansum([np.nan]), np.isnan(rt.nanvar([np.nan]))) == (0, True)
    with pytest.raises(ValueError, match="missing"):
        rt.var(pa.array([1.0, None]))


@pytest.mark.parametrize("base", [2**62, 2**64 - 9, 10**40, 3**600])
def test_integers_of_any_size(base):
    x = np.array([base + 1, base + 2, base + 6], np.uint64 if base < 2**64 else object)
    assert (rt.var(x, ddof=1), rt.mean(x)) == (7, float(base + 3))
    assert rt.sum([*x.tolist(), -3 * base]) == 9
    assert rt.dot(x, [1, 1, -2]) == rt.matmul(x, [[1], [1], [-2]])[0] == -9
    assert rt.average(x, weights=x) == float(Fraction(sum(int(v) ** 2 for v in x), 3 * base + 9))
    assert rt.rolling_var(x, 2)[1:].tolist() == [0.25, 4]
    assert rt.group_std(x, [5, 9, 9])[1].tolist() == [0, 2]
    assert rt.cov(x, [1, 2, 6]).tolist() == [[7, 7], [7, 7]]
    assert rt.Moments().add(x).var(1) == 7
    total = rt.ExactSum().add(x).add([-3 * base])
    assert (float(total), total.terms) == (9, 4)


@pytest.mark.parametrize("dtype", TYPES)
def test_groups_and_windows_of_several_columns(dtype):
    x, keys = terms(60, 2, dtype=dtype), np.arange(60) % 7
    x[9, 1] = np.nan
    for name, skip in itertools.product(["sum", "mean", "var", "std"], [False, True]):
        how = {"skip_nan": skip} | ({"ddof": 1} if name == "std" else {})
        assert judge_groups(getattr(rt, f"group_{name}")(x, keys, **how)[1], x, keys, name, **how)
        assert judge_windows(getattr(rt, f"rolling_{name}")(x, 5, **how), x, 5, name, **how)
    assert same_bits(
        rt.rolling_sum(x.T, 5, axis=1).T.astype(float), rt.rolling_sum(x, 5).astype(float)
    )
    assert not judge_windows(rt.rolling_sum(x, 4), x, 5)


def test_a_window_forgets():
    x = np.array([1e17, 0.1, 0.1, 0.1, np.inf, 0.1, 0.1, 0.1])
    assert rt.rolling_var(x, 3)[[3, 7]].tolist() == [0, 0]
    assert np.isnan(rt.rolling_mean(x, 10**30)).all()


KEYS = {
    "small": np.array([3, 0, 200], np.uint8),
    "negative": np.array([-128, 127, -1], np.int8),
    "far apart": np.array([2**63 - 1, -(2**63), 0]),
    "high": np.array([2**64 - 1, 2**64 - 3, 2**64 - 2], np.uint64),
    "int32": np.array([2**31 - 1, 5, -(2**31)], ">i4"),
    "booleans": np.array([True, False, True]),
    "floats": np.array([-0.0, 0.0, -np.inf], np.float32),
    "dates": np.array(["2020-03-01", "1969-01-01", "2020-01-01"], "M8[D]"),
    "text": np.array(["b", "", "ä"]),
}


@pytest.mark.parametrize("kind", KEYS)
def test_keys_of_any_kind(kind):
    keys, x = KEYS[kind][np.arange(50) ** 2 % 7 % 3], np.arange(50.0)
    distinct, sums = rt.group_sum(x, keys)
    assert distinct.tolist() == np.unique(keys).tolist()
    assert sums.tolist() == [x[keys == key].sum() for key in distinct]
    assert len(rt.group_var(x[:0], keys[:0])[1]) == 0


def test_many_distinct_keys():
    keys = np.random.default_rng(0).integers(30_000, size=90_000) * 2**40
    distinct, counts = np.unique(keys, return_counts=True)
    found = rt.group_sum(np.ones(len(keys)), keys)
    assert (found[0].tolist(), found[1].tolist()) == (distinct.tolist(), counts.tolist())


def test_several_keys_in_any_form():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"a": random.choice(["x", "w"], 80), "b": random.integers(-2, 2, 80)})
    frame["c"], x = random.choice([0.5, 1e9], 80), random.integers(99, size=80)
    expected = pd.Series(x).groupby([frame.a, frame.b, frame.c]).sum()
    columns = [frame[name] for name in frame]
    rows = list(frame.itertuples(index=False))
    for keys in (frame, pl.from_pandas(frame), pa.table(frame), columns, rows, frame.to_numpy()):
        distinct, sums = rt.group_sum(x, keys)
        assert list(zip(*distinct, strict=True)) == expected.index.tolist()
        assert sums.tolist() == expected.tolist()


def test_moments_merge_in_any_order():
    x, y = terms(2, 90)
    parts = [rt.Moments().add(a, b) for a, b in zip(np.split(x, 3), np.split(y, 3), strict=True)]
    for order in itertools.permutations(parts):
        merged = pickle.loads(pickle.dumps(sum(order)))
        assert merged.to_bytes() == rt.Moments().add(x, y).to_bytes()
    assert (merged.terms, merged.sum(), merged.mean()) == (90, rt.sum(x), rt.mean(x))
    assert (merged.var(), merged.std(1)) == (rt.var(x), rt.std(x, ddof=1))
    assert (merged.cov(), merged.corr()) == (rt.cov(x, y)[0, 1], rt.corrcoef(x, y)[0, 1])
    assert same_bits(merged.average(dtype="f4"), rt.average(x, weights=y, dtype="f4"))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: rt.var([1j]), TypeError, "real numbers"),
        (lambda: rt.var([1.0], dtype=int), TypeError, "float64, float32"),
        (lambda: rt.var([1.0], method="kahan"), ValueError, "only the exact method"),
        (lambda: rt.var([1.0], ddof=np.nan), ValueError, "finite"),
        (lambda: rt.var([1.0], ddof=1, correction=1), ValueError, "either"),
        (lambda: rt.var([[1.0]], 0, out=np.empty(2)), ValueError, "out has shape"),
        (lambda: rt.var([1.0], dtype="f8", out=np.empty((), "f4")), TypeError, "second time"),
        (lambda: rt.mean([2**53 + 1], method="binned"), ValueError, "beyond 2"),
        (lambda: rt.sum([10**400]), ValueError, "beyond the range"),
        (lambda: rt.average([1, 2], weights=[1, -1]), ZeroDivisionError, "sum to zero"),
        (lambda: rt.average([[1, 2]], weights=[1, 2]), ValueError, "weights have shape"),
        (lambda: rt.rolling_sum([1.0], 0), ValueError, "at least 1"),
        (lambda: rt.rolling_sum([1.0], 1.5), TypeError, "integer"),
        (lambda: rt.group_var([[[1.0]]], [1]), ValueError, "rows by columns"),
        (lambda: rt.group_var([1.0], [[1], [1, 2]]), ValueError, "a key for each"),
        (lambda: rt.Moments().add([1.0]).cov(), ValueError, "all of pairs"),
        (lambda: rt.Moments.from_bytes(rt.ExactSum().to_bytes()), ValueError, "saved"),
    ],
)
def test_errors(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


@pytest.mark.parametrize("holder", [pd.array, pd.Index, pd.Series])
@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", "category"])
def test_a_null_does_not_round_its_long_neighbours(holder, dtype):
    cells = holder(pd.array([2**53 + 1, None, 2**53 + 2], "Int64"), dtype=dtype)
    assert rt.nanvar(cells) == 0.25


def test_terms_among_other_things():
    assert rt.sum([10**40 + 1, -(10**40), np.float32(1)]) == 2
    assert rt.sum(pd.DataFrame({0: [1], "a": [0.5]})) == 1.5
    with pytest.raises(TypeError, match="masked"):
        rt.sum([np.ma.array([1.0, 100], mask=[0, 1])])
    with pytest.raises(TypeError, match="sparse"):
        rt.var(scipy.sparse.eye(2))
    with pytest.raises(ValueError, match="key is missing"):
        rt.group_sum([1, 2], np.array([1, np.nan], bfloat16))
    with pytest.raises(ValueError, match="digits") as refusal:
        rt.sum(pl.Series([10**37 + 1], dtype=pl.Int128))
    assert "as_is" not in str(refusal.value)


def test_keys_of_pandas_own_types():
    days = pd.to_datetime(["2021-01-02", "2021-01-01", "2021-01-02"], utc=True)
    for keys in [days, pd.Series(days), days.date, pd.cut([3, 1, 3], 2)]:
        distinct, sums = rt.group_sum([1, 2, 4], keys)
        assert (list(distinct), list(sums)) == (sorted(set(keys)), [2, 5])
