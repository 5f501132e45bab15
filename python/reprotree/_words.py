"""Text that spells numbers, and so may not be the categories that it is taken for."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal

_MOST_TEXTS, _MANY_NUMBERS = 5, 5
_EMPTY_FRACTION = re.compile(r"^([^.]*)\.0*$")


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word)) and "_" not in word
    except ValueError:
        return False


def same_number(words: list[str]) -> str | None:
    """Cites two that are one level, since the library takes numbers by value if all are numbers."""
    first: dict[Decimal, str] = {}
    for word in words if all(map(_is_number, words)) else ():
        if (other := first.setdefault(Decimal(word), word)) != word:
            return f"{str(other)!r} and {str(word)!r}"
    return None


def _are_measurements(words: list[str], texts: list[str]) -> bool:
    """Whether distinct words are numbers with a few stand-ins, as in a file, or else fractions."""
    if texts:
        return len(texts) <= _MOST_TEXTS and len(words) - len(texts) >= _MANY_NUMBERS * len(texts)
    return sum(not float(word).is_integer() for word in words) >= _MANY_NUMBERS


@dataclass(frozen=True)
class Words:
    """The distinct text of a column."""

    column: str  # as a message names it
    words: list[str]
    declared: bool  # to be categories

    def are_plain_text(self) -> bool:
        """Whether they are mostly no numbers, and so many that no further rows get them refused."""
        if self.declared:
            return not all(map(_is_number, self.words))
        texts = sum(not _is_number(word) for word in self.words)
        return texts > _MOST_TEXTS and 2 * texts >= len(self.words)

    def joined(self, others: Iterable["Words"]) -> "Words":
        """With those of the column's other rows."""
        every = {word for part in (self, *others) for word in part.words}
        return Words(self.column, sorted(every), self.declared)

    def review(self, warn: Callable[[str], None]) -> None:
        if not self.declared:
            self._review_as_measurements(warn)
        if same := same_number(self.words):
            remedy = "to part them, prefix all with a letter"
            # 1 and 1.0 are surely one category, but 01 and 1 may be two, as may 3.1 and 3.10.
            if unsure := same_number([_EMPTY_FRACTION.sub(r"\1", word) for word in self.words]):
                raise ValueError(
                    f"{self.column}: {unsure} are one number; spell them alike, or {remedy}"
                )
            warn(f"{self.column}: {same} are one number, and so one category; {remedy}")

    def _review_as_measurements(self, warn: Callable[[str], None]) -> None:
        remedy = "convert it to numbers, or declare it categorical"
        texts = [word for word in self.words if not _is_number(word)]
        if _are_measurements(self.words, texts):
            example = f", and {texts[0]!r}" if texts else ""
            raise ValueError(f"{self.column} is text that spells numbers{example}; {remedy}")
        if 2 * len(texts) < len(self.words):
            warn(
                f"{self.column} is text that mostly spells numbers, and is taken for categories; "
                f"{remedy}"
            )
