"""Rows and levels. A cell is a text as a file holds it, and the empty text is missing."""

import re
from decimal import Decimal
from typing import NamedTuple

INTEGER = r"[+-]?\d+(\.0*)?"


class Row(NamedTuple):
    features: list[str]
    label: str
    weight: float = 1.0
    group: str | None = None
    base_margins: tuple = ()
    shard: int = 0


def weighty(rows):
    return [row for row in rows if row.weight != 0]


def number(cell):
    """The cell's value, with -0 as 0, or None if it is missing or no number."""
    try:
        return float(cell) + 0.0
    except ValueError:
        return None


def level_number(cell):
    """An integer that no double equals counts as text."""
    is_integer = re.fullmatch(INTEGER, cell)
    return None if is_integer and Decimal(cell) != Decimal(float(cell)) else number(cell)


def group_id(cell):
    """A number, or a text."""
    if (value := level_number(cell)) is not None:
        return value
    return str(int(Decimal(cell))) if re.fullmatch(INTEGER, cell) else cell


class Levels:
    """The distinct values of a categorical feature or of a label, in order."""

    def __init__(self, cells):
        present = set(cells) - {""}
        numbers = set(map(level_number, present))
        self.are_numbers = None not in numbers
        self.name(numbers if self.are_numbers else present)

    def name(self, levels):
        self.values = sorted(levels, key=None if self.are_numbers else str.encode)

    def level(self, cell):
        """None if the cell is missing, or is a text where the levels are numbers."""
        return level_number(cell) if self.are_numbers else cell or None

    def code(self, cell):
        """None if the cell is missing, or its level is not named."""
        level = self.level(cell)
        return self.values.index(level) if level in self.values else None
