"""Calling the C libraries: their statuses, objects, enums, texts and callbacks.

cffi releases the GIL for every call.
"""

import functools
import inspect
import sys
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._native import ffi, lib

CData: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float64]


class DataWarning(UserWarning):
    """The data or the settings are usable, but may not be what was meant."""


def warn(message: str) -> None:
    """Blames the nearest caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


# ---- Callbacks. An exception cannot pass through C, so it waits for the call to return. ----

_waiting = threading.local()


def _keep_exception(_kind: object, error: BaseException, traceback: Any) -> None:
    vars(_waiting).setdefault("error", error.with_traceback(traceback))


def callback(**on_failure: object) -> Callable[[Callable[..., object]], object]:
    """Defines the C function of the same name. `error=` is what it returns after an exception."""
    return ffi.def_extern(onerror=_keep_exception, **on_failure)  # type: ignore[no-any-return]


def has_callback_failed() -> bool:
    return "error" in vars(_waiting)


def _raise_from_callback() -> None:
    if has_callback_failed():
        raise vars(_waiting).pop("error")


# ---- Statuses ----

_EXCEPTIONS = {
    lib.RT_ERROR_ARGUMENT: ValueError,
    lib.RT_ERROR_DATA: ValueError,
    lib.RT_ERROR_FILE: OSError,
    lib.RT_ERROR_MEMORY: MemoryError,
}


def check(status: int) -> None:
    _raise_from_callback()
    if status != lib.RT_OK:
        raise _EXCEPTIONS.get(status, RuntimeError)(text(lib.rt_error_message()))


def check_sum(status: int) -> None:
    _raise_from_callback()
    if status != lib.RS_OK:
        kind = MemoryError if status == lib.RS_ERROR_MEMORY else ValueError
        raise kind(text(lib.rs_status_text(status)))


def check_keywords(given: Mapping[str, object], known: type, noun: str) -> None:
    """`known` is a TypedDict."""
    if unknown := sorted(given.keys() - known.__annotations__.keys()):
        listed = ", ".join(known.__annotations__)
        raise TypeError(f"{unknown[0]!r} is no argument here, and no {noun} ({listed})")


def is_of(data: object, library: str, kind: str) -> bool:
    """Whether it is an instance of a library's class, without importing that library."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


def check_type(what: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{what} must be a reprotree.{kind.__name__}, not a {type(value).__name__}")


# ---- Objects ----


def create(kind: str, constructor: Callable[..., int], *arguments: object) -> CData:
    """A new C object, which is freed with its last reference or at the end of a `with`."""
    made = ffi.new(f"{kind} **")
    status = constructor(made, *arguments)
    owner = ffi.gc(made[0], getattr(lib, f"{kind}_free"))
    (check_sum if kind.startswith("rs_") else check)(status)
    return owner


def keeping(memory: CData, owner: object) -> CData:
    """The same pointer, which keeps `owner` alive."""
    return ffi.gc(memory, lambda _, kept=owner: None)


def sized(kind: str, /, **members: object) -> CData:
    """A struct that starts with its size. The caller keeps alive what it points to."""
    return ffi.new(f"{kind} *", {"size": ffi.sizeof(kind), **members})


def pointer(array: NDArray[Any]) -> CData:
    """To the first element, whatever the strides. The caller keeps the array alive."""
    return ffi.cast("void *", array.ctypes.data)


FLOAT_TYPES = ["float64", "float32", "float16", "bfloat16"]  # in the order of rs_type


def c_type(dtype: DTypeLike) -> int:
    name = np.dtype(dtype).type.__name__
    if name not in FLOAT_TYPES:
        raise TypeError(f"dtype must be one of {', '.join(FLOAT_TYPES)}, not {name}")
    return FLOAT_TYPES.index(name)


def view(memory: CData, count: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array on C's memory, which it does not keep alive."""
    return np.frombuffer(ffi.buffer(memory, count * np.dtype(dtype).itemsize), dtype)


# ---- Names and texts ----


@functools.cache
def _members(enum: str, prefix: str) -> dict[str, int]:
    return {
        name.removeprefix(prefix).lower().replace("_", "-"): value
        for name, value in ffi.typeof(enum).relements.items()
        if not name.endswith("_COUNT")
    }


def choose(what: str, name: object, enum: str, prefix: str) -> int:
    """The member of a C enum, as "toward-zero" names RS_TOWARD_ZERO."""
    members = _members(enum, prefix)
    spelling = str(name).lower().replace("_", "-")
    if spelling not in members:
        listed = ", ".join(sorted(members, key=members.__getitem__))
        raise ValueError(f"{what} must be one of {listed}, not {name!r}")
    return members[spelling]


def text(characters: CData) -> str:
    return str(ffi.string(characters), "utf-8", "replace")


def texts(item_at: Callable[..., CData], *arguments: object) -> list[str]:
    """What a C function gives for the indices up to its first NULL."""
    items: list[str] = []
    while item := item_at(*arguments, len(items)):
        items.append(text(item))
    return items


def c_text(content: str | bytes) -> CData:
    encoded = content.encode() if isinstance(content, str) else content
    if b"\0" in encoded:
        raise ValueError(f"{content!r} holds a null character; remove it")
    return ffi.new("char[]", encoded)


def c_texts(items: Sequence[str]) -> CData:
    """An array of pointers, in one block with the texts, since there may be millions."""
    characters = np.frombuffer("\0".join(["", *items, ""]).encode(), np.uint8)
    starts = np.flatnonzero(characters == 0)[:-1] + 1
    if len(starts) > len(items):
        for item in items:
            c_text(item)  # refuses the one that holds a null character
    block = ffi.new("char *[]", len(items) + len(characters) // ffi.sizeof("char *") + 1)
    after_pointers = block + len(items)
    ffi.memmove(after_pointers, characters, len(characters))
    view(block, len(items), np.uintp)[:] = starts + int(ffi.cast("uintptr_t", after_pointers))
    return block


def written_by(write: Callable[..., int], *arguments: object) -> bytes:
    """What a C function writes to a stream."""
    memory, length = ffi.new("char **"), ffi.new("size_t *")
    if not (stream := lib.open_memstream(memory, length)):
        raise MemoryError
    try:
        status = write(stream, *arguments)
    finally:
        failed = lib.ferror(stream) | lib.fclose(stream)
        content = ffi.gc(memory[0], lib.free)
    check(status)
    if failed:
        raise MemoryError
    return bytes(ffi.buffer(content, length[0]))
