"""XGBoost's and LightGBM's names and metrics have their owners' meanings."""

import itertools

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import metrics
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight

import reprotree as rt
from python.tables import mixed, numbers, same_bits

X, Y = numbers()
RARE, THREE = Y > 1.2, np.digitize(Y, [0.3, 1])
FEW = {"rounds": 4}


def fingerprint(settings, y=Y, **roles):
    return rt.train(rt.Table(X, y, **roles), FEW | settings).fingerprint


def test_lightgbms_aliases_name_one_setting_here_too_and_no_hint_misleads():
    ours = {name: s.name for s in rt.settings() for name in (s.name, *s.aliases)}
    families = lightgbm.basic._ConfigAliases._get_all_param_aliases().values()
    assert all(len({ours[name] for name in family if name in ours}) <= 1 for family in families)
    for family in [*families, *([name] for name in xgboost.XGBRanker().get_params())]:
        for name in family:
            try:
                rt.Regressor(**{name: 1})
            except TypeError as error:
                hinted = str(error).partition("did you mean '")[2].removesuffix("'?")
                assert not hinted or hinted in family, name


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"max_depth": -1, "num_leaves": 9}, {"max_depth": 0, "max_leaves": 9}),
        ({"lambda_l1": 2, "lambda_l2": 3}, {"reg_alpha": 2, "reg_lambda": 3}),
        ({"alpha": 0.3}, {"reg_alpha": 0.3}),
        ({"alpha": 0.3, "objective": "quantile"}, {"quantile_alpha": 0.3, "objective": "quantile"}),
        ({"max_depth": -1}, {"max_leaves": 31}),
        ({"bagging_fraction": 0.5, "bagging_freq": 1}, {"subsample": 0.5}),
        (
            {"objective": "l1", "feature_fraction": 0.5},
            {"objective": "absolute-error", "colsample_bytree": 0.5},
        ),
        ({"verbosity": -1, "num_threads": 3, "boosting": "gbdt", "is_unbalance": False}, {}),
    ],
)
def test_a_name_is_its_setting_in_any_order(theirs, ours):
    for order in itertools.permutations(theirs):
        assert fingerprint({name: theirs[name] for name in order}) == fingerprint(ours)
    estimator = clone(rt.Regressor(n_estimators=4).set_params(**theirs))
    assert estimator.fit(X, Y).fingerprint_ == fingerprint(ours)


def test_bagging_is_as_in_lightgbm():
    with pytest.warns(rt.DataWarning, match="bagging_freq"):
        assert fingerprint({"bagging_fraction": 0.5}) == fingerprint({})
    model = rt.train(rt.Table(X, Y), {"rounds": 6, "bagging_fraction": 0.5, "bagging_freq": 3})
    covers = [model.tree(t).partition("cover")[2].split()[0] for t in range(6)]
    assert [len(set(covers[part])) for part in (slice(3), slice(3, 6), slice(6))] == [1, 1, 2]


def test_class_weights_are_weights_of_rows():
    for y, given in [(RARE, "balanced"), (THREE, "balanced"), (THREE, {0: 1, 1: 2.5, 2: 0.5})]:
        weights = compute_sample_weight(given, y)
        assert fingerprint({"class_weight": given}, y, classes=True) == fingerprint(
            {}, y, classes=True, weight=weights
        )
    both = fingerprint({"class_weight": "balanced"}, RARE, weight=1 + 2 * RARE)
    assert both == fingerprint(
        {}, RARE, weight=(1 + 2 * RARE) * compute_sample_weight("balanced", RARE)
    )
    raised = np.where(RARE, (~RARE).sum() / RARE.sum(), 1)
    assert fingerprint({"is_unbalance": True}, RARE) == fingerprint({}, RARE, weight=raised)
    assert fingerprint({"class_weight": {True: 3}}, RARE) == fingerprint(
        {}, RARE, weight=1 + 2 * RARE
    )


def test_the_positive_class_may_be_the_earlier(tmp_path):
    words = np.where(RARE, "fraud", "honest")
    settings = {"n_estimators": 4, "scale_pos_weight": 3, "eval_metric": "aucpr"}
    chosen = rt.Classifier(positive_class="fraud", **settings).fit(X, words, eval_set=[(X, words)])
    flagged = rt.Classifier(**settings).fit(X, RARE, eval_set=[(X, RARE)])
    chosen.save(tmp_path / "model.json")
    loaded = rt.Classifier.load(tmp_path / "model.json")
    assert loaded.model_.classes == ["honest", "fraud"]
    assert list(loaded.classes_) == ["fraud", "honest"]
    assert same_bits(loaded.predict_proba(X)[:, ::-1], flagged.predict_proba(X))
    assert same_bits(loaded.history_["valid-aucpr"], flagged.history_["valid-aucpr"])
    assert list(loaded.predict(X) == "fraud") == list(flagged.predict(X))


