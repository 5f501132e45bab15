"""Fingerprints that hold on every toolchain. One that moves is a change of the numerics."""

import hashlib
import json
import random
from fractions import Fraction

import pytest
from datasets import arguments_for

SAMPLED = "--subsample 0.6 --colsample-bytree 0.7 --seed 12345678901234567890"
WEIGHTED = "--mixed --weight-spread 3"

SYNTHETIC = {
    "regression": (
        "regression",
        "",
        "2368fc95730dd6c8c2d4c1c7fb3d5eacd0ccdba2de4fa8931da9f29e7c2422ec",
    ),
    "binary": ("binary", "", "36ac552615e0bb88ac04577db0c0a363f12d8c2c53acd75711489d1f60336fc8"),
    "multiclass": (
        "multiclass",
        "",
        "95f1e0edc9076e3d8c90f08796712ebc97df273341ef35510bcd9c0d428eb22d",
    ),
    "regression, weighted": (
        f"regression {WEIGHTED}",
        f"--weight weight {SAMPLED}",
        "8d2883bcafb32fbb09175b8ad95dde169b372dcbfd49876a5df31eca7ef4f7bd",
    ),
    "binary, weighted": (
        f"binary {WEIGHTED}",
        f"--weight weight {SAMPLED}",
        "4d062d8622afeae5d73da6ec4d366b66e89cb00f26124fd99350acba67da05d2",
    ),
    "multiclass, weighted": (
        f"multiclass {WEIGHTED}",
        f"--weight weight {SAMPLED}",
        "d51cb14f27f0f5f326428b9fb272309bc4b8e0aae3aff4e15c3c954823380236",
    ),
    "penalties": (
        "binary --mixed",
        "--alpha 0.3 --lambda 0 --gamma 0.1 --min-child-weight 3",
        "f2cc15f7baf5270e00fb4529ac1ee10f7c3934be246364c41ab3f6b0d66a2111",
    ),
    "narrow grid": (
        "regression --mixed",
        "--grid-bits 20 --max-cat-to-onehot 20",
        "a9d9849e6b0cf47a19cedcb9b00ebc728c12a06499208769d37e285b47a66fb5",
    ),
    "wide bins": (
        "regression --mixed",
        "--max-bin 1000 --max-depth 12",
        "479eb7675de8d46dfc94c5a9e293474249453e15a73c45caad7126c8b16bba0e",
    ),
}

OTHERS = {
    ("poisson", ""): "27e42422a7ac0756514fff25aa30811998b60bb8432ba3c03db01c62d9b73163",
    ("gamma", ""): "679da7cfc4f8400f5d79e42b785b892f6e0d9f57335b10f761659343772d3781",
    ("tweedie", ""): "83cd8768cb7f8b0ba9ae913357fcd5cb922f451a84961bd2c7f4ee6cb701f816",
    ("pseudo-huber", ""): "6aab87e3afe2b117107562a03d5ecbf30c0dd8e351ecab5d4797510eb293b050",
    ("absolute-error", ""): "e73188c70efcfd79e73b09435d21c5406873abe63105a4f35bd4672e0e7ffb86",
    (
        "quantile",
        "--quantile-alpha 0.8",
    ): "3b1ce4c39ef26192297bb7787fda335796d2f0685651c965b1e5af9200ebe670",
    (
        "ranking",
        "--group group --subsample 0.8",
    ): "5f61ac63b98a3d02a63b13c45fef0e12381b3f3910a64742fd7a4b4d59370ebe",
    (
        "binary",
        "--tree-method approx",
    ): "684f09751466b982435133f6d67c3b5e38331a1a83ce483e4c58ff96bf3c81f6",
    (
        "multiclass",
        "--tree-method exact --subsample 0.7",
    ): "8f6e726006d8f75c16cb9c8bb13a28629433ee7fe95e139bcceacc935c89cbb8",
    (
        "regression",
        "--max-leaves 20 --min-child-samples 9 --colsample-bynode 0.6",
    ): "9d8397815a206039f9af7189dbb7a43e84df178d95699b86df2cdc8eda8e8d2e",
    (
        "regression",
        "--monotone-constraints x0:1 --interaction-constraints [0,1],[2,3,4]",
    ): "2509d267eb6d551492723f517e6299d2c600e94d1c769b1d87d182f014649549",
}
SYNTHETIC |= {
    f"{kind} {settings}": (
        f"{kind} {WEIGHTED}",
        f"--objective {kind} --weight weight {settings}",
        golden,
    )
    for (kind, settings), golden in OTHERS.items()
}

