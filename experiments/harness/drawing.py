"""One look for all figures: legible in print, and without relying on colour."""

import io
import re
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure as Canvas

from .exhibits import Figure

TEXT_WIDTH = 6.5  # inches

# Okabe and Ito's palette, less its yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = "os^Dv<>PX"

_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3,
    "pdf.fonttype": 42,
    "svg.hashsalt": "reprotree",
}


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def literal(text: str) -> str:
    """A user's name, which matplotlib must not read as mathematics or hide from a legend."""
    return text.replace("$", r"\$").replace("_", "\N{ZERO WIDTH SPACE}_", text.startswith("_"))


def legend_below(canvas: Canvas, columns: int) -> None:
    entries = {
        label: handle
        for axes in canvas.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    canvas.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def _numbered_clips(svg: str) -> str:
    """matplotlib names a clip path by a hash of its corners, whose last bits vary by machine."""
    for number, name in enumerate(re.findall(r'<clipPath id="(\w+)"', svg)):
        svg = svg.replace(name, f"clip{number}")
    return svg


def save(figure: Figure, folder: Path) -> None:
    """As PDF and SVG, with no date in either."""
    with matplotlib.style.context(["default", _STYLE]):
        canvas = Canvas(figsize=(TEXT_WIDTH, figure.height), layout="constrained")
        figure.draw(canvas)
        canvas.savefig(folder / f"{figure.name}.pdf", metadata={"CreationDate": None})
        canvas.savefig(svg := io.StringIO(), format="svg", metadata={"Date": None})
    (folder / f"{figure.name}.svg").write_text(_numbered_clips(svg.getvalue()), encoding="utf-8")
