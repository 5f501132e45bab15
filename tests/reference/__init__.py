"""A short, slow learner written from docs/numerics.md alone, to show that the page is enough.

Its modules follow the page: rows, arithmetic, cuts, objectives, boosting, splits, sampling and
fingerprint. It shares no code with the library. Keep it so: when the two differ, the page decides.
"""
