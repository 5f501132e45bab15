"""The oracle finds how a function adds, and what its result varies with."""

import math
import random

import numpy as np
import pytest
from matplotlib.figure import Figure
from ml_dtypes import bfloat16
from threadpoolctl import threadpool_info

import reprotree as rt
from reprotree.oracle import Oracle, ill_conditioned, summation_tree


def loop(x, kind=None):
    return np.cumsum(x, dtype=kind)[-1]


def random_tree(terms, draws, widest):
    if len(terms) == 1:
        return terms[0]
    cuts = sorted(
        draws.sample(range(1, len(terms)), min(draws.randint(1, widest - 1), len(terms) - 1))
    )
    return [
        random_tree(terms[a:b], draws, widest)
        for a, b in zip([0, *cuts], [*cuts, None], strict=True)
    ]


def spelled(tree):
    """And its first term."""
    if isinstance(tree, int):
        return tree, str(tree)
    children = sorted(map(spelled, tree))
    return children[0][0], f"({' '.join(text for _, text in children)})"


def fused(values):
    """As a matrix unit does: each is cut to 24 bits of the largest, and then all add exactly."""
    step = 2.0 ** (math.frexp(max(map(abs, values)))[1] - 24)
    return math.fsum(math.trunc(value / step) * step for value in values)


@pytest.mark.seeds(12)
def test_any_tree_is_recovered(seed):
    draws = random.Random(seed)
    n, widest = draws.randint(2, 60), draws.choice([2, 5])
    tree = random_tree(draws.sample(range(n), n), draws, widest)

    def add(node, x):
        if isinstance(node, int):
            return float(x[node])
        return (fused if widest > 2 else sum)([add(child, x) for child in node])

    assert str(summation_tree(lambda x: add(tree, x), n)) == spelled(tree)[1]


def test_known_orders():
    assert str(summation_tree(loop, 4)) == "(((0 1) 2) 3)"
    assert str(summation_tree(lambda x: loop(x[::-1]), 4)) == "(0 (1 (2 3)))"
    assert str(summation_tree(lambda x: rt.sum(x, method="pairwise"), 5)) == "(((0 1) (2 3)) 4)"
    exact = summation_tree(math.fsum, 4)
    assert (str(exact), exact.precision, exact.replays) == ("(0 1 2 3)", None, True)
    assert [str(summation_tree(loop, n)) for n in (1, 2)] == ["0", "(0 1)"]
    long = summation_tree(loop, 1500)
    assert (long.depth, str(long).count("(")) == (1499, 1499)
    assert long.plot(Figure().subplots()).lines


@pytest.mark.parametrize(
    ("dtype", "accumulator", "bits"),
    [
        (np.float64, None, 53),
        (np.float32, None, 24),
        (np.float32, np.float64, 53),
        (np.float16, None, 11),
        (np.float16, np.float32, 24),
        (bfloat16, None, 8),
        (bfloat16, np.float32, 24),
    ],
)
def test_the_accumulators_precision(dtype, accumulator, bits):
    tree = summation_tree(lambda x: loop(x, accumulator).astype(dtype), 300, dtype)
    assert (tree.precision, tree.replays, tree.depth) == (bits, True, 299)


def test_differences_are_told():
    def in_parts(threads):
        return summation_tree(lambda x: rt.sum(x, method="plain", threads=threads), 6)

    assert in_parts(1) == summation_tree(loop, 6) != in_parts(2)
    assert in_parts(1).difference(summation_tree(loop, 9)) is None
    assert (
        in_parts(1)
        .difference(in_parts(2))
        .endswith("adds (((0 1) 2) 3) where the other adds (3 4)")
    )
    assert "order differs" in summation_tree(np.sum, 7).difference(summation_tree(np.sum, 16))
    assert "53 bits, and the other 24" in in_parts(1).difference(summation_tree(loop, 6, "f4"))


def test_what_has_no_tree_is_refused_or_marked():
    draws = np.random.default_rng(0)
    with pytest.raises(ValueError, match="no one tree"):
        summation_tree(lambda x: loop(draws.permutation(x)), 30)
    for function in (np.mean, np.max, lambda x: x[0]):
        with pytest.raises(ValueError, match="does not add"):
            summation_tree(function, 30)
    with pytest.raises(ValueError, match="one number"):
        summation_tree(np.cumsum, 3)
    assert summation_tree(lambda x: rt.sum(x, method="kahan"), 40).replays is False


def test_an_audit_varies_threads_and_batches():
    oracle = Oracle(ill_conditioned(200, 1e10))
    varied = {"thread_counts": [1, 2], "batch_sizes": [1, 3]}
    steady = oracle.audit(lambda x: rt.sum(x, -1), 2, **varied)
    assert (steady.runs, steady.correctly_rounded, steady.varies_with) == (9, 9, ())

    def by_threads(x):
        return rt.sum(x, -1, method="plain", threads=threadpool_info()[0]["num_threads"])

    def by_batch(x):
        return rt.sum(x, -1, method="plain" if x.size > 200 else "exact")

    assert "threads" in oracle.audit(by_threads, 0, **varied).varies_with
    assert oracle.audit(by_batch, 2, **varied).varies_with == ("batch size",)
    with pytest.raises(ValueError, match="a result for each row"):
        oracle.audit(np.sum, batch_sizes=[2])


def test_an_audit_checks_the_users_bound():
    oracle = Oracle(np.float16([2048, 1, 1]))
    assert oracle.audit(loop, 0).first == 2048
    for bound, held in [
        ({"max_error": 2}, True),
        ({"max_error": 1.9}, False),
        ({"max_ulps": 1}, True),
        ({"max_ulps": 0.5}, False),
    ]:
        assert oracle.audit(loop, **bound).bound_held is held
    assert not oracle.audit(lambda x: math.nan, max_error=1e300).bound_held
