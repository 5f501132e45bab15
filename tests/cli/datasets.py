"""The public data sets below REPROTREE_TEST_DATA, and how each is read."""

from typing import NamedTuple


class Dataset(NamedTuple):
    file: str
    options: tuple = ()
    header_lines: int = 1
    test_file: str | None = None


DATASETS = {
    "agaricus": Dataset("agaricus.txt.train", (), 0, "agaricus.txt.test"),
    "higgs": Dataset("higgs.train.tsv", ("--label", "0"), 0, "higgs.test.tsv"),
    "adult": Dataset("adult.data", ("--label", "14"), 0),
    "titanic": Dataset(
        "titanic.csv", ("--label", "Survived", "--ignore", "PassengerId,Name,Ticket,Cabin")
    ),
    "breast_cancer": Dataset("breast_cancer.csv", ("--label", "target")),
    "housing": Dataset("housing.csv", ("--label", "median_house_value")),
    "wine_red": Dataset("winequality-red.csv", ("--label", "quality")),
    "wine_white": Dataset("winequality-white.csv", ("--label", "quality")),
    "diamonds": Dataset("diamonds.csv", ("--label", "price")),
    "letter": Dataset("letter-recognition.data", ("--label", "0"), 0),
    "penguins": Dataset("penguins.csv", ("--label", "species")),
    "bike": Dataset(
        "bike-hour.csv", ("--label", "cnt", "--ignore", "instant,dteday,casual,registered")
    ),
}


def arguments_for(name, outside):
    return [outside(f"data/{DATASETS[name].file}"), *DATASETS[name].options]
