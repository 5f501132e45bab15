"""`--device cuda` without a GPU: the real program's refusals, and the emulated program's bits."""

import json
import os
import random

import pytest
from goldens import GOLDENS

from scale import FULL

SMALL = ("--label", "y", "--rounds", 2, "--max-depth", 3, "--max-bin", 32)


def emulating(**settings):
    text = ",".join(f"{name}={value}" for name, value in settings.items())
    return {"env": {**os.environ, "REPROTREE_EMULATOR": text}}


@pytest.fixture
def emulated(built):
    return built("tests/reprotree_emulated")


@pytest.fixture
def rows(reprotree):
    reprotree.run("generate", "binary", "--rows", 700, "--features", 6, "--mixed", "-o", "rows.csv")
    return "rows.csv"


@pytest.mark.parametrize("golden", GOLDENS if FULL else GOLDENS[4:5], ids=str)
def test_golden_fingerprints(emulated, golden):
    rng = random.Random(golden.fingerprint)
    geometry = ["--block-threads", rng.choice([32, 64, 96, 256])]
    geometry += ["--evaluator", rng.choice(["device-wide", "per-segment"])]
    device = emulating(seed=rng.getrandbits(32), processors=rng.randint(1, 5))
    arguments = golden.arguments(emulated)
    assert emulated.train(*arguments, "--device", "cuda", *geometry, **device) == golden.fingerprint


@pytest.mark.parametrize(
    "task",
    [
        "--label x0,x1 --metric rmse,mape --validation-fraction 0.3",
        "--label x0 --objective quantile --quantile-alpha 0.4,0.5 --folds 3 --fold 1",
    ],
)
def test_several_outputs_have_the_cpus_bytes(reprotree, emulated, task):
    reprotree.run("generate", "regression", "--rows", 300, "--features", 4, "-o", "rows.csv")

    def outputs(program, *device):
        fit = ("rows.csv", *task.split(), *SMALL[2:], *device, "-o", "model.json")
        return [
            program.run(*w).stdout
            for w in [("train", *fit), ("predict", "model.json", "rows.csv", *device)]
        ]

    assert outputs(emulated, "--device", "cuda") == outputs(reprotree)


def test_every_output_has_the_cpus_bytes(reprotree, emulated, rows):
    def outputs(program, *device):
        training = (rows, *SMALL, "--valid", rows, "--metric", "auc", "--oracle", *device)
        printed = [program.run("train", *training, "-o", "model.json").stdout]
        printed.append((program.folder / "model.json").read_text())
        printed.append(program.train(rows, "--resume", "model.json", "--rounds", 3, *device))
        for use in (["predict"], ["predict", "--leaves"], ["predict", "--contribs"], ["eval"]):
            printed.append(program.run(*use, "model.json", rows, *device).stdout)
        return printed

    assert outputs(emulated, "--device", "cuda") == outputs(reprotree)


@pytest.mark.seeds(2)
def test_sparse_tables_train_and_predict_as_on_the_cpu(reprotree, emulated, seed):
    rng = random.Random(seed)
    lines = []
    for _ in range(600):
        cells = {c: rng.gauss(0, 1) for c in range(40) if rng.random() < 1 / (c + 1)}
        lines.append(f"{sum(cells.values())!r} " + " ".join(f"{c}:{v!r}" for c, v in cells.items()))
    table = reprotree.write("rows.svm", "\n".join(lines) + "\n")
    training = (table, *SMALL[2:], "--max-depth", 5, "--colsample-bytree", 0.8, "--valid", table)
    expected = reprotree.run("train", *training, "-o", "cpu.json").stdout
    device = ("--device", "cuda", "--block-threads", 64)
    got = emulated.run("train", *training, "-o", "model.json", *device, **emulating(seed=seed))
    assert got.stdout == expected
    assert emulated.predict(table, *device) == reprotree.predict(table, model="cpu.json")


@pytest.mark.parametrize(
    ("objective", "metrics"),
    [
        ("regression", "rmse,mae,mphe,quantile"),
        ("gamma", "gamma-deviance,poisson-nloglik,tweedie-nloglik"),
        ("binary", "logloss,error"),
        ("multiclass", "mlogloss,merror"),
    ],
)
def test_weighted_metrics_have_the_cpus_bits(reprotree, emulated, objective, metrics):
    reprotree.run("generate", objective, "--rows", 700, "--weight-spread", 3, "-o", "rows.csv")
    reprotree.train("rows.csv", *SMALL, "--weight", "weight", "--objective", objective)
    evaluation = ("eval", "model.json", "rows.csv", "--metric", metrics)
    expected = reprotree.run(*evaluation).stdout
    assert expected.count("\n") == len(metrics.split(","))
    assert emulated.run(*evaluation, "--device", "cuda").stdout == expected


