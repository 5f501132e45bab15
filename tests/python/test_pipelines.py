"""Pipelines as XGBoost's and LightGBM's users write them. Each runs on its peer, and then on
reprotree with only the import and the class names changed, and returns a loss on test rows."""

import pickle
import warnings
from types import SimpleNamespace

import lightgbm
import matplotlib
import numpy as np
import optuna
import pandas as pd
import pytest
import xgboost
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OrdinalEncoder

import reprotree as rt

KINDS = "Regressor", "Classifier", "Ranker"
OURS = SimpleNamespace(
    **{prefix + kind: getattr(rt, kind) for prefix in ("XGB", "LGBM") for kind in KINDS},
    **{
        n: getattr(rt, n)
        for n in ("callback", "early_stopping", "log_evaluation", "record_evaluation")
    },
)
PIPELINES = []


def written_for(peer):
    return lambda pipeline: PIPELINES.append(pytest.param(peer, pipeline, id=pipeline.__name__))


class Tables:
    def __init__(self, outside):
        self.read = lambda name, **options: pd.read_csv(outside(f"data/{name}"), **options)

    def housing(self):
        frame = self.read("housing.csv").drop(columns="ocean_proximity")
        label = frame.pop("median_house_value") / 1e5
        return train_test_split(frame, label, random_state=0)

    def adult(self, kind="category"):
        frame = self.read("adult.data", header=None, skipinitialspace=True).add_prefix("c")
        label = (frame.pop("c14") == ">50K").astype(int)
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), kind))
        return train_test_split(frame, label, random_state=0)

    def wine(self):
        frame = self.read("winequality-white.csv", sep=";").rename(
            columns=lambda n: n.replace(" ", "_")
        )
        label = frame.pop("quality")
        return train_test_split(frame, label, random_state=0)

    def bikes(self):
        frame = self.read("bike-hour.csv").drop(columns=["instant", "casual", "registered"])
        return frame, frame.pop("cnt"), pd.factorize(frame.pop("dteday"))[0]

    def busiest_hours(self):
        """A day is a query. Every fourth is for testing."""
        X, count, day = self.bikes()
        grade = (count.groupby(day).rank(pct=True) * 4.999).astype(int)
        return [(X[rows], grade[rows], day[rows]) for rows in (day % 4 > 0, day % 4 == 0)]


def ranking_loss(scores, grades, queries):
    rows = pd.DataFrame({"score": scores, "grade": grades}).groupby(queries)
    return 1 / np.mean(
        [metrics.ndcg_score([q.grade], [q.score], k=5) for _, q in rows if len(q) > 1]
    )


@written_for(lightgbm)
def early_stopping_by_callback(lgb, tables):
    X_train, X_test, y_train, y_test = tables.housing()
    curves = {}
    gbm = lgb.LGBMRegressor(
        num_leaves=31,
        max_depth=-1,
        learning_rate=0.1,
        n_estimators=150,
        feature_fraction=0.9,
        bagging_fraction=0.8,
        bagging_freq=5,
        lambda_l1=0.1,
        force_col_wise=True,
        verbose=-1,
    )
    callbacks = [lgb.early_stopping(5), lgb.log_evaluation(50), lgb.record_evaluation(curves)]
    gbm.fit(X_train, y_train, eval_set=[(X_test, y_test)], eval_metric="l1", callbacks=callbacks)
    assert curves["valid_0"]["l1"] == gbm.evals_result_["valid_0"]["l1"]
    predicted = gbm.predict(X_test, num_iteration=gbm.best_iteration_)
    assert gbm.best_score_["valid_0"]["l1"] == pytest.approx(
        np.abs(predicted - y_test).mean(), 0.01
    )
    return metrics.mean_absolute_error(y_test, predicted)


@written_for(lightgbm)
def imbalance_by_flag(lgb, tables):
    X_train, X_test, y_train, y_test = tables.adult()
    model = lgb.LGBMClassifier(
        objective="binary",
        boosting_type="gbdt",
        is_unbalance=True,
        metric="average_precision",
        min_data_in_leaf=40,
        n_jobs=-1,
        verbosity=-1,
    )
    model.fit(X_train, y_train, eval_set=(X_test, y_test), categorical_feature="auto")
    return metrics.log_loss(y_test, model.predict_proba(X_test))


@written_for(lightgbm)
def rare_classes_and_a_metric_of_ones_own(lgb, tables):
    X_train, X_test, y_train, y_test = tables.wine()

    def accuracy(y_true, y_pred):
        return "accuracy", np.mean(y_true == y_pred.argmax(axis=1)), True

    model = lgb.LGBMClassifier(class_weight="balanced", n_estimators=40, num_leaves=15, verbose=-1)
    grades = y_train.clip(4, 8), y_test.clip(4, 8)
    model.fit(
        X_train,
        grades[0],
        eval_set=[(X_test, grades[1])],
        eval_metric=accuracy,
        eval_names=["test"],
    )
    assert model.evals_result_["test"]["accuracy"][-1] == model.score(X_test, grades[1])
    return metrics.log_loss(grades[1], model.predict_proba(X_test))


