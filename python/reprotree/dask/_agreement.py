"""A rank's table, with its columns judged as they would be if one process held all rows."""

import pickle
from collections.abc import Callable
from typing import Any

from .._collective import gather
from .._table import Table, categorical_columns
from .._words import Words
from ._mail import Mail
from ._partitions import Part


class _Share(Table):
    """Some of a table's rows, which cannot tell alone whether its text is in doubt."""

    def _review(self) -> None:
        pass


def _review_together(mail: Mail, share: _Share, warn: Callable[[str], None]) -> None:
    """Rank 0 judges each column whose text is plain on no rank."""
    own = {words.column: None if words.are_plain_text() else words for words in share._words()}
    by_column: dict[str, list[Words | None]] = {}
    for letter in filter(None, mail.exchange([pickle.dumps(own), *[b""] * (mail.ranks - 1)])):
        for column, words in pickle.loads(letter).items():
            by_column.setdefault(column, []).append(words)
    for parts in by_column.values():
        if all(parts):
            first, *others = filter(None, parts)
            first.joined(others).review(warn)


def own_table(
    mail: Mail, rows: Part, options: dict[str, Any], warn: Callable[[str], None]
) -> Table:
    """A column is categorical on every rank if it is on any: one with no text here cannot tell."""
    share = _Share(**rows, **options)
    _review_together(mail, share, warn)
    own = categorical_columns(share)
    features, classes = zip(*map(pickle.loads, gather(mail, pickle.dumps(own))), strict=True)
    agreed = set().union(*features), any(classes)
    if agreed == own:
        return share
    options = options | {"categorical": agreed[0], "classes": agreed[1]}
    return _Share(**rows, **options)
