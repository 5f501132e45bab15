"""Fixtures for the tests that drive the command line."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from scale import SCALE

ROOT = Path(__file__).resolve().parents[1]


class Program:
    """The reprotree command, run in a scratch folder. REPROTREE_TEST_COMMAND names another."""

    def __init__(self, folder):
        given = os.environ.get("REPROTREE_TEST_COMMAND")
        self.command = shlex.split(given) if given else [str(ROOT / "build/bin/reprotree")]
        self.folder = folder
        self.last_words = []

    def run(self, *arguments, status=0, **options):
        """Runs to the end and checks the exit status. Options are those of subprocess.run."""
        command = [*self.command, *map(str, arguments), *self.last_words]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(command, cwd=self.folder, text=True, check=False, **options)
        assert done.returncode == status, f"{shlex.join(command)}\n{done.stdout}\n{done.stderr}"
        return done

    def train(self, *arguments, model="model.json", **options):
        """Trains, and returns the fingerprint."""
        last_line = self.run("train", *arguments, "-o", model, **options).stdout.splitlines()[-1]
        word, fingerprint = last_line.split()
        assert word == "fingerprint"
        return fingerprint

    def predict(self, *arguments, model="model.json"):
        """A list of predictions for each row."""
        lines = self.run("predict", model, *arguments).stdout.splitlines()[1:]
        return [[float(cell) for cell in line.split(",")] for line in lines]

    def refuses(self, *arguments, **options):
        """Expects exit status 2 and one error, and returns that error."""
        lines = self.run(*arguments, status=2, **options).stderr.splitlines()
        errors = [line for line in lines if line.startswith("reprotree: error: ")]
        assert len(errors) == 1, lines
        return errors[0]

    def write(self, name, content):
        """Writes text or bytes into the scratch folder, and returns the name."""
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name


@pytest.fixture
def reprotree(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def built(tmp_path):
    """Another program of the build in REPROTREE_TEST_BUILD, run in the same scratch folder."""

    def find(name):
        program = Program(tmp_path)
        program.command = [str(Path(os.environ.get("REPROTREE_TEST_BUILD", ROOT / "build")) / name)]
        if (
            name.endswith("_emulated")
            and not (Path(program.command[0]).parent / "emulator").is_dir()
        ):
            pytest.skip("this build has no CUDA backend")
        return program

    return find


@pytest.fixture(scope="session")
def has_mpi(tmp_path_factory):
    facts = json.loads(Program(tmp_path_factory.mktemp("info")).run("info", "--json").stdout)
    return facts["mpi"] != "none"


@pytest.fixture
def ranks(reprotree, has_mpi):
    """The command, or another program, as so many ranks. Skips the test in a build without MPI."""
    if not has_mpi:
        pytest.skip("needs a build with MPI")

    def launch(count, program=reprotree):
        job = Program(program.folder)
        job.command = [str(ROOT / "scripts/local-mpirun"), "-n", str(count), *program.command]
        job.last_words = ["--mpi"]
        return job

    return launch


@pytest.fixture(scope="session")
def outside():
    """The path of a file below REPROTREE_TEST_DATA. Skips the test if it is absent."""

    def find(name):
        folder = os.environ.get("REPROTREE_TEST_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs {name} below REPROTREE_TEST_DATA")
        return Path(folder).resolve() / name

    return find


@pytest.fixture(scope="session")
def page_holds():
    """Asserts that a page of the manual has this text, or with REPROTREE_TEST_REWRITE gives it."""

    def check(page, text):
        if os.environ.get("REPROTREE_TEST_REWRITE"):
            page.write_text(text)
        assert page.read_text() == text, "set REPROTREE_TEST_REWRITE=1 to rewrite the page"

    return check


def pytest_generate_tests(metafunc):
    """A test marked `seeds(n)` runs with n times REPROTREE_TEST_SCALE seeds, each in its name."""
    if marker := metafunc.definition.get_closest_marker("seeds"):
        first = int(os.environ.get("REPROTREE_TEST_SEED", "1"))
        count = marker.args[0] * SCALE
        metafunc.parametrize("seed", range(first, first + count), ids="seed={}".format)
