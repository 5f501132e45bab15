"""Test loss on twelve well-known sets, most of them numeric, which no package carries."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..harness.exhibits import Exhibit
from ..harness.experiment import Experiment, Plan, Trial
from ..harness.results import Result, Results
from ..learners.r_tables import SEED, RTable
from .losses import loss_exhibits, measure_losses

FOLDER = Path(os.environ.get("REPROTREE_TEST_DATA", "")) / "data"


@dataclass(frozen=True)
class ClassicSet:
    name: str
    file: str
    objective: str
    label: str | int  # a position, if the file has no header
    ignore: str = ""

    def read(self) -> Any:
        import pandas as pd
        from sklearn.datasets import load_svmlight_file

        path = FOLDER / self.file
        if path.suffix == ".train":
            x, y = load_svmlight_file(path)
            return pd.DataFrame(x.toarray()).rename(columns=str).assign(label=y)
        header = None if isinstance(self.label, int) else 0
        layout = {"sep": None, "engine": "python", "skipinitialspace": True, "na_values": "?"}
        return pd.read_csv(path, header=header, **layout).rename(columns=str)

    def measure(self) -> Result:
        table = RTable(self.name, "classic", self.objective, str(self.label), ignore=self.ignore)
        return measure_losses(table, table.split(self.read()))


SETS = (
    ClassicSet("mushroom", "agaricus.txt.train", "binary", "label"),
    ClassicSet("higgs-excerpt", "higgs.train.tsv", "binary", 0),
    ClassicSet("adult", "adult.data", "binary", 14),
    ClassicSet("titanic", "titanic.csv", "binary", "Survived", "PassengerId Name Ticket Cabin"),
    ClassicSet("breast-cancer", "breast_cancer.csv", "binary", "target"),
    ClassicSet("housing", "housing.csv", "regression", "median_house_value"),
    ClassicSet("red-wine", "winequality-red.csv", "regression", "quality"),
    ClassicSet("white-wine", "winequality-white.csv", "regression", "quality"),
    ClassicSet("diamonds", "diamonds.csv", "regression", "price"),
    ClassicSet("bikes", "bike-hour.csv", "regression", "cnt", "instant dteday casual registered"),
    ClassicSet("letters", "letter-recognition.data", "multiclass", 0),
    ClassicSet("penguins", "penguins.csv", "multiclass", "species"),
)


def trials(plan: Plan) -> Iterator[Trial]:
    for one in SETS:
        if one.name == "penguins" or not plan.quick:
            yield Trial(one.name, partial(ClassicSet.measure, one))


def exhibits(results: Results) -> Iterator[Exhibit]:
    return loss_exhibits("classic-sets", {"classic": results})


def lacks() -> str:
    absent = [one.file for one in SETS if not (FOLDER / one.file).is_file()]
    return f"{absent[0]} in $REPROTREE_TEST_DATA/data" if absent else ""


EXPERIMENT = Experiment(
    "classic-sets",
    "Are the defaults as accurate as the peers' on well-known sets?",
    trials,
    exhibits,
    f"{SEED} for the sample and the split, and each learner's default for its fit",
    takes_tables=False,
    lacks=lacks,
)
