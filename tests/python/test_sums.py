"""Sums of arrays, against exact fractions."""

import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import reprotree as rt
from python.tables import same_bits
from reference import arithmetic
from reprotree.oracle import Oracle, ill_conditioned, ill_conditioned_pair


def hostile(shape, seed):
    random = np.random.default_rng(seed)
    return np.ldexp(random.normal(size=shape), random.integers(-60, 60, shape))


def exactly(function, x, axis, **options):
    fractions = np.vectorize(Fraction, [object])(x)
    return np.asarray(function(fractions, axis, **options), np.float64)


@pytest.mark.seeds(3)
def test_any_axes_of_any_strides(seed):
    whole = hostile((6, 5, 8), seed)
    unaligned = np.frombuffer(b"." + whole.tobytes(), offset=1).reshape(whole.shape)
    views = [whole, whole.T, whole[::-2, :, 1::3], np.broadcast_to(whole[0], (3, 5, 8))]
    for x in [*views, unaligned, whole.astype(">f8")]:
        for axis in [None, 0, 1, -1, (0, 2), (2, 1), ()]:
            assert same_bits(rt.sum(x, axis), exactly(np.sum, x, axis))
            kept = exactly(np.sum, x, axis, keepdims=True)
            assert same_bits(rt.sum(x, axis, keepdims=True), kept)
        for axis in [None, 0, 1, -1]:
            assert same_bits(rt.cumsum(x, axis), exactly(np.cumsum, x, axis))
        assert same_bits(rt.mean(x, 1), exactly(lambda f, a: f.sum(a) / f.shape[a], x, 1))


def test_a_control_adds_in_the_order_of_the_indices():
    x = hostile((30, 40), 1)
    expected = np.cumsum(x)[-1]
    assert same_bits(rt.sum(np.asfortranarray(x), method="plain"), expected)
    assert not same_bits(rt.sum(x.T, method="plain"), expected)


def test_types_and_edges():
    floats = np.float32([2**24, 1, 1, 1])
    assert same_bits(rt.sum(floats), np.float32(2**24 + 4))
    assert same_bits(rt.sum(floats, rounding="downward"), np.float32(2**24 + 2))
    assert same_bits(rt.sum(floats, widen=True), 2.0**24 + 3)
    assert same_bits(rt.sum([True, True]), 2.0)
    assert same_bits(rt.sum(7), 7.0)
    assert same_bits(rt.sum(np.empty((0, 3)), 0), np.zeros(3))
    assert rt.sum(np.empty((0, 3)), 1).shape == rt.cumsum([]).shape == (0,)
    assert rt.norm([3e200, 4e200]) == Oracle([3e200, 4e200], operation="norm").value()
    assert rt.dot([1e200, 1, 1e200], [1e200, 3, -1e200]) == 3


def test_groups():
    x, keys = hostile(500, 2), np.random.default_rng(2).choice(["b", "a", "c"], 500)
    distinct, sums = rt.group_sum(x, keys)
    assert list(distinct) == ["a", "b", "c"]
    assert list(sums) == [math.fsum(x[keys == key]) for key in distinct]
    assert same_bits(rt.group_sum(x, pd.Series(keys, dtype="category"))[1], sums)


@pytest.mark.parametrize("method", ["exact", "binned", "grid"])
def test_accumulators_merge_in_any_order(method):
    x = hostile(900, 3)
    grid = rt.grid_for(x)
    make = {"exact": rt.ExactSum, "binned": rt.BinnedSum, "grid": lambda: rt.GridSum(grid)}[method]
    parts = [pickle.loads(pickle.dumps(make().add(p))) for p in np.split(x, [1, 400])]
    for a, b, c in itertools.permutations(parts):
        assert sum([a, b, c]).to_bytes() == make().add(x).to_bytes()
        assert same_bits((a + b + c).value(), rt.sum(x, method=method))
    assert [part.terms for part in parts] == [1, 399, 500]
    assert float(parts[0].merge(parts[0])) == float(make().add([x[0], x[0]]))


