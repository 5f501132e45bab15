"""The arguments of `fit` and `predict`, by XGBoost's and by LightGBM's names."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict


class Rows(NamedTuple):
    X: Any
    y: Any
    weight: Any = None
    base_margin: Any = None
    group: Any = None


class Fitting(TypedDict, total=False):
    """More of the peers' arguments to `fit`. Those with a comment are LightGBM's for ours."""

    eval_names: Sequence[str] | None
    eval_metric: Any
    eval_at: Sequence[int] | int | None
    early_stopping_rounds: int | None
    xgb_model: Any
    init_model: Any  # xgb_model
    init_score: Any  # base_margin
    eval_X: Any  # with eval_y, eval_set
    eval_y: Any
    eval_sample_weight: Any  # sample_weight_eval_set
    eval_init_score: Any  # base_margin_eval_set
    categorical_feature: Any  # the parameter categorical_features


class Predicting(TypedDict, total=False):
    base_margin: Any
    validate_features: bool  # they always are
    output_margin: bool
    raw_score: bool  # the same
    iteration_range: tuple[int, int] | None  # from 0; to 0 is up to the best round
    num_iteration: int | None  # its end


def either(*values: Any) -> Any:
    """The first that is given."""
    return next((value for value in values if value is not None), None)


def wants_margins(options: Predicting) -> bool:
    return bool(options.get("output_margin") or options.get("raw_score"))


def for_each_set(name: str, given: Any, count: int) -> list[Any]:
    if given is not None and len(given) != count:
        raise ValueError(f"{name} must be a list with an item for each of {count} in eval_set")
    return [None] * count if given is None else list(given)


def as_list(given: Any) -> list[Any]:
    return (
        [] if given is None else list(given) if isinstance(given, list | tuple | set) else [given]
    )


def validation_rows(eval_set: Any, weights: Any, margins: Any, more: Fitting) -> list[Rows]:
    if more.get("eval_X") is not None:
        X, y = more["eval_X"], more.get("eval_y")
        eval_set = zip(X, y or (), strict=True) if isinstance(X, tuple) else [(X, y)]
    is_one = isinstance(eval_set, tuple) and eval_set and not isinstance(eval_set[0], tuple)
    sets = [eval_set] if is_one else list(eval_set or ())
    if any(not isinstance(s, tuple | list) or len(s) not in (2, 3) for s in sets):
        raise TypeError("eval_set must be a list of (X, y) or (X, y, sample_weight)")
    weights = either(weights, more.get("eval_sample_weight"))
    margins = either(margins, more.get("eval_init_score"))
    return [
        Rows(X, y, either(weight, *own), margin)
        for (X, y, *own), weight, margin in zip(
            sets,
            for_each_set("sample_weight_eval_set", weights, len(sets)),
            for_each_set("base_margin_eval_set", margins, len(sets)),
            strict=True,
        )
    ]
