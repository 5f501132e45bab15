"""The objectives beyond regression and classification, beside XGBoost's."""

import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from datasets import DATASETS
from test_accuracy import split

from scale import FULL

# XGBoost's objective, its metric, and the settings that both take.
SHARED = {
    "poisson": ("count:poisson", "poisson-nloglik", {}),
    "gamma": ("reg:gamma", "gamma-deviance", {}),
    "tweedie": ("reg:tweedie", "tweedie-nloglik@1.3", {"tweedie_variance_power": 1.3}),
    "pseudo-huber": ("reg:pseudohubererror", "mphe", {"huber_slope": 2}),
    "absolute-error": ("reg:absoluteerror", "mae", {}),
    "quantile": ("reg:quantileerror", "quantile", {"quantile_alpha": 0.8}),
    "ranking": ("rank:ndcg", "ndcg@10", {}),
    "binary": ("binary:logistic", "auc", {"scale_pos_weight": 3}),
    "multiclass": ("multi:softprob", "auc", {}),
}


def matrix(path):
    rows = pd.read_csv(path)
    y = rows.pop("y")
    groups = rows.pop("group") if "group" in rows else None
    return xgboost.DMatrix(rows, y if y.dtype.kind in "if" else y.str[1:].astype(int), qid=groups)


def value_of(report):
    return float(report.replace(":", " ").split()[-1])


@pytest.mark.parametrize("kind", SHARED if FULL else ["tweedie", "ranking", "binary"])
def test_xgboost_loads_measures_and_does_not_beat_each_objective(reprotree, kind):
    objective, metric, settings = SHARED[kind]
    for seed, name in enumerate(("train.csv", "test.csv")):
        reprotree.run("generate", kind, "--rows", 8000, "--seed", seed, "-o", name)
    options = [f"--{name}={value}" for name, value in settings.items()]
    options += ["--group", "group"] * (kind == "ranking")
    reprotree.train("train.csv", "--label", "y", "--objective", objective, *options)
    our_name = metric.removesuffix("@1.3")
    ours = value_of(reprotree.run("eval", "model.json", "test.csv", "--metric", our_name).stdout)

    test = matrix(reprotree.folder / "test.csv")
    settings = {"nthread": 1, "eval_metric": metric, **settings}
    reprotree.run("export", "model.json", "-o", "x.json")
    exported = xgboost.Booster(model_file=reprotree.folder / "x.json")
    carried = json.loads(exported.save_config())["learner"]["objective"]
    assert carried.pop("name") == objective
    for group in carried.values():
        for name in settings.keys() & group.keys():
            assert float(group[name].strip("[]")) == pytest.approx(settings[name])
    exported.set_param(settings)
    assert value_of(exported.eval(test)) == pytest.approx(ours, rel=1e-4)

    settings |= {"objective": objective, "eta": 0.1} | (
        {"num_class": 4} if kind == "multiclass" else {}
    )
    theirs = value_of(
        xgboost.train(settings, matrix(reprotree.folder / "train.csv"), 100).eval(test)
    )
    print(f"| {kind} | {our_name} | {ours:.4g} | {theirs:.4g} |")
    assert (
        1 - ours <= 1.03 * (1 - theirs) if metric in ("auc", "ndcg@10") else ours <= 1.03 * theirs
    )


def test_poisson_on_bike(reprotree, outside):
    training, test = split(reprotree, outside, DATASETS["bike"])
    reprotree.train(training, *DATASETS["bike"].options, "--objective", "poisson")
    record = pd.read_csv(outside("data/reference.tsv"), sep="\t", index_col="name").loc["bike"]
    ours = value_of(reprotree.run("eval", "model.json", test).stdout)
    print(f"| poisson on bike | {ours:.4g} |")
    assert ours <= 1.03 * record.filter(like="xgboost").item()


def test_a_quantile_has_its_share_of_rows_below_it(reprotree):
    reprotree.run("generate", "regression", "--rows", 4000, "-o", "rows.csv")
    options = ("--objective", "quantile", "--quantile-alpha", 0.9, "--max-depth", 3)
    reprotree.train("rows.csv", "--label", "y", *options)
    labels = pd.read_csv(reprotree.folder / "rows.csv")["y"]
    assert np.mean(labels <= np.ravel(reprotree.predict("rows.csv"))) == pytest.approx(
        0.9, abs=0.01
    )