def test_the_oracle_judges_a_function():
    x = ill_conditioned(1000, 1e20)
    oracle = Oracle(x)
    assert 0.5e20 <= oracle.condition <= 2e20
    assert Fraction(oracle.decimal) == sum(map(Fraction, x))
    assert oracle.audit(math.fsum, 5).correctly_rounded == 6
    theirs = oracle.audit(np.sum, 5, method="plain")
    assert (theirs.distinct_results > 1, theirs.bound_held) == (True, True)
    assert oracle.judge(np.nextafter(oracle.value(), 9)).correctly_rounded is False
    pair = ill_conditioned_pair(100, 1e10, dtype=np.float32)
    assert Oracle(*pair).audit(rt.dot, 3).correctly_rounded == 4


def test_an_exception_ends_an_audit():
    calls = []
    with pytest.raises(ZeroDivisionError):
        Oracle([1.0, 2.0]).audit(lambda x: calls.append(x) or 1 / 0)
    assert len(calls) == 1


def test_exp_and_log():
    x = np.random.default_rng(1).uniform(0, 30, (20, 30)).T
    assert same_bits(rt.exp(x), np.vectorize(arithmetic.exp)(x))
    assert same_bits(rt.log(x), np.vectorize(arithmetic.log)(x))
    assert same_bits(rt.log(1), 0.0)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: rt.sum([1j]), TypeError, "real numbers"),
        (lambda: rt.sum(["1"]), TypeError, "real numbers"),
        (lambda: rt.BinnedSum().add([2**53 + 1]), ValueError, "beyond 2"),
        (lambda: rt.sum(np.ma.array([1.0], mask=[1])), TypeError, "masked"),
        (lambda: rt.sum([1.0], 1), ValueError, "axis 1"),
        (lambda: rt.sum([1.0], method="best"), ValueError, "one of exact, binned"),
        (lambda: rt.sum([1.0], initial=1), TypeError, "'initial' is no argument"),
        (lambda: rt.cumsum([1.0], method="pairwise"), ValueError, "method"),
        (lambda: rt.dot([1.0], [1.0, 2.0]), ValueError, "one length"),
        (lambda: rt.group_sum([1.0], [1, 2]), ValueError, "a key for each"),
        (lambda: rt.group_sum([1, 2], [1, "1"]), TypeError, "no order"),
        (lambda: rt.group_sum([1, 2], ["nan", np.nan]), ValueError, "key is missing"),
        (lambda: rt.group_sum([1, 2], np.ma.array([1, 2], mask=[0, 1])), ValueError, "missing"),
        (lambda: rt.group_sum([1, 2], pd.array([2**60, None])), ValueError, "key is missing"),
        (lambda: rt.group_sum([1, 2], pd.array(["a", None])), ValueError, "key is missing"),
        (lambda: rt.ExactSum().merge(rt.BinnedSum()), TypeError, "cannot merge"),
        (lambda: rt.BinnedSum(2) + rt.BinnedSum(3), ValueError, "same grid or folds"),
        (lambda: rt.ExactSum.from_bytes(b"junk"), ValueError, "saved"),
        (lambda: rt.GridSum(rt.Grid(0, 8)).add([1e9]), ValueError, "bound"),
        (lambda: Oracle([1.0], operation="dot"), ValueError, "two vectors"),
        (lambda: ill_conditioned(9, 10, dtype=np.int8), TypeError, "float64, float32"),
    ],
)
def test_errors(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_the_oracle_never_widens_what_it_audits():
    for dtype in (np.int8, np.int64, bool):
        oracle = rt.oracle.Oracle(np.ones(200, dtype))
        assert oracle.value() == 200
        with pytest.raises(TypeError, match=f"in place of {np.dtype(dtype)}"):
            oracle.audit(sum)
    trials = rt.oracle.Oracle(np.float32([2**24, 1, 1])).audit(lambda x: np.cumsum(x)[-1])
    assert (trials.first, trials.distinct_results) == (2**24, 2)
