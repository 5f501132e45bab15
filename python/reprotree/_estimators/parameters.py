"""An estimator's parameters, which come from the library's table of settings."""

import inspect
import textwrap
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._context import Execution
from .._settings import (
    THREAD_NAMES,
    Value,
    defaults_under,
    is_known,
    own_name,
    settings,
    suggestion,
)

_USUAL_NAMES = {"rounds": "n_estimators", "seed": "random_state", "metric": "eval_metric"}

# These are seldom of use in an estimator, which takes them as it takes other names.
_LEFT_OUT = {"gradients", "tree_learner", "top_k", "stop_vote", "folds", "fold"}

_SETTINGS = {_USUAL_NAMES.get(s.name, s.name): s for s in settings() if s.name not in _LEFT_OUT}

_READING = {
    "missing": (None, "The numbers or words that stand for a missing value, besides NaN and null"),
    "decimal": (None, 'The decimal mark in text, "." or ",", where the cells leave it open'),
    "date_order": (None, 'Of dates in text, "dmy", "mdy" or "ymd", where the cells leave it open'),
    "as_is": (False, "Whether to read a likely mistake as it is written, and only warn"),
}

_OTHERS = _READING | {
    "categorical_features": (None, "Features of numbers to take as categories, by name or index"),
    "callbacks": (None, "Those of train, for every fit"),
    "importance_type": ("gain", "What feature_importances_ are in proportion to"),
    "n_jobs": (None, "Threads; by default, one for each core. It changes no result"),
    "device": ("cpu", "Or cuda, in a build that has it. It changes no result"),
    "verbose": (False, "Whether to show progress"),
}

# These default to None, which leaves them to `numerics`.
_IN_NUMERICS_1 = {
    name: value
    for name, value in defaults_under(1).items()
    if name in _SETTINGS and name != "numerics" and value != _SETTINGS[name].default
}

_OPEN = "subsample_freq", "quantile_alpha"  # so do these, which a peer's name may decide

_DEFAULTS = (
    {name: setting.default for name, setting in _SETTINGS.items()}
    | dict.fromkeys([*_IN_NUMERICS_1, *_OPEN])
    | {name: default for name, (default, _) in _OTHERS.items()}
)


def _describe_parameters() -> str:
    meanings = {name: f"{s.help}. It takes {s.accepts}" for name, s in _SETTINGS.items()}
    for name, old in _IN_NUMERICS_1.items():
        meanings[name] += f". None is {_SETTINGS[name].default}, or {old} with numerics=1"
    meanings |= {name: meaning for name, (_, meaning) in _OTHERS.items()}
    return "\n\nParameters\n----------\n" + "".join(
        f"{name} : default={_DEFAULTS[name]!r}\n{textwrap.indent(textwrap.fill(text), '    ')}.\n"
        for name, text in meanings.items()
    )


PARAMETERS = _describe_parameters()


def _check_name(name: str) -> None:
    if name not in _DEFAULTS and not is_known(name):
        raise TypeError(f"there is no parameter {name!r}{suggestion(name, _DEFAULTS)}")


def _is_default(name: str, value: object) -> bool:
    return isinstance(value, int | float | str) and value == _DEFAULTS.get(name)


class Parameters(BaseEstimator):  # type: ignore[misc]
    """Any other name of a setting becomes a parameter too, once it is given."""

    def __init__(self, **parameters: Any) -> None:
        for name in parameters:
            _check_name(name)
        self.__dict__.update(_DEFAULTS | parameters)

    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY),
            *(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                for name, default in _DEFAULTS.items()
            ),
        ]
    )

    @classmethod
    def _get_param_names(cls) -> list[str]:
        """A subclass that passes on its keywords has the parameters of its base too."""
        names: set[str] = set()
        for kind in cls.__mro__:
            if "__init__" not in vars(kind) or kind is object:
                continue
            _, *parameters = inspect.signature(vars(kind)["__init__"]).parameters.values()
            names |= {p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
            if not any(p.kind == p.VAR_KEYWORD for p in parameters):
                break
        return sorted(names)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that is newer than the pickle has its default."""
        super().__setstate__(_DEFAULTS | state)

    def _other_names(self) -> list[str]:
        declared = {*_DEFAULTS, *self._get_param_names()}
        return [name for name in vars(self) if name not in declared and is_known(name)]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {
            **super().get_params(deep),
            **{name: vars(self)[name] for name in self._other_names()},
        }

    def set_params(self, **parameters: Any) -> Self:
        """Each takes the place of any other name that its setting was given by."""
        changed = {own_name(name) for name in parameters if is_known(name)}
        for name in [*_SETTINGS, *self._other_names()]:
            if own_name(name) in changed and name not in parameters:
                self.__dict__[name] = _DEFAULTS.get(name)
        self.__dict__.update({n: None for n in parameters if is_known(n) and n not in vars(self)})
        super().set_params(**parameters)
        return self

    def _settings(self, *, with_defaults: bool = False) -> dict[str, Any]:
        """Those that are set. A default counts only if asked for, and yields to any other name."""
        given = {name: getattr(self, name) for name in [*_SETTINGS, *self._other_names()]}
        if isinstance(self.random_state, np.random.RandomState):
            given["random_state"] = self.random_state.randint(2**32, dtype=np.int64)
        if isinstance(self.random_state, np.random.Generator):
            given["random_state"] = self.random_state.integers(2**32)
        given = {name: value for name, value in given.items() if value is not None}
        chosen = {name: value for name, value in given.items() if not _is_default(name, value)}
        named = {own_name(name) for name in chosen}
        return chosen | {
            n: v for n, v in given.items() if with_defaults and own_name(n) not in named
        }

    def _take_settings(self, kept: dict[str, Value]) -> None:
        self.__dict__.update(dict.fromkeys(self._other_names()))
        usual = defaults_under(kept["numerics"])
        self.__dict__.update({name: kept[s.name] for name, s in _SETTINGS.items()})
        self.__dict__.update({n: None for n in _IN_NUMERICS_1 if kept[n] == usual[n]})

    def _execution(self) -> Execution:
        threads = (vars(self).get(name) for name in THREAD_NAMES)
        device = "cuda" if self.device in ("gpu", "cuda:0") else self.device or "cpu"
        return {"threads": next((n for n in threads if n is not None), None), "device": device}

    def _reading(self) -> Any:
        given = {name: getattr(self, name) for name in _READING}
        return {name: value for name, value in given.items() if value is not _DEFAULTS[name]}
