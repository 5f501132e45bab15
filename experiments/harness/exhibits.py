"""What a study shows of its results, and how that is spelled in Markdown and in LaTeX."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


class Code(str):
    """A name that could be typed, such as a method or an option."""


class Strong(str):
    """A cell to notice."""


class Tiny(str):
    """It starts with a number, which may be spelled as 1.2e-16."""


@dataclass(frozen=True)
class Table:
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # the first columns, which name a row; the rest hold numbers


@dataclass(frozen=True)
class Figure:
    name: str
    draw: Callable[["Canvas"], None]
    height: float = 2.5  # in inches, at the width of the paper's text


@dataclass(frozen=True)
class Number:
    """For prose: the paper's, as \\result{name}, and the manual's, between marks."""

    name: str
    text: str

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")


Exhibit: TypeAlias = Table | Figure | Number

# ---- Numbers as text ----


def three(value: float) -> str:
    """Three significant digits, with no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:#.3g}"


def spread(values: Iterable[float]) -> str:
    ordered = sorted(values)
    ends = f" ({three(ordered[0])} to {three(ordered[-1])})" * (len(ordered) > 1)
    return three(median(ordered)) + ends


def span(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(end, form) for end in (ordered[0], ordered[-1])))


def tiny(value: float) -> Tiny:
    return Tiny(f"{value:.2g}")


def share(value: float) -> str:
    """Never 0% or 100% unless it is."""
    if 0 < value < 0.001 or 0.999 < value < 1:
        return "<0.1%" if value < 0.5 else ">99.9%"
    return f"{value:.0%}" if value in (0, 1) else f"{value:.1%}"


# ---- Markdown ----


def markdown(text: str) -> str:
    flat = " ".join(text.split())
    if isinstance(text, Code) and not re.search(r"[`|]", flat):
        return f"`{flat}`"
    escaped = re.sub(r"[\\`*_|\[\]<>&~$]", r"\\\g<0>", flat)
    return f"**{escaped}**" if isinstance(text, Strong) else escaped


def markdown_table(table: Table) -> str:
    header, *rows = (f"| {' | '.join(map(markdown, r))} |\n" for r in (table.header, *table.rows))
    return header + "|---" * len(table.header) + "|\n" + "".join(rows)


# ---- LaTeX ----

_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # which \\ would take for its own
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "-": "-{}",
    "≠": r"$\ne$",
}


def latex(text: str) -> str:
    if isinstance(text, Tiny) and (parts := re.fullmatch(r"([\d.]+)e([-+]\d+)(.*)", text)):
        digits = "" if parts[1] == "1" else parts[1] + r"{\times}"
        return f"${digits}10^{{{int(parts[2])}}}$ {latex(parts[3])}".strip()
    escaped = "".join(_LATEX.get(character, character) for character in " ".join(text.split()))
    if isinstance(text, Code):
        return rf"\texttt{{{escaped}}}"
    escaped = re.sub(r"(?<!\S)-\{\}(?=\d)", r"$-$", escaped)
    return rf"\textbf{{{escaped}}}" if isinstance(text, Strong) else escaped


def latex_table(table: Table) -> str:
    """It needs booktabs, and \\head for a heading over numbers. A rule parts groups of rows."""
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule"]
    header = [latex(cell) for cell in table.header]
    header[table.labels :] = (rf"\head{{{cell}}}" for cell in header[table.labels :])
    lines.append(" & ".join(header) + r" \\")
    grouped = any(not row[0] for row in table.rows)
    for number, row in enumerate(table.rows):
        if number == 0 or (grouped and row[0]):
            lines.append(r"\midrule")
        lines.append(" & ".join(map(latex, row)) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def without_repeats(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    """Blanks a first cell that is the same as the one above it."""
    listed = list(rows)
    above = [None, *(row[0] for row in listed)]
    return [("", *row[1:]) if row[0] == a else row for row, a in zip(listed, above, strict=False)]
