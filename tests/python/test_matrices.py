"""Products and covariances on NumPy's BLAS, against MPFR."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from ml_dtypes import bfloat16
from threadpoolctl import threadpool_info, threadpool_limits

import reprotree as rt
from python.tables import same_bits
from reprotree.oracle import judge_matrix, judge_product

TYPES = [np.float64, np.float32, np.float16, bfloat16]


def normals(*shape):
    return np.random.default_rng(shape).normal(size=shape)


@pytest.mark.parametrize("dtype", TYPES)
def test_every_entry_is_correctly_rounded(dtype):
    q = np.linalg.qr(normals(70, 70))[0]
    for a, b in [(normals(20, 300), normals(17, 300).T), (q[:20], q[:18].T), (q[0], q)]:
        a, b = a.astype(dtype), b.astype(dtype)
        found = rt.matmul(a, b)
        assert found.dtype == dtype
        assert judge_product(found, a, b)
        assert judge_product(rt.matmul(a, b, dtype=np.float32), a, b)
    assert not judge_product(q[:20] @ q[:18].T, q[:20], q[:18].T)


def test_numpys_shapes():
    lefts = [(3,), (2, 3), (4, 2, 3), (5, 1, 2, 3), (0, 3), (0, 2, 3)]
    for left, right in itertools.product(lefts, [(3,), (3, 2), (1, 3, 2), (3, 0)]):
        a, b = normals(*left).round(), normals(*right).round()
        found = rt.matmul(a, b)
        assert np.shape(found) == np.shape(a @ b)
        assert np.array_equal(found, a @ b)
        assert judge_product(found, a, b)
    assert same_bits(rt.matmul(np.ones((2, 0)), np.ones((0, 2))), np.zeros((2, 2)))
    a = normals(20, 20)
    expected = rt.matmul(a, a)
    assert same_bits(rt.matmul(a, a, out=a), expected)
    assert rt.matmul(np.float16([1]), np.ones(1, bfloat16)).dtype == np.float32


def test_no_bit_depends_on_the_batch_or_on_threads():
    a, b = normals(600, 200).astype(np.float32), normals(200, 40).astype(np.float32)
    expected, limits = rt.matmul(a, b), threadpool_info()
    for size in (1, 5, 64, 300):
        assert same_bits(rt.matmul(a[:size], b), expected[:size])
    stacked = rt.matmul(a.reshape(6, 100, 200), np.stack([b] * 6), threads=3)
    assert same_bits(stacked.reshape(600, 40), expected)
    with threadpool_limits(1):
        assert same_bits(rt.matmul(a, b), expected)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda threads: rt.matmul(a, b, threads=threads), [1, 2, 3, 5] * 4):
            assert same_bits(found, expected)
    assert threadpool_info() == limits


@pytest.mark.parametrize("dtype", TYPES)
def test_covariances_are_correctly_rounded(dtype):
    x = (normals(18, 50) + 100 * normals(18, 1)).astype(dtype)
    x[3], x[4], x[5, 7] = x[3, 0], -x[2], np.nan
    assert judge_matrix(rt.cov(x), x, "cov", ddof=1)
    assert judge_matrix(rt.cov(x.T, rowvar=False, bias=True, dtype=dtype), x, "cov")
    assert judge_matrix(rt.corrcoef(x[:9], x[9:]), x, "corr")
    assert judge_matrix(rt.corrcoef(x, skip_nan=True), x, "corr", skip_nan=True)
    assert rt.corrcoef(x)[2, 4] == -1


def test_covariances_take_numpys_arguments():
    x, counts, weights = normals(3, 9), np.arange(9) % 3, normals(9) ** 2
    for arguments, how in [
        ((x[0],), {}),
        ((x[0], x[1]), {"rowvar": False}),
        ((x, x[0]), {"ddof": 2}),
        ((pd.DataFrame(x.T),), {"rowvar": False}),
        ((x,), {"fweights": counts}),
        ((x,), {"fweights": counts, "aweights": weights, "bias": True}),
    ]:
        np.testing.assert_allclose(
            rt.cov(*arguments, **how), np.cov(*arguments, **how), strict=True
        )
    assert same_bits(rt.cov(x, fweights=counts), rt.cov(x.repeat(counts, 1)))
    w, (a, b) = (np.vectorize(Fraction, [object])(v) for v in (weights, x[:2]))
    products = sum(w * a * b) - sum(w * a) * sum(w * b) / sum(w)
    assert rt.cov(x, aweights=weights)[0, 1] == float(products / (sum(w) - sum(w * w) / sum(w)))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: rt.matmul(2.0, [1.0]), ValueError, "vectors or matrices"),
        (lambda: rt.matmul(normals(2, 3), normals(2, 3)), ValueError, "3 columns meet 2 rows"),
        (lambda: rt.matmul(normals(2, 1, 1), normals(3, 1, 1)), ValueError, "batches"),
        (lambda: rt.matmul([1j], [1]), TypeError, "real numbers"),
        (lambda: rt.matmul([1.0], [1.0], method="plain"), ValueError, "exact"),
        (lambda: rt.cov(normals(2, 2, 2)), ValueError, "a vector or a matrix"),
        (lambda: rt.cov([1, 2], [1, 2, 3]), ValueError, "2 and 3 observations"),
        (lambda: rt.cov([1, 2], fweights=[1, 0.5]), TypeError, "whole numbers"),
        (lambda: rt.cov([1, 2], aweights=[1, -1]), ValueError, "negative"),
    ],
)
def test_errors(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_a_list_of_rows_keeps_their_type_whatever_their_values():
    rows, ones = np.float32([[1, 2**-30], [1, 1e16], [np.inf, 0]]), np.ones(2, np.float32)
    assert same_bits(rt.matmul(list(rows), ones), rt.matmul(rows, ones))


@pytest.mark.parametrize("rounding", ["nearest", "downward"])
def test_long_integers_have_the_special_values_of_dot(rounding):
    long = [[-(2**60 - 1), -1], [2**60 - 1, 1], [2**53 + 1, -(2**53)], [0, 0]]
    floats = [[0.0, 0.0], [-0.0, -0.0], [np.inf, 1], [1, np.nan], [-1e-300, -1e-300]]
    options = {"rounding": rounding, "dtype": np.float32}
    expected = [[rt.dot(row, column, **options) for column in floats] for row in long]
    assert same_bits(rt.matmul(long, np.transpose(floats), **options), np.array(expected))


def test_covariances_of_plain_long_constant_and_gappy_variables():
    frame = pd.DataFrame(normals(40, 9)).assign(long=2**60 + np.arange(40) % 7, same=0.1)
    frame.iloc[3, 2] = frame.iloc[5, 6] = np.nan
    found = rt.cov(frame, rowvar=False, skip_nan=True)
    for (i, x), (j, y) in itertools.product(enumerate(frame), repeat=2):
        both = frame[x].notna() & frame[y].notna()
        moments = rt.Moments().add(frame[x][both], frame[y][both])
        assert same_bits(found[i, j], moments.cov(ddof=1))
