"""usage: store_pickles.py RELEASE

For `store`: pickles of a model and of the estimators, fitted on the release's table of levels.
"""

import json
import pickle
import sys
from pathlib import Path

import pandas as pd

import reprotree


def main(release: Path) -> None:
    rows = pd.read_csv(release / "levels/rows.csv")
    x, y = rows.drop(columns="y"), rows.y
    settings = {"n_estimators": 4, "max_leaves": 9, "subsample": 0.8, "colsample_bynode": 0.5}
    classifier = reprotree.Classifier(**settings, categorical_features=["zone"]).fit(x, y)
    regressor = reprotree.Regressor(**settings, objective="tweedie").fit(x, y)
    table = reprotree.Table(x, y)
    model = reprotree.train(table, settings, callbacks=[lambda model: model.rounds == 2])
    kept = {
        "classifier": (classifier, classifier.predict_proba(x), classifier.fingerprint_),
        "regressor": (regressor, regressor.predict(x), regressor.fingerprint_),
        "model": (model, model.predict(x), reprotree.train(table, settings).fingerprint),
    }
    (release / "pickles").mkdir()
    for name, (fitted, predictions, finished) in kept.items():
        facts = {"finished_fingerprint": finished, "predictions": predictions.tolist()}
        if fitted is not model:
            facts["parameters"] = fitted.get_params()
        (release / f"pickles/{name}.pickle").write_bytes(pickle.dumps(fitted))
        (release / f"pickles/{name}.json").write_text(json.dumps(facts) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
