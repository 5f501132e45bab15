"""Arrays on a GPU. The emulated package needs a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import reprotree as rt


def test_with_the_emulator(built):
    package = built("tests/python_emulated").command[0]
    tests = Path(__file__).parent / "emulated/gpu_arrays.py"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", tests],
        env=os.environ | {"PYTHONPATH": package},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout


class Elsewhere:
    @property
    def __cuda_array_interface__(self):
        return {"version": 3, "shape": (2, 1), "typestr": "<f8", "data": (256, False)}


def test_without_a_gpu_the_cause_is_named():
    model = rt.train(rt.Table(np.arange(4.0)[:, None], np.arange(4.0)), {"rounds": 1})
    for call in (rt.sum, rt.cumsum, rt.ExactSum().add, rt.Table, model.predict):
        with pytest.raises(RuntimeError, match=r"array on a GPU: .*(driver|no CUDA backend)"):
            call(Elsewhere())


def test_without_a_gpu_an_array_that_converts_itself_is_taken():
    class Converting(Elsewhere):  # as those of JAX do
        def __array__(self, *_, **__):
            return np.array([[1.0], [2.0]])

    assert rt.cumsum(Converting()).tolist() == [1, 3]
