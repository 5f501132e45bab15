"""Training settings. The C library declares, parses and checks them all."""

import difflib
import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from ._calls import CData, c_text, check, create, text, texts
from ._native import ffi, lib

Settings: TypeAlias = Mapping[str, Any]
Value: TypeAlias = int | float | str | None

THREAD_NAMES = "nthread", "nthreads", "num_threads", "num_thread", "n_jobs"  # the peers'


@dataclass(frozen=True)
class Setting:
    name: str
    aliases: tuple[str, ...]
    default: Value
    accepts: str
    help: str


def _identifier(name: str) -> str:
    return name.replace("-", "_")


def _parse(spelling: str) -> Value:
    if spelling == "none":
        return None
    if spelling.isdigit():
        return int(spelling)
    try:
        return float(spelling)
    except ValueError:
        return spelling


@functools.cache
def settings() -> tuple[Setting, ...]:
    """Every training setting, with its default, its range and its meaning."""
    found: list[Setting] = []
    accepts = ffi.new("char[]", lib.RT_SETTING_TEXT_BYTES)
    while info := lib.rt_setting_at(len(found)):
        lib.rt_setting_range(accepts, len(found))
        name, aliases = text(info.name), texts(info.aliases.__getitem__)
        found.append(
            Setting(
                _identifier(name),
                tuple(map(_identifier, aliases)),
                _parse(text(info.default_value)),
                text(accepts),
                text(info.help),
            )
        )
    return tuple(found)


@functools.cache
def _by_name() -> dict[str, Setting]:
    return {name: setting for setting in settings() for name in (setting.name, *setting.aliases)}


@functools.cache
def _lists() -> set[str]:
    infos = map(lib.rt_setting_at, range(len(settings())))
    return {_identifier(text(info.name)) for info in infos if text(info.placeholder) == "LIST"}


def find_setting(name: str) -> Setting | None:
    return _by_name().get(_identifier(name))


@functools.cache
def _of_peers() -> set[str]:
    return set(map(_identifier, texts(lib.rt_peer_setting_at)))


def is_known(name: str) -> bool:
    """Whether it is ours, or one of XGBoost's or LightGBM's that the library has an answer to."""
    return _identifier(name) in _by_name() or _identifier(name) in _of_peers()


def own_name(name: str) -> str:
    """That of the setting which an alias means. What `alpha` means depends on the objective."""
    if not is_known(name):
        raise ValueError(f"there is no setting {name!r}{suggestion(name, _by_name())}")
    setting = find_setting(name)
    return setting.name if setting and name != "alpha" else _identifier(name)


def suggestion(name: str, known: Iterable[str]) -> str:
    """Only for a slip of the fingers: a name that is merely alike may well mean something else."""
    close = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.88)
    return f"; did you mean {close[0]!r}?" if close else ""


def _quote(feature: object) -> str:
    if not isinstance(feature, str):
        return _spell(feature)
    if '"' in feature and "'" in feature:
        raise ValueError(f"give the feature {feature!r} by its index, as it has both quote marks")
    return f"'{feature}'" if '"' in feature else f'"{feature}"'


def _spell(value: object) -> str:
    """As on the command line. A mapping or a list of lists is a constraint on features."""
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Mapping):
        return ",".join(f"{_quote(feature)}:{_spell(sign)}" for feature, sign in value.items())
    if not isinstance(value, Iterable):
        return repr(value)
    return ",".join(
        f"[{','.join(map(_quote, item))}]"
        if isinstance(item, Iterable) and not isinstance(item, str)
        else _spell(item)
        for item in (sorted(value, key=repr) if isinstance(value, set | frozenset) else value)
    )


def spell_settings(given: Settings) -> dict[str, str]:
    """By the names given, since an alias may be ambiguous, and without those that are None."""
    if not isinstance(given, Mapping):
        raise TypeError(f"the settings must be a dictionary, not a {type(given).__name__}")
    spelled: dict[str, str] = {}
    by_own_name: dict[str, str] = {}
    for name, value in given.items():
        own = own_name(name)
        if value is None:
            continue
        spelling = _spell(value)
        if not spelling and own in _lists():
            continue
        if by_own_name.setdefault(own, spelling) != spelling:
            raise ValueError(f"{name} and another name for {own} have different values")
        spelled[name] = spelling
    return spelled


def c_settings(given: Settings) -> CData:
    handle = create("rt_settings", lib.rt_settings_create, ffi.NULL)
    for name, spelling in spell_settings(given).items():
        check(lib.rt_settings_set(handle, c_text(name), c_text(spelling)))
    return handle


def read_settings(handle: CData) -> dict[str, Value]:
    buffer = ffi.new("char[]", lib.RT_SETTING_TEXT_BYTES)
    spelled = {
        setting.name: text(lib.rt_settings_get(buffer, handle, c_text(setting.name)))
        for setting in settings()
    }
    return {name: s if name == "positive_class" else _parse(s) for name, s in spelled.items()}


def setting_in(given: Settings, name: str) -> Value:
    """As the library understands it."""
    return read_settings(c_settings(given))[name]


def defaults_under(numerics: Value) -> dict[str, Value]:
    """A version of the numerics is a set of defaults."""
    return read_settings(c_settings({"numerics": numerics}))
