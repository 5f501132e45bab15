"""Calling a function in a process that has loaded and touched nothing yet."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar, cast

from .failures import Failure

T = TypeVar("T")


def in_new_process(call: Callable[[], T], environment: Mapping[str, str] | None = None) -> T:
    """`call` and its result are pickled. A Failure is raised again here, and an alarm as a
    TimeoutError."""
    with tempfile.NamedTemporaryFile() as answer:
        done = subprocess.run(
            [sys.executable, "-m", __name__, answer.name],
            input=pickle.dumps(call),
            stdout=sys.stderr,
            env={**os.environ, **(environment or {})},
            check=False,
        )
        if done.returncode == -signal.SIGALRM:
            raise TimeoutError
        if done.returncode < 0:
            raise Failure(f"signal {-done.returncode} ended a process, perhaps for want of memory")
        if done.returncode:
            raise Failure("a process failed, with the message above")
        result = pickle.load(answer)
    if isinstance(result, Failure):
        raise result
    return cast(T, result)


def _serve(answer: Path) -> None:
    try:
        answer.write_bytes(pickle.dumps(pickle.load(sys.stdin.buffer)()))
    except Failure as failure:
        answer.write_bytes(pickle.dumps(failure))
    except KeyboardInterrupt:  # which the caller gets too, and reports
        sys.exit(1)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
