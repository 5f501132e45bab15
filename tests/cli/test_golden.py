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
    "bike": ("--rounds 20", "4f7d26847c1bdcc9a4c6422daafd088ab4e3271caa5e78b75b87d74e5c7ce1bf"),
}

# The SHA-256 of a generated table, its model's file, and what predict and eval print.
EVERY_BYTE = "af66ecb20f33a099c457dbe0aa0b75e7df919d0acdbe3b158b63b1d41616d7e6"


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
