"""What a study must provide: its trials, and how to show their results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .datasets import Source
from .exhibits import Exhibit
from .results import Result, Results

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    quick: bool = False
    threads: int = 2
    tables: tuple[Source, ...] = ()  # the user's, in place of the defaults; or a list of terms

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def tables_or(self, *defaults: Source) -> Sequence[Source]:
        return self.tables or defaults


@dataclass(frozen=True)
class Trial:
    """The most work that an interruption loses. It does none until it is run."""

    label: str
    run: Callable[[], Result | list[Result]]


@dataclass(frozen=True)
class Experiment:
    name: str
    question: str
    trials: Callable[[Plan], Iterable[Trial]]
    exhibits: Callable[[Results], Iterable[Exhibit]]
    seeds: str  # which it uses, and for what
    takes_tables: bool = True
    takes_terms: bool = False
    lacks: Callable[[], str] = str  # what it cannot run without, if that is absent