@written_for(xgboost)
def imbalance_by_weight(xgb, tables):
    X_train, X_test, y_train, y_test = tables.adult()
    stop = xgb.callback.EarlyStopping(
        rounds=10, metric_name="aucpr", data_name="validation_1", maximize=True, save_best=True
    )
    model = xgb.XGBClassifier(
        objective="binary:logistic",
        tree_method="hist",
        enable_categorical=True,
        learning_rate=0.2,
        scale_pos_weight=(y_train == 0).sum() / y_train.sum(),
        max_delta_step=1,
        eval_metric=["logloss", "aucpr"],
        callbacks=[stop],
    )
    sets = [(X_train, y_train), (X_test, y_test)]
    model.fit(
        X_train,
        y_train,
        eval_set=sets,
        sample_weight_eval_set=[np.ones(len(y)) for _, y in sets],
        verbose=25,
    )
    assert model.best_score == pytest.approx(max(model.evals_result()["validation_1"]["aucpr"]))
    return metrics.log_loss(y_test, pickle.loads(pickle.dumps(model)).predict_proba(X_test))


@written_for(xgboost)
def ranking_by_query_ids(xgb, tables):
    (X, y, qid), (X_test, y_test, qid_test) = tables.busiest_hours()
    ranker = xgb.XGBRanker(
        tree_method="hist",
        objective="rank:ndcg",
        learning_rate=0.1,
        n_estimators=60,
        lambdarank_pair_method="topk",
        lambdarank_num_pair_per_sample=13,
        eval_metric=["ndcg@1", "ndcg@8"],
    )
    ranker.fit(X, y, qid=qid, eval_set=[(X_test, y_test)], eval_qid=[qid_test], verbose=False)
    return ranking_loss(ranker.predict(X_test), y_test, qid_test)


@written_for(lightgbm)
def ranking_by_group_sizes(lgb, tables):
    (X, y, qid), (X_test, y_test, qid_test) = tables.busiest_hours()
    sizes, test_sizes = (np.unique(ids, return_counts=True)[1] for ids in (qid, qid_test))
    ranker = lgb.LGBMRanker(objective="lambdarank", n_estimators=60, verbose=-1)
    ranker.fit(
        X, y, group=sizes, eval_set=[(X_test, y_test)], eval_group=[test_sizes], eval_at=[1, 3]
    )
    assert list(ranker.evals_result_["valid_0"]) == ["ndcg@1", "ndcg@3"]
    return ranking_loss(ranker.predict(X_test), y_test, qid_test)


@written_for(xgboost)
def several_quantiles(xgb, tables):
    X_train, X_test, y_train, y_test = tables.housing()
    alphas = np.array([0.05, 0.5, 0.95])
    model = xgb.XGBRegressor(
        objective="reg:quantileerror",
        quantile_alpha=alphas,
        learning_rate=0.2,
        max_depth=5,
        n_estimators=50,
    )
    scores = model.fit(X_train, y_train).predict(X_test)
    return sum(
        metrics.mean_pinball_loss(y_test, s, alpha=a) for s, a in zip(scores.T, alphas, strict=True)
    )


@written_for(lightgbm)
def one_quantile(lgb, tables):
    X_train, X_test, y_train, y_test = tables.housing()
    model = lgb.LGBMRegressor(
        alpha=0.9, objective="quantile", reg_alpha=0.1, num_leaves=31, verbose=-1
    )
    return metrics.mean_pinball_loss(y_test, model.fit(X_train, y_train).predict(X_test), alpha=0.9)


@written_for(xgboost)
def several_labels(xgb, tables):
    frame = tables.read("bike-hour.csv").drop(columns=["instant", "dteday", "cnt"])
    labels = frame[["casual", "registered"]]
    X_train, X_test, y_train, y_test = train_test_split(
        frame.drop(columns=labels.columns), labels, random_state=0
    )
    model = xgb.XGBRegressor(
        n_estimators=64, learning_rate=0.2, subsample=0.6, multi_strategy="one_output_per_tree"
    )
    model.fit(X_train, y_train, eval_set=[(X_test, y_test)], verbose=False)
    return metrics.root_mean_squared_error(y_test, model.predict(X_test))


@written_for(xgboost)
def a_loss_of_ones_own(xgb, tables):
    X_train, X_test, y_train, y_test = tables.housing()

    def costly_shortfall(y_true, y_pred):
        factor = np.where(y_pred < y_true, 4.0, 1.0)
        return factor * (y_pred - y_true), factor

    def cost(y_true, y_pred):
        return np.mean(np.where(y_pred < y_true, 4.0, 1.0) * (y_pred - y_true) ** 2)

    model = xgb.XGBRegressor(
        objective=costly_shortfall, eval_metric=cost, learning_rate=0.2, early_stopping_rounds=5
    )
    model.fit(X_train, y_train, eval_set=[(X_test, y_test)], verbose=False)
    found = cost(y_test, model.predict(X_test, iteration_range=(0, model.best_iteration + 1)))
    assert found == pytest.approx(min(model.evals_result()["validation_0"]["cost"]), 1e-4)
    return found