@pytest.mark.parametrize(
    ("settings", "y", "cause"),
    [
        ({"class_weight": {7: 2}}, RARE, "none of the label's classes"),
        ({"class_weight": {True: 0}}, RARE, "above 0"),
        ({"class_weight": "balance"}, RARE, "cannot read"),
        ({"class_weight": "balanced"}, Y, "with classes"),
        ({"is_unbalance": True, "objective": "multiclass"}, THREE, "two classes"),
        ({"positive_class": "maybe"}, RARE, 'must be "0" or "1"'),
        ({"alpha": 1, "reg_alpha": 2}, Y, "only one"),
        ({"objective": "quantile", "alpha": 90}, Y, "between 0 and 1"),
        ({"is_unbalance": True, "class_weight": {1: 9}}, RARE, "not both"),
        ({"objective": "huber"}, Y, "pseudo-huber"),
        ({"bagging_seed": 1}, Y, "seed alone"),
        ({"quantile_alpha": [0.9, 0.1]}, Y, "ascending"),
    ],
)
def test_refusals(settings, y, cause):
    with pytest.raises(ValueError, match=f"(?i){cause}"):
        fingerprint(settings, y)


def xgboosts(metric, predictions, y, weight=None, qid=None):
    rows = xgboost.DMatrix(
        np.zeros((len(y), 1)), y, weight=weight, base_margin=predictions, qid=qid
    )
    settings = {"objective": "reg:squarederror", "eval_metric": metric}
    return float(xgboost.train(settings, rows, 0).eval(rows).rpartition(":")[2])


def test_metrics_are_their_owners_in_any_order():
    w, order = np.arange(len(Y)) % 3 + 0.5, np.random.default_rng(0).permutation(len(Y))
    size, query = np.exp(Y / 3), np.arange(len(Y)) // 12
    binary, values = (rt.train(rt.Table(X, y), FEW | {"max_depth": 3}) for y in (RARE, size))
    p, v = binary.predict(X), values.predict(X)
    for model, y, name, expected in [
        (binary, RARE, "aucpr", xgboosts("aucpr", p, RARE, w)),
        (
            binary,
            RARE,
            "average_precision",
            metrics.average_precision_score(RARE, p, sample_weight=w),
        ),
        (values, size, "mape", metrics.mean_absolute_percentage_error(size, v, sample_weight=w)),
        (values, size, "rmsle", metrics.root_mean_squared_log_error(size, v, sample_weight=w)),
        (values, size, "l2", metrics.mean_squared_error(size, v, sample_weight=w)),
    ]:
        found = model.evaluate(rt.Table(X, y, weight=w), name)
        assert found[name] == pytest.approx(expected, 1e-6)
        assert model.evaluate(rt.Table(X[order], y[order], weight=w[order]), name) == found

    untied = rt.train(rt.Table(X, RARE * 1, base_margin=Y, group=query), {"rounds": 0})
    scores = np.random.default_rng(1).normal(size=len(Y))
    for name in "map", "map@3":
        found = untied.evaluate(rt.Table(X, RARE * 1, base_margin=scores, group=query), name)
        assert found[name] == pytest.approx(xgboosts(name, scores, RARE, qid=query), 1e-6)


def test_map_is_the_mean_over_all_orders_of_ties():
    hits, scores = np.array([1, 0, 1, 1, 0, 1]), np.array([2.0, 1, 1, 1, 1, 0])
    rows = {"group": np.zeros(6), "base_margin": scores}
    model = rt.train(rt.Table(X[:6], hits, **rows), {"rounds": 0})
    each = [
        model.evaluate(
            rt.Table(X[:6], hits, **rows | {"base_margin": scores + np.array([0, *o, 0]) / 9}),
            "map@3",
        )["map@3"]
        for o in itertools.permutations(range(4))
    ]
    assert model.evaluate(rt.Table(X[:6], hits, **rows), "map@3")["map@3"] == pytest.approx(
        np.mean(each), 1e-14
    )


def test_a_function_of_all_rows_is_free_of_their_order_and_knows_its_direction():
    def closeness(y_true, y_pred, weight):
        return "closeness", -np.cumsum(weight * (y_true - y_pred) ** 2)[-1], True

    w, order = 1 + np.abs(Y), np.random.default_rng(0).permutation(300) + 300
    curves = []
    for rows in order, np.sort(order):
        fitted = rt.Regressor(learning_rate=0.8, early_stopping_rounds=3, eval_metric=closeness)
        fitted.fit(X[:300], Y[:300], eval_set=[(X[rows], Y[rows])], eval_sample_weight=[w[rows]])
        curves.append(fitted.evals_result_["valid_0"]["closeness"])
        assert fitted.best_score == max(curves[-1])
    assert curves[0] == curves[1]