@pytest.mark.parametrize(("shared_kib", "has_room"), [(163, True), (48, False)])
def test_shared_atomics_meet_in_no_bank_if_each_has_room_for_a_feature(
    emulated, shared_kib, has_room
):
    emulated.run("generate", "binary", "--rows", 9000, "--features", 28, "-o", "rows.csv")
    training = (
        "train",
        "rows.csv",
        "--label",
        "y",
        "--rounds",
        1,
        "--max-depth",
        1,
        "-o",
        "m.json",
    )
    printed = emulated.run(
        *training, "--device", "cuda", **emulating(report=1, shared_bytes=shared_kib << 10)
    ).stderr
    kernels = json.loads(printed[printed.index('{"launches"') :])["kernels"]
    (built,) = (kernel for kernel in kernels if kernel["name"].startswith("add_rows"))
    assert built["shared_atomics"] > 0
    assert (built["shared_atomic_passes"] == built["shared_atomics"]) == has_room


def test_the_systems_exp_is_the_hosts(reprotree, emulated, rows):
    training = (rows, *SMALL, "--relax", "libm")
    assert emulated.train(*training, "--device", "cuda") == reprotree.train(*training)


def test_verify_takes_in_a_gpu_that_is_at_hand(emulated, rows):
    report = json.loads(emulated.run("verify", rows, *SMALL, "--json").stdout)
    assert report["reproducible"]
    assert {"cpu", "cuda", "cuda, blocks of 32"} <= {run["name"] for run in report["runs"]}


def test_verify_goes_on_without_a_gpu_that_is_full(emulated, rows):
    printed = emulated.run("verify", rows, *SMALL, **emulating(memory_bytes=1000)).stdout
    assert "not run: the GPU is out of memory" in printed and "Reproducible: all" in printed


@pytest.mark.parametrize("method", ["exact", "binned", "grid", "grid-classic"])
def test_sums(reprotree, emulated, rows, method):
    for operation in ("sum", "abs-sum", "mean", "scan"):
        common = ("sum", rows, "--column", "x0", "--skip-missing", "--hex", "--method", method)
        common += ("--operation", operation)
        assert emulated.run(*common, "--device", "cuda").stdout == reprotree.run(*common).stdout


@pytest.mark.parametrize(
    "options", ["--method kahan", "--method all", "--operation norm", "--group-by y", "--check 1"]
)
def test_sums_that_a_gpu_lacks_are_refused(emulated, rows, options):
    error = emulated.refuses("sum", rows, "--column", "y", "--device", "cuda", *options.split())
    assert "--device cuda" in error


@pytest.mark.parametrize(
    ("device", "words"),
    [
        ({"no_driver": 1}, "no NVIDIA driver"),
        ({"old_driver": 12040}, "runs CUDA up to 12.4"),
        ({"no_device": 1}, "shows no GPU"),
        ({"capability": 75}, "compute capability 7.x"),
        ({"memory_bytes": 4000}, "the GPU is out of memory"),
        ({"failing_kernel": 1}, "the GPU failed"),
    ],
)
def test_a_failing_device_is_an_error_and_never_a_fallback(emulated, rows, device, words):
    emulated.train(rows, *SMALL)
    before = (emulated.folder / "model.json").read_bytes()
    for command in (
        ("train", rows, *SMALL, "--seed", 1, "-o", "model.json"),
        ("predict", "model.json", rows),
        ("eval", "model.json", rows),
        ("sum", rows, "--column", "y"),
    ):
        assert words in emulated.refuses(*command, "--device", "cuda", **emulating(**device))
    assert (emulated.folder / "model.json").read_bytes() == before


def test_the_real_program_never_emulates(reprotree, rows):
    hidden = {"env": {**emulating(seed=1)["env"], "CUDA_VISIBLE_DEVICES": ""}}
    error = reprotree.refuses("train", rows, *SMALL, "-o", "m.json", "--device", "cuda", **hidden)
    assert any(cause in error for cause in ("no NVIDIA driver", "no GPU", "no CUDA backend"))
    assert json.loads(reprotree.run("info", "--json", **hidden).stdout)["devices"] == ["cpu"]


def test_block_sizes_are_whole_warps(reprotree):
    assert "multiple of 32" in reprotree.refuses("info", "--block-threads", 100)


def test_gpu_check_passes_small_and_can_fail(built):
    check = built("tests/gpu_check_emulated")
    check.run("--small", "-o", "results.json")
    results = json.loads((check.folder / "results.json").read_text())
    for name in ("paths", "sums", "histograms", "evaluators", "fits", "shapes"):
        assert results[name] and all(case["same_bits"] for case in results[name])
    assert not any(results["histograms"][0]["repeats_itself"].values())
    assert "median" not in json.dumps(results) and not results["targets"]

    wrong = check.write("wrong.txt", "0" * 64 + " regression plain 0 rounds=1 max-depth=1\n")
    done = check.run("--small", "--goldens", wrong, "--repeats", 2, "-o", "results.json", status=1)
    assert "DIFFERENT BITS: regression" in done.stderr
    assert "no NVIDIA driver" in check.run(status=2, **emulating(no_driver=1)).stderr
