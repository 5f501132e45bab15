"""Fingerprints that hold on every toolchain. One that moves is a change of the numerics."""

import hashlib
import json
import random
from fractions import Fraction

import pytest
from datasets import arguments_for
from goldens import GOLDENS

# The settings, and the fingerprints under numerics 1 and 2.
PUBLIC = {
    "higgs": (
        "",
        "44eb7b9734b16e9f2263f0a7e4cb623f13ee836590c6d547370f9f6168d10128",
        "5f339e886de1e53d3fa9d87d33ecfade177bdcd60d027e549dc17cb4cd024550",
    ),
    "higgs, a quarter of the columns": (
        "--colsample-bytree 0.25",
        "5f5e7655a8e489bd252879588086b24d93b31dff50b87617efd1e34ac0e07898",
        "d11a43226757d316a5fe2248ee1b52c2945dd401d8a6425a4612c97b6690a570",
    ),
    "penguins": (
        "",
        "27c40d8df10c160d1da82ac8017c87c130fb5e445e9c77c42b26808adfea32c1",
        "12d90ca91dbc4748ce23339556c32cd26348c4035ffc5242e3f3eca0e72677c1",
    ),
    "housing": (
        "--subsample 0.8",
        "2d995487e8cc6c4010c0370dd43212b2acff3ace68fac5baa44c9540aca41316",
        "815583617282080a23befbf0f12337e39e25c2a99558b2762bd5776a7327653d",
    ),
    "bike, poisson": (
        "--rounds 20 --objective poisson",
        "0cecf20bae22c37e20d07a8d6120ae4da8dd132f402faaf370d643d2ec5ec0d2",
        "4eadd2acf1691bad2acdbbbff634c6b299516a923ac2f9f7233c07a757c7f7a3",
    ),
    "bike": (
        "--rounds 20",
        "4f7d26847c1bdcc9a4c6422daafd088ab4e3271caa5e78b75b87d74e5c7ce1bf",
        "c8808dadbe029ef84187151b7ea62cc6af9817ef3e67686e08b4fe2dbd041b17",
    ),
}

# The SHA-256 of a generated table, its model's file, and what predict and eval print.
EVERY_BYTE = "18e36fc616ac4d1b8f737977b7d93cc44404349cef89d0e48372fcf7b3081145"


@pytest.mark.parametrize("golden", GOLDENS, ids=str)
def test_synthetic_tables(reprotree, golden):
    arguments = golden.arguments(reprotree)
    assert reprotree.train(*arguments) == golden.fingerprint
    assert reprotree.train(*arguments, "--isa", "portable", "--threads", 3) == golden.fingerprint


@pytest.mark.parametrize("numerics", [1, 2])
@pytest.mark.parametrize("name", PUBLIC)
def test_public_tables(reprotree, outside, name, numerics):
    arguments = (*arguments_for(name.split(",")[0], outside), *PUBLIC[name][0].split())
    assert reprotree.train(*arguments, "--numerics", numerics) == PUBLIC[name][numerics]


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