@written_for(xgboost)
def counts_with_an_exposure(xgb, tables):
    X, count, _ = tables.bikes()
    exposure = np.log1p(X.pop("yr"))
    X_train, X_test, y_train, y_test, m_train, m_test = train_test_split(
        X, count, exposure + 4, random_state=0
    )
    model = xgb.XGBRegressor(objective="count:poisson", learning_rate=0.2, eval_metric="rmsle")
    model.fit(
        X_train,
        y_train,
        base_margin=m_train,
        eval_set=[(X_test, y_test)],
        base_margin_eval_set=[m_test],
        verbose=False,
    )
    return metrics.mean_poisson_deviance(y_test, model.predict(X_test, base_margin=m_test))


@written_for(lightgbm)
def a_search_with_optuna(lgb, tables):
    X_train, X_test, y_train, y_test = tables.wine()
    fixed = {"objective": "regression", "metric": "l2", "verbosity": -1, "n_estimators": 60}

    def objective(trial):
        tried = {
            "lambda_l1": trial.suggest_float("lambda_l1", 1e-8, 10.0, log=True),
            "lambda_l2": trial.suggest_float("lambda_l2", 1e-8, 10.0, log=True),
            "num_leaves": trial.suggest_int("num_leaves", 2, 128),
            "feature_fraction": trial.suggest_float("feature_fraction", 0.4, 1.0),
            "bagging_fraction": trial.suggest_float("bagging_fraction", 0.4, 1.0),
            "bagging_freq": trial.suggest_int("bagging_freq", 1, 7),
            "min_child_samples": trial.suggest_int("min_child_samples", 5, 100),
        }
        return cross_val_score(lgb.LGBMRegressor(**fixed, **tried), X_train, y_train, cv=2).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials=5)
    model = lgb.LGBMRegressor(**fixed, **study.best_params).fit(X_train, y_train)
    return metrics.root_mean_squared_error(y_test, model.predict(X_test))


@written_for(lightgbm)
def a_grid_search_over_other_names(lgb, tables):
    X_train, X_test, y_train, y_test = tables.wine()
    grid = {"num_leaves": [7, 31], "min_split_gain": [0, 0.1]}
    search = GridSearchCV(lgb.LGBMRegressor(n_estimators=40, verbose=-1), grid, cv=2).fit(
        X_train, y_train
    )
    assert search.best_params_["num_leaves"] == 31
    return metrics.root_mean_squared_error(y_test, search.predict(X_test))


@written_for(xgboost)
def a_pipeline_with_early_stopping(xgb, tables):
    X_train, X_test, y_train, y_test = tables.adult("str")
    X_train, X_valid, y_train, y_valid = train_test_split(X_train, y_train, random_state=1)
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    prepare = make_column_transformer(
        (encoder, X_train.select_dtypes(exclude="number").columns), remainder="passthrough"
    )
    model = xgb.XGBClassifier(
        n_estimators=500,
        learning_rate=0.2,
        early_stopping_rounds=10,
        eval_metric=metrics.log_loss,
        missing=np.nan,
        random_state=0,
    )
    pipeline = Pipeline([("prepare", prepare), ("model", model)])
    valid = prepare.fit(X_train).transform(X_valid), y_valid
    pipeline.fit(X_train, y_train, model__eval_set=[valid], model__verbose=False)
    assert model.best_iteration < 490
    return metrics.log_loss(y_test, pipeline.predict_proba(X_test))


@written_for(xgboost)
def shaps_plots(xgb, tables):
    import shap

    matplotlib.use("agg")
    X_train, X_test, y_train, y_test = tables.housing()
    model = xgb.XGBRegressor(n_estimators=50, learning_rate=0.2, max_depth=5).fit(X_train, y_train)
    values = (rt.Explainer if xgb is OURS else shap.TreeExplainer)(model)(X_test[:100])
    assert values.values.sum(1) + values.base_values == pytest.approx(
        model.predict(X_test[:100]), abs=1e-4
    )
    shap.plots.waterfall(values[0], show=False)
    shap.plots.beeswarm(values, show=False)
    shap.plots.bar(values, show=False)
    shap.plots.scatter(values[:, "median_income"], color=values, show=False)
    matplotlib.pyplot.close("all")
    return metrics.root_mean_squared_error(y_test, model.predict(X_test))


@pytest.mark.parametrize(("peer", "pipeline"), PIPELINES)
def test_within_three_per_cent_of_the_peer(peer, pipeline, outside):
    optuna.logging.disable_default_handler()
    with warnings.catch_warnings(action="ignore"):
        theirs = pipeline(peer, Tables(outside))
    ours = pipeline(OURS, Tables(outside))
    print(f"{pipeline.__name__}: {ours / theirs:.3f} of the peer's loss")
    assert ours <= 1.03 * theirs
