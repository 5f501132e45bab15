"""Products have the same bits on Debian's three BLAS libraries, whose own products do not."""

import os
from pathlib import Path

import pytest

LIBRARIES = ["blas", "openblas-pthread", "blis-pthread"]


def test_every_blas_on_one_thread_and_two(built):
    program = built("tests/blas_products")
    folders = [
        found.parent
        for name in LIBRARIES
        for found in Path("/usr/lib").glob(f"*/{name}/libblas.so.3")
    ]
    if len(folders) < len(LIBRARIES) or not Path(program.command[0]).exists():
        pytest.skip("needs a build with a CBLAS, and Debian's OpenBLAS and BLIS")
    ours, theirs = zip(
        *(
            program.run(
                env=os.environ | {"LD_LIBRARY_PATH": str(folder), "OMP_NUM_THREADS": threads}
            ).stdout.split()
            for folder in folders
            for threads in "12"
        ),
        strict=True,
    )
    assert len(set(ours)) == 1
    assert len(set(theirs)) > 1
