"""A user's program, for scripts/check-wheel. It prints the fingerprint of rows.npy."""

import numpy as np

import reprotree

rows = np.load("rows.npy")
x, y = rows[:, :-1], rows[:, -1]
fitted = reprotree.Regressor(n_estimators=15).fit(x, y)
assert fitted.predict(x).tobytes() == reprotree.Model.load("model.json").predict(x).tobytes()
print(fitted.fingerprint_)
