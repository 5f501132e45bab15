"""An export as C has the bits of `predict`, however it is compiled."""

import csv
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from goldens import GOLDENS

from scale import FULL

DRIVER = Path(__file__).parents[1] / "platforms/exported.c"
# For the tests marked on_target, scripts/check-platforms names another platform's.
TARGET_CC = os.environ.get("REPROTREE_TEST_TARGET_CC")
RUNNER = shlex.split(os.environ.get("REPROTREE_TEST_TARGET_RUNNER", ""))
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-O0"]
FUSING = [
    "-O3",
    "-Wall",
    "-Werror",
    "-ffp-contract=fast",
    *([] if TARGET_CC else ["-march=native"]),
]


def compile_export(folder, *flags, compiler=TARGET_CC or "cc", source="model.c"):
    command = [*compiler.split(), *flags, DRIVER, source, "-o", "exported.exe"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def predictions(reprotree, flags, margins=(), **compiler):
    """Of rows.csv, whose cells the driver gets in the model's order, and each on a line."""
    built = compile_export(reprotree.folder, *flags, **compiler)
    assert built.returncode == 0, built.stderr
    program = [*RUNNER, reprotree.folder / "exported.exe"]
    names = subprocess.check_output([*program, "names"]).decode().split("\0")[:-1]
    with (reprotree.folder / "rows.csv").open(newline="") as file:
        cells = "".join(
            f"{row[name]}\n" for row in csv.DictReader(file) for name in [*names, *margins]
        )
    printed = subprocess.check_output(program, input=cells, text=True)
    return [[float.fromhex(cell) for cell in line.split()] for line in printed.splitlines()]


def assert_same(reprotree, flags=FUSING, **options):
    reprotree.run("export", "model.json", "--format", "c", "-o", "model.c")
    assert repr(predictions(reprotree, flags, **options)) == repr(reprotree.predict("rows.csv"))


@pytest.mark.on_target
@pytest.mark.parametrize("golden", GOLDENS if FULL else GOLDENS[3::3], ids=str)
def test_every_kind_of_model(reprotree, golden):
    reprotree.train(*golden.arguments(reprotree))
    assert_same(reprotree)


@pytest.mark.on_target
@pytest.mark.parametrize("compiler", [TARGET_CC] if TARGET_CC else ["gcc", "clang"])
@pytest.mark.parametrize("objective", ["binary", "multiclass", "poisson"])
def test_exp_over_its_whole_range_with_any_flags(reprotree, compiler, objective):
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"needs {compiler}")
    margins = ["m", "n", "o"] if objective == "multiclass" else ["m"]
    rows = [
        f"{i % 7},{i % max(len(margins), 2)},{(i - 2000) * 0.3877},{i / 9},0" for i in range(4000)
    ]
    reprotree.write("rows.csv", "\n".join(["x,y,m,n,o", *rows]))
    reprotree.train(
        "rows.csv",
        "--label",
        "y",
        "--base-margin",
        ",".join(margins),
        "--objective",
        objective,
        "--rounds",
        0,
    )
    for flags in STRICT, FUSING:
        assert_same(reprotree, flags, compiler=compiler, margins=margins)


@pytest.mark.on_target
def test_names_stay_text_and_markers_stay_missing(reprotree):
    words = ['*/ #error "', "??/", "\\", "Århus", "%s@NAME@", "tab\there"]
    names = ["*/x", 'say "??)"', "ü\\"]
    with (reprotree.folder / "rows.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*names, "y"])
        for i in range(400):
            writer.writerow(
                [
                    words[i % 6],
                    i % 5 * 10,
                    -999 if i % 7 == 0 else i % 11,
                    i % 6 * (i % 5) + (i % 11 if i % 7 else 30),
                ]
            )
    reprotree.train(
        "rows.csv",
        "--label",
        "y",
        "--categorical",
        1,
        "--missing",
        -999,
        "--max-leaves",
        40,
        "--rounds",
        9,
    )
    assert_same(reprotree, STRICT)


def test_numbers_among_words_are_their_own_levels(reprotree):
    kids = ["10", "2", "3", "4+", "-1", "0", "9007199254740993"]
    rows = [f"{kids[i % 7]},{i % 7 * 10}" for i in range(70)]
    reprotree.write("rows.csv", "\n".join(["kids,y", *rows]))
    reprotree.train("rows.csv", "--label", "y", "--categorical", "kids")
    assert len({row[0] for row in reprotree.predict("rows.csv")}) == len(kids)
    assert_same(reprotree)


def test_it_refuses_fast_math_and_notices_other_bits(reprotree):
    reprotree.run("generate", "binary", "--rows", 300, "-o", "rows.csv")
    reprotree.train("rows.csv", "--label", "y", "--rounds", 9)
    export = ("export", "model.json", "--format", "c", "-o")
    reprotree.run(*export, "model.c")
    for flag in "-ffast-math", "-ffinite-math-only", "-Ofast":
        assert "fast-math changes" in compile_export(reprotree.folder, flag).stderr
    source = (reprotree.folder / "model.c").read_text()
    reprotree.write("other.c", source.replace("1 / (1 + e)", "1 / (1 + e) * (1 + 0x1p-52)"))
    assert compile_export(reprotree.folder, source="other.c").returncode == 0
    assert (
        subprocess.run([reprotree.folder / "exported.exe"], input="", check=False).returncode == 1
    )

    reprotree.run(*export, "model.c", "--name", "churn")
    assert "void churn_predict(" in (reprotree.folder / "model.c").read_text()
    assert "a letter" in reprotree.refuses(*export, "model.c", "--name", "a(){}")
    assert "earlier export" in reprotree.refuses(*export, reprotree.write("mine.c", "int main;"))
