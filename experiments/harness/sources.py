"""Datasets from elsewhere: from packages, from a folder of public files, or a user's own."""

import gzip
import hashlib
import json
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from .datasets import Dataset, Floats, Rows, Source, held_out
from .failures import Failure
from .product import Program, built

OBJECTIVES = ("regression", "binary", "multiclass")
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
LEAST_ROWS, LEAST_TEST_ROWS = 100, 10

# ---- From packages ----


def _images(part: str) -> Rows:
    def read(name: str, header: int) -> Floats:
        unpacked = gzip.decompress((FASHION_MNIST / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(unpacked, np.uint8, offset=header).astype(np.float32)

    labels = read("labels-idx1", header=8)
    return Rows(read("images-idx3", header=16).reshape(len(labels), -1), labels)


def _bundled(name: str, objective: str, **options: bool) -> Source:
    def make() -> Dataset:
        import sklearn.datasets

        load = getattr(sklearn.datasets, f"load_{name.replace('-', '_')}")
        x, y = load(return_X_y=True, **options)
        return held_out(objective, Rows(x, y.astype(float)))

    return Source(name, make)


IMAGES = Source("images", lambda: Dataset("multiclass", _images("train"), _images("t10k")))
BREAST_CANCER = _bundled("breast-cancer", "binary")
DIABETES = _bundled("diabetes", "regression", scaled=False)
DIGITS = _bundled("digits", "multiclass")

# ---- From files ----


@dataclass(frozen=True)
class Reading:
    """The options of `train`, in the order of unpack_table's arguments."""

    label: str = ""
    weight: str = ""
    ignore: str = ""
    categorical: str = ""
    objective: str = ""


def _read(path: Path, reading: Reading) -> tuple[str, Rows, tuple[str, ...]]:
    with tempfile.NamedTemporaryFile() as unpacked:
        done = Program(built("unpack_table")).finish(path, unpacked.name, *astuple(reading))
        facts = json.loads(done.stdout)
        columns = np.fromfile(unpacked.name).reshape(-1, facts["rows"])
    objective, names = facts["objective"], tuple(facts["names"])
    print(done.stderr, end="", file=sys.stderr)
    if objective not in OBJECTIVES:
        raise Failure(f"{path} has a {objective} label; choose one of {', '.join(OBJECTIVES)}")
    if facts["rows"] < LEAST_ROWS:
        raise Failure(f"{path} has {facts['rows']} rows, and the experiments need {LEAST_ROWS}")
    coded = f"; the categories of {facts['categorical']} become numbers" * bool(
        facts["categorical"]
    )
    shape = f"{facts['rows']:,} rows of {len(names):,} features"
    print(f"{path}: {shape}, {objective}{coded}", file=sys.stderr)

    label, *weights = columns[len(names) :]
    if objective != "regression":
        label = np.unique(label, return_inverse=True)[1].astype(float)
    return objective, Rows(columns[: len(names)].T, label, *weights), names


def own_terms(path: Path) -> Source:
    """As `sum` reads them, in their own order, as the one feature of a dataset."""
    with tempfile.NamedTemporaryFile() as unpacked:
        said = Program(built("unpack_table")).finish(path, unpacked.name).stderr
        terms = np.fromfile(unpacked.name)
    print(f"{said}{path}: {len(terms):,} terms", file=sys.stderr)
    if not (np.isfinite(terms).all() and terms.any()):
        raise Failure(f"{path}: the terms must be finite, and not all 0")
    rows = Rows(terms[:, None], np.zeros(len(terms)))
    return Source(path.name, lambda: Dataset("regression", rows, rows[:0], ("terms",)))


def own_table(path: Path, reading: Reading) -> Source:
    """It is read at once, so that a fault shows before any experiment starts. The order of the
    file's rows plays no part."""
    objective, rows, names = _read(path, reading)
    dataset = held_out(objective, rows.in_order_of_content(), names)
    if len(dataset.test) < LEAST_TEST_ROWS:
        raise Failure(
            f"{path}: too few classes have five rows to spare one for testing; "
            "if the label is a quantity, add --objective regression"
        )
    return Source(path.name, lambda: dataset)


def _with_tail_held_out(path: Path, objective: str, test_share: float) -> Dataset:
    _, rows, _ = _read(path, Reading(label="0", objective=objective))
    first = len(rows) - round(test_share * len(rows))
    return Dataset(objective, rows[:first], rows[first:])


def public_sets(folder: Path) -> dict[Source, list[Path]]:
    """Those whose files are there, each with the test rows that its makers prescribe."""
    found: dict[Source, list[Path]] = {}

    def divided(name: str, files: tuple[str, ...], objective: str, test_share: float) -> None:
        if path := next((folder / file for file in files if (folder / file).is_file()), None):
            found[Source(name, lambda: _with_tail_held_out(path, objective, test_share))] = [path]

    divided("HIGGS", ("HIGGS.csv", "HIGGS.csv.gz"), "binary", 500_000 / 11_000_000)
    divided("YearPredictionMSD", ("YearPredictionMSD.txt",), "regression", 51_630 / 515_345)
    parts = [folder / "epsilon_normalized", folder / "epsilon_normalized.t"]
    if all(path.is_file() for path in parts):

        def epsilon() -> Dataset:
            train, test = (_read(path, Reading(objective="binary"))[1] for path in parts)
            return Dataset("binary", train, test)

        found[Source("Epsilon", epsilon)] = parts
    if not found:
        raise Failure(
            f"{folder} has none of HIGGS.csv(.gz), YearPredictionMSD.txt, or epsilon_normalized "
            "with epsilon_normalized.t; unpack any .zip or .bz2"
        )
    return found


def hash_of_dataset(dataset: Dataset) -> str:
    digest = hashlib.sha256(dataset.objective.encode())
    for rows in (dataset.train.in_order_of_content(), dataset.test):
        for array in (rows.x, rows.y, rows.weights):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    return digest.hexdigest()


def hash_of_files(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