def test_an_objective_that_takes_weights_gets_them_applied_once():
    def squares(y_true, y_pred, sample_weight):
        return sample_weight * (y_pred - y_true), sample_weight

    w = 1 + np.abs(Y)
    fits = [
        rt.Regressor(n_estimators=3, objective=o, base_score=1).fit(X, Y, w)
        for o in (squares, "l2")
    ]
    assert fits[0].fingerprint_ == fits[1].fingerprint_


def test_going_on_from_a_model_counts_the_new_rounds():
    first = rt.Regressor(n_estimators=3).fit(X, Y)
    assert rt.Regressor(n_estimators=1).fit(X, Y, xgb_model=first).fingerprint_ == fingerprint({})


def test_a_peers_own_callback_is_refused():
    with pytest.raises(TypeError, match=r"reprotree\.callback"):
        rt.Regressor().fit(X, Y, callbacks=[lightgbm.early_stopping(3)])


def test_an_explanation_has_names_and_data_for_shaps_plots():
    import matplotlib.pyplot as plt
    import shap

    plt.switch_backend("agg")
    frame = mixed()
    words = pd.cut(frame.pop("y"), 3, labels=["low", "mid", "high"]).astype("str")
    fitted = rt.Classifier(n_estimators=3).fit(frame, words)
    found = fitted.explain(frame[:40])
    assert (found.feature_names, list(found.output_names)) == (list(frame), list(fitted.classes_))
    assert same_bits(found.values[:, :, 1], fitted.shap_values(frame[:40])[:, 1, :-1])
    assert same_bits(found.data[:, 0], frame.a[:40])
    assert list(found.display_data[:, 3]) == list(frame.town[:40].fillna("missing"))
    shap.plots.waterfall(found[0, :, "mid"], show=False)
    shap.plots.beeswarm(found[:, :, 0], show=False)
    shap.plots.scatter(found[:, "town", 0], show=False)
    plt.close("all")
    assert same_bits(fitted.model_.explain(frame[:40].iloc[:, ::-1]).data, found.data)


def test_a_value_that_is_the_default_counts_all_the_same():
    median = rt.Regressor(
        n_estimators=4, objective="reg:quantileerror", quantile_alpha=0.5, alpha=0.1
    )
    with pytest.warns(rt.DataWarning, match="L1 penalty"):
        assert median.fit(X, Y).fingerprint_ == fingerprint(
            {"objective": "quantile", "reg_alpha": 0.1}
        )
    fast = rt.Regressor(n_estimators=4, eta=0.3).fit(X, Y)
    assert clone(fast).set_params(learning_rate=0.1).fit(X, Y).fingerprint_ == fingerprint({})
    with pytest.raises(ValueError, match=r"learning-rate 0\.3"):
        rt.Regressor(learning_rate=0.1).fit(X, Y, xgb_model=fast)


def test_a_function_as_the_objective_starts_from_zero():
    fitted = rt.Regressor(n_estimators=0, objective=lambda y, p: (np.exp(p) - y, np.exp(p)))
    assert not fitted.fit(X, Y + 50).predict(X).any()


def test_the_training_set_does_not_stop_lightgbms_callback():
    train, valid = (X[:400], RARE[:400]), (X[400:], RARE[400:])
    fitted = rt.Classifier(metric="auc", callbacks=[rt.early_stopping(3)])
    assert fitted.fit(*train, eval_set=[valid, train]).model_.settings["stop_set"] == 1
    assert fitted.evals_result_["training"] == fitted.evals_result_["validation_1"]


def test_a_metric_called_auc_rises():
    def auc(y_true, y_pred):
        return metrics.roc_auc_score(y_true, y_pred)

    fitted = rt.Classifier(n_estimators=2, eval_metric=auc).fit(X, RARE, eval_set=[(X, RARE)])
    assert list(fitted.history_) == ["valid-custom-score"]


def test_margins_go_back_in_as_they_came_out(tmp_path):
    words = np.where(RARE, "007", "bond")
    first = rt.Classifier(n_estimators=3, positive_class="007").fit(X, words)
    margins = first.predict(X, output_margin=True)
    second = clone(first).set_params(n_estimators=0).fit(X, words, base_margin=margins)
    assert same_bits(second.predict_proba(X, base_margin=margins), first.predict_proba(X))
    assert rt.Explainer(first).expected_value == rt.Explainer(first)(X[:1]).base_values[0]
    first.save_model(tmp_path / "model.json")
    (loaded := rt.Classifier(importance_type="split", num_leaves=2)).load_model(
        tmp_path / "model.json"
    )
    assert (loaded.importance_type, loaded.fit(X, words).fingerprint_) == (
        "split",
        first.fingerprint_,
    )


def test_xgboosts_own_parameters_and_lightgbms_categories():
    rt.Classifier(**xgboost.XGBClassifier(n_estimators=1).get_params()).fit(X, RARE)
    assert rt.Regressor(n_estimators=1, categorical_feature=[1]).fit(
        X.round(), Y
    ).model_.categorical_features == [1]
