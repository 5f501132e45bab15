"""Whether any estimator's predictions depend on more than its table and parameters."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import _safe_indexing, indexable
from threadpoolctl import threadpool_limits

from ._calls import warn
from ._gpu import on_host
from ._native import lib
from ._plots import axes_or_new
from ._shuffling import CannotFollow, ColumnOrder, width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_THREAD_PARAMETERS = {"n_jobs", "nthread", "num_threads", "thread_count"}


@dataclass(frozen=True)
class Trial:
    perturbation: str
    changed: float  # the share of rows whose prediction differs in any bit
    largest_change: float  # NaN if the predictions are not numbers


@dataclass(frozen=True, repr=False)
class Audit:
    """Each trial is against a fit on one thread, with the rows and columns as given."""

    estimator: str
    method: str
    trials: tuple[Trial, ...]  # pandas.DataFrame takes these

    @property
    def reproducible(self) -> bool:
        return not any(trial.changed for trial in self.trials)

    def _title(self) -> str:
        return f"{self.estimator}.{self.method}"

    def _rows(self) -> list[tuple[str, str, str]]:
        return [
            ("perturbation", "changed", "largest change"),
            *(
                (t.perturbation, _percent(t.changed), f"{t.largest_change:.3g}")
                for t in self.trials
            ),
        ]

    def __repr__(self) -> str:
        return "\n".join([self._title(), *(f"{a:16}{b:>9}{c:>16}" for a, b, c in self._rows())])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in row)}</tr>"
            for tag, row in zip(["th", *["td"] * len(self.trials)], self._rows(), strict=True)
        )
        return f"<table><caption>{html.escape(self._title())}</caption>{rows}</table>"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A bar for each share, labelled with the largest change."""
        ax = axes_or_new(ax)
        trials = self.trials[::-1]
        bars = ax.barh([t.perturbation for t in trials], [100 * t.changed for t in trials])
        labels = [f"by up to {t.largest_change:.3g}" if t.changed else "same bits" for t in trials]
        ax.bar_label(bars, labels, padding=4)
        ax.set(xlim=(0, 135), xticks=range(0, 101, 25), xlabel="predictions that changed, %")
        ax.set_title(self._title(), parse_math=False)
        return ax


def _length(data: Any) -> int:
    """-1 for what has no rows."""
    if getattr(data, "shape", None):
        return int(data.shape[0])
    return len(data) if isinstance(data, list | tuple) else -1


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _compare(perturbation: str, expected: NDArray[Any], got: NDArray[Any]) -> Trial:
    if expected.dtype.kind == "f":
        bits = f"V{expected.itemsize}"
        differs = expected.view(bits) != got.view(bits)
    else:
        differs = expected != got
    largest = np.nan
    if expected.dtype.kind in "iuf":
        largest = np.abs(expected[differs].astype(float) - got[differs]).max(initial=0)
    changed = differs.reshape(len(differs), -1).any(axis=1).mean()
    return Trial(perturbation, float(changed), float(largest))


def audit(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    X_test: Any = None,
    threads: int | Sequence[int] | None = None,
    shuffles: int = 2,
    shuffle_columns: bool = True,
    seed: int = 0,
    **fit_parameters: Any,
) -> Audit:
    """Fits clones of any estimator in scikit-learn's style: again, on more threads, and shuffled.

    It compares the first of predict_proba, decision_function and predict that the estimator has, on
    `X_test` or else on `X`. `threads` defaults to 2 and to the number of cores. It is applied to
    OpenMP, to BLAS, and to parameters such as n_jobs. Other keywords go to `fit`, and one with a
    value for each row, such as `sample_weight`, is shuffled with the rows.

    The rows are shuffled `shuffles` times, and then the columns. Constraints, lists of categorical
    features, a ColumnTransformer's columns and validation sets follow the columns. If an estimator
    picks columns by position in some other way, give `shuffle_columns=False`.
    """
    X, y = indexable(X, y)
    rows = _length(X)
    methods = ("predict_proba", "decision_function")
    method = next((name for name in methods if hasattr(estimator, name)), "predict")
    knobs = [key for key in estimator.get_params() if key.split("__")[-1] in _THREAD_PARAMETERS]

    def predictions(
        count: int = 1, order: NDArray[np.intp] | None = None, columns: ColumnOrder | None = None
    ) -> NDArray[Any]:
        def arranged(data: Any) -> Any:
            return data if order is None or _length(data) != rows else _safe_indexing(data, order)

        fresh = clone(estimator).set_params(**dict.fromkeys(knobs, count))
        features, asked = arranged(X), X if X_test is None else X_test
        keywords = {key: arranged(value) for key, value in fit_parameters.items()}
        if columns:
            fresh.set_params(**columns.parameters(fresh, fresh.get_params()))
            keywords |= columns.parameters(fresh, keywords)
            features, asked = columns.table(features), columns.table(asked)
        with threadpool_limits(count):
            fresh.fit(features, arranged(y), **keywords)
            found = getattr(fresh, method)(asked)
        return np.column_stack(found) if isinstance(found, list) else np.asarray(on_host(found))

    expected, random = predictions(), np.random.default_rng(seed)
    trials = [_compare("repeat", expected, predictions())]
    threads = sorted({2, max(2, lib.rt_machine().cores)}) if threads is None else threads
    for count in [threads] if isinstance(threads, int) else threads:
        trials.append(_compare(f"{count} threads", expected, predictions(count)))
    for shuffle in range(1, shuffles + 1):
        shuffled = predictions(order=random.permutation(rows))
        trials.append(_compare(f"row order {shuffle}", expected, shuffled))
    try:
        for shuffle in range(1, shuffles + 1) if shuffle_columns and width(X) > 1 else ():
            shuffled = predictions(columns=ColumnOrder(X, random))
            trials.append(_compare(f"column order {shuffle}", expected, shuffled))
    except CannotFollow as parameter:
        warn(
            f"the columns were not shuffled, since {parameter} could not follow them; refer to "
            "columns by their names, or give shuffle_columns=False"
        )
    return Audit(type(estimator).__name__, method, tuple(trials))