PUBLIC = {
    "higgs": ("", "44eb7b9734b16e9f2263f0a7e4cb623f13ee836590c6d547370f9f6168d10128"),
    "higgs, a quarter of the columns": (
        "--colsample-bytree 0.25",
        "5f5e7655a8e489bd252879588086b24d93b31dff50b87617efd1e34ac0e07898",
    ),
    "penguins": ("", "27c40d8df10c160d1da82ac8017c87c130fb5e445e9c77c42b26808adfea32c1"),
    "housing": (
        "--subsample 0.8",
        "2d995487e8cc6c4010c0370dd43212b2acff3ace68fac5baa44c9540aca41316",
    ),
    "bike, poisson": (
        "--rounds 20 --objective poisson",
        "0cecf20bae22c37e20d07a8d6120ae4da8dd132f402faaf370d643d2ec5ec0d2",
    ),
    "bike": ("--rounds 20", "4f7d26847c1bdcc9a4c6422daafd088ab4e3271caa5e78b75b87d74e5c7ce1bf"),
}

# The SHA-256 of a generated table, its model's file, and what predict and eval print.
EVERY_BYTE = "75cfdeaf7804f27ea233ea9dc234f1eb90c4790824de3a86110c72bdfff2d87b"


@pytest.mark.parametrize("name", SYNTHETIC)
def test_synthetic_tables(reprotree, name):
    table, settings, expected = SYNTHETIC[name]
    reprotree.run("generate", *table.split(), "--rows", 5000, "-o", "rows.csv")
    arguments = ("rows.csv", "--label", "y", "--rounds", 15, *settings.split())
    assert reprotree.train(*arguments) == expected
    assert reprotree.train(*arguments, "--isa", "portable", "--threads", 3) == expected


@pytest.mark.parametrize("name", PUBLIC)
def test_public_tables(reprotree, outside, name):
    settings, expected = PUBLIC[name]
    arguments = arguments_for(name.split(",")[0], outside)
    assert reprotree.train(*arguments, *settings.split()) == expected


def test_every_byte_of_output(reprotree):
    table = reprotree.run("generate", "multiclass", "--rows", 500, "--mixed").stdout
    reprotree.train(reprotree.write("rows.csv", table), "--label", "y", "--rounds", 5)
    outputs = [table, (reprotree.folder / "model.json").read_text()]
    outputs += [reprotree.run(use, "model.json", "rows.csv").stdout for use in ("predict", "eval")]
    assert hashlib.sha256("".join(outputs).encode()).hexdigest() == EVERY_BYTE


@pytest.mark.parametrize(
    ("spread", "expected"),
    [
        (0, "dbd6711f0dd58899"),
        (30, "d9ea5997e20ec40d"),
        (100, "d4324583f95b24e1"),
        (500, "447796e59ef28cd1"),
    ],
)
def test_sums_on_every_instruction_set(reprotree, spread, expected):
    """The terms cancel but for their last bits, and are many enough for the vector kernels."""
    rng = random.Random(spread)
    x = [(rng.random() - 0.5) * 2.0 ** rng.randint(-spread, spread) for _ in range(5000)]
    x += [-term * (1 + 2**-50) for term in x]
    rows = reprotree.write(
        "rows.csv", "".join(f"{a!r},{b!r}\n" for a, b in zip(x, x[::-1], strict=True))
    )
    exact = float(sum(map(Fraction, x)))
    dot = float(sum(Fraction(a) * Fraction(b) for a, b in zip(x, x[::-1], strict=True)))

    for isa in json.loads(reprotree.run("info", "--json").stdout)["isas"]:
        common = ("sum", rows, "--column", 0, "--hex", "--isa", isa)
        assert float.fromhex(reprotree.run(*common).stdout) == exact
        assert (
            float.fromhex(reprotree.run(*common, "--operation", "dot", "--times", 1).stdout) == dot
        )
        others = "".join(
            reprotree.run(*common, "--method", method, "--operation", operation).stdout
            for method in ("exact", "binned", "grid", "grid-classic")
            for operation in ("norm", "scan")
        )
        assert hashlib.sha256(others.encode()).hexdigest()[:16] == expected