def test_training_on_the_margins_of_a_model_continues_it(reprotree):
    """Shrinking is off, as it goes by the noise of a model's own first round."""
    reprotree.run("generate", "poisson", "--rows", 500, "-o", "rows.csv")
    fit = ("--label", "y", "--objective", "poisson", "--split-shrinkage", 0)
    fit += ("--column-order", "given")  # the margins would be part of the columns' hashes
    reprotree.train("rows.csv", *fit, "--rounds", 3)
    offsets = ["offset", *(row[0] for row in reprotree.predict("rows.csv", "--output-margin"))]
    lines = (reprotree.folder / "rows.csv").read_text().splitlines()
    reprotree.write("more.csv", "".join(map("{},{}\n".format, lines, offsets)))
    reprotree.train("more.csv", *fit, "--rounds", 4, "--base-margin", "offset")
    reprotree.train("rows.csv", *fit, "--rounds", 7, model="whole.json")
    assert reprotree.predict("more.csv") == reprotree.predict("rows.csv", model="whole.json")
    margins = np.ravel(reprotree.predict("more.csv", "--output-margin"))
    assert np.sum(reprotree.predict("more.csv", "--contribs"), axis=1) == pytest.approx(
        margins, abs=1e-13
    )
    assert "offset" in reprotree.refuses("predict", "model.json", "rows.csv")


def test_auc_rises_until_it_stops(reprotree):
    for seed, name in enumerate(("a.csv", "b.csv")):
        reprotree.run("generate", "binary", "--rows", 600, "--seed", seed, "-o", name)
    options = ("--label", "y", "--valid", "b.csv", "--metric", "auc", "--early-stopping-rounds", 5)
    reprotree.train("a.csv", *options, "--rounds", 999)
    lines = reprotree.run("inspect", "model.json", "--curve").stdout.splitlines()[1:]
    curve = [float(line.split(",")[1]) for line in lines]
    assert curve.index(max(curve)) == len(curve) - 6 > 0


def test_qid_means_ranking(reprotree):
    svm = reprotree.write(
        "a.svm", "".join(f"{i % 3} qid:{i % 5} 0:{i % 7} 1:{i}\n" for i in range(60))
    )
    csv = reprotree.write(
        "a.csv", "y,q,a,b\n" + "".join(f"{i % 3},{i % 5},{i % 7},{i}\n" for i in range(60))
    )
    fit = ("--min-child-weight", 0, "--subsample", 0.8)
    ranked = reprotree.train(csv, "--label", "y", "--group", "q", "--objective", "ranking", *fit)
    assert reprotree.train(svm, *fit) == ranked
    plain = reprotree.train(csv, "--label", "y", "--ignore", "q", *fit)
    assert reprotree.train(svm, "--objective", "regression", *fit) == plain


@pytest.mark.parametrize(
    ("label", "options", "words"),
    [
        (-1, "--objective poisson", 'line 3, column "y": the label is -1, and poisson needs'),
        (-1, "--objective tweedie", "tweedie needs numbers of at least 0"),
        (0, "--objective gamma", "gamma needs numbers above 0"),
        (0.5, "--group g", "ranking needs whole numbers from 0 to 31"),
        (32, "--group g", "ranking needs whole numbers from 0 to 31"),
        (1, "--objective ranking", "give them with --group"),
        (1, "--group g --weight x", "a weight is its group's"),
        (
            -1,
            "--valid a.csv --metric poisson-nloglik",
            "poisson-nloglik needs numbers of at least 0",
        ),
        (1, "--objective poisson --base-score 0", "a mean above 0"),
        (1, "--quantile-alpha 0.1", "set the objective to quantile"),
        (1, "--scale-pos-weight 2", "set the objective to binary"),
        (1, "--tweedie-variance-power 2", "above 1 and below 2"),
        (1, "--metric auc", "does not apply to a regression model"),
        (1, "--metric ndcg@0", "ndcg@K"),
        (1, "--metric custom-loss", "callback"),
        (1, "--gradients callback", "only a program"),
        (1, "--base-margin x,g", "the model needs 1"),
        (1, "--base-margin x --base-score 1", "only one of them"),
    ],
)
def test_what_an_objective_cannot_take_is_refused(reprotree, label, options, words):
    rows = reprotree.write("a.csv", f"x,g,z,y\n1,7,1,2\n2,7,2,{label}\n3,8,3,3\n")
    assert words in reprotree.refuses(
        "train", rows, "--label", "y", *options.split(), "-o", "m.json"
    )
    assert not (reprotree.folder / "m.json").exists()
