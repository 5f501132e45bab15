"""The device code inside the program itself: what it is built for, and how it rounds."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROUNDED = {"add", "sub", "mul", "div", "rcp", "sqrt"}
FUSED = {"fma", "mad"}
LOOSE = {"approx", "full", "ftz", "sat", "rz", "rm", "rp"}
INSTRUCTION = re.compile(rb"^\s*(?:@!?%\w+\s+)?([a-z0-9]+(?:\.\w+)+)\s", re.MULTILINE)


def instructions(code):
    found = {match.decode() for match in INSTRUCTION.findall(code)}
    return {name for name in found if re.search(r"\.b?f(16|32|64)", name)}


def faults(code):
    """Without a stated rounding, the assembler may still fuse a product with a sum."""

    def is_faulty(name):
        operation, *modifiers = name.split(".")
        unstated = operation in ROUNDED and "rn" not in modifiers
        return operation in FUSED or unstated or LOOSE & set(modifiers)

    return set(filter(is_faulty, instructions(code)))


@pytest.fixture
def program(built):
    reprotree = built("bin/reprotree")
    if "no CUDA backend" in reprotree.run("info").stdout:
        pytest.skip("this build has no CUDA backend")
    return Path(reprotree.command[0]).read_bytes()


def modules(program):
    return re.findall(rb"\.version \d+\.\d+\s+\.target sm_\d+[^\0]*", program)


def test_the_ptx_has_only_ieee_arithmetic(program):
    ptx = b"\n".join(modules(program))
    kernels = (b"tally_terms", b"add_rows", b"score_tiles", b"differentiate_rows", b"add_trees")
    assert all(kernel in ptx for kernel in kernels)
    assert {"add.rn.f64", "mul.rn.f64", "div.rn.f64", "sqrt.rn.f64"} <= instructions(ptx)
    assert faults(ptx) == set()


def test_each_module_has_ptx_and_machine_code_for_sm_80_and_sm_90(program):
    if b"__asan_init" in program:
        pytest.skip("a sanitized build is only emulated, and may have just the PTX")
    built_for = re.findall(rb"-arch (sm_\d+) [^\0]*-fmad false", program)
    assert built_for.count(b"sm_80") == built_for.count(b"sm_90") == len(modules(program)) > 0


def test_no_function_outgrows_the_stack_that_the_driver_sets_aside_anyway(program):
    frames = re.findall(rb"__local_depot\d+\[(\d+)\]", b"\n".join(modules(program)))
    assert 0 < max(map(int, frames)) < 1024


def test_the_small_run_of_gpu_check_launches_every_kernel(program, built):
    kernels = set(re.findall(rb"\.entry (\w+)", b"\n".join(modules(program))))
    report = {"env": {**os.environ, "REPROTREE_EMULATOR": "report=1"}}
    done = built("tests/gpu_check_emulated").run("--small", **report)
    assert len(json.loads(done.stderr)["kernels"]) == len(kernels)


def test_the_program_holds_no_emulator(program):
    assert b"REPROTREE_EMULATOR" not in program


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_the_check_can_fail(tmp_path):
    source = tmp_path / "loose.cu"
    source.write_text(
        "__global__ void loose(double *x, float *y)"
        "{ x[0] = x[1] * x[2] + x[3]; x[4] = x[5] * x[6]; y[0] = y[1] / y[2]; }"
    )
    command = ["nvcc", "--ptx", "--use_fast_math", source, "-o", tmp_path / "loose.ptx"]
    subprocess.run(command, check=True)
    found = faults((tmp_path / "loose.ptx").read_bytes())
    assert found == {"fma.rn.f64", "mul.f64", "div.approx.ftz.f32"}
