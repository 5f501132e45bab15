import reprotree, numpy as np, pandas as pd
from sklearn.datasets import load_wine

X, y = load_wine(return_X_y=True, as_frame=True)
wine = reprotree.Table(X, y, classes=True)
m = reprotree.Classifier(n_estimators=20).fit(X, y)
print(reprotree.check(m, wine, spot=5), reprotree.check(m.model_, wine), hasattr(m, "export_c"))
print(reprotree.check(m, reprotree.Table(X[1:], y[1:], classes=True)))
m.model_.export_c("w.c")
print(
    reprotree.Classifier(max_depth=-1, n_estimators=1).fit(X, y).model_.settings["max_leaves"],
    reprotree.Classifier(max_depth=-1, num_leaves=7, n_estimators=1)
    .fit(X, y)
    .model_.settings["max_leaves"],
)
print(reprotree.Moments().add([1, 2, 3]).var())
import inspect

for f in (
    reprotree.cov,
    reprotree.corrcoef,
    reprotree.average,
    reprotree.group_var,
    reprotree.rolling_var,
    reprotree.oracle.Oracle.audit,
    reprotree.audit,
    reprotree.Explainer,
):
    print(f.__name__, inspect.signature(f), f.__doc__)
