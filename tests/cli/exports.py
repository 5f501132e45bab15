"""Tables that are hard to export to XGBoost, and exporting them."""

import numpy as np
import pandas as pd
import xgboost

FLOAT_STEP = 2.0**-23


def frame(seed, rows=600):
    """Float32 features, one of them with only neighbouring floats, and three kinds of category."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame(
        {
            "wide": np.float32(random.normal(size=rows) * 10.0 ** random.integers(-9, 6, rows)),
            "close": np.float32(1 + FLOAT_STEP * random.integers(6, size=rows)),
            "sign": np.float32(random.choice([-1, 1], rows)),
            "word": pd.Categorical(random.choice(list("abcdefgh"), rows)),
            "pair": pd.Categorical(random.choice(["no", "yes"], rows)),
            "size": pd.Categorical(random.choice([2, 10, 300], rows)),
        }
    )
    x = x.mask(random.random(x.shape) < 0.15)
    effects = [np.sign(x["wide"]), (x["close"] - 1) / FLOAT_STEP % 2, x["sign"].isna() + x["sign"]]
    effects += [x["word"].cat.codes % 3, x["pair"].isna(), x["size"].cat.codes]
    score = np.nansum(np.array(effects, dtype=float), axis=0) + random.normal(size=rows)
    return x, score


def train(reprotree, table, *options):
    """Trains on a frame with the label y."""
    exact = table.astype(dict.fromkeys(table.select_dtypes(np.float32), float))
    exact.to_csv(reprotree.folder / "rows.csv", index=False)
    return reprotree.train("rows.csv", "--label", "y", "--rounds", 8, *options)


def export(reprotree, table, *options):
    """Trains, and returns XGBoost's booster and our warnings."""
    train(reprotree, table, *options)
    warnings = reprotree.run("export", "model.json", "--format", "xgboost", "-o", "x.json").stderr
    return xgboost.Booster({"nthread": 1}, model_file=reprotree.folder / "x.json"), warnings


LABELS = {
    "regression": lambda score: score,
    "binary": lambda score: (score > 3) * 1,
    "multiclass": lambda score: np.digitize(score, [1, 2, 4]),
    "poisson": lambda score: np.floor(score**2),
    "gamma": lambda score: np.exp(score / 3),
    "tweedie": lambda score: np.maximum(score - 2, 0),
    "pseudo-huber": lambda score: score,
    "absolute-error": lambda score: score,
    "quantile": lambda score: score,
    "ranking": lambda score: np.digitize(score, [1, 2, 4]),
}


def trees_of(model):
    return model["learner"]["gradient_booster"]["model"]["trees"]
