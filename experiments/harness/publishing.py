"""Writing exhibits: as files beside the results, and into the pages of the manual."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from . import drawing
from .exhibits import Exhibit, Figure, Number, Table, latex, latex_table, markdown, markdown_table
from .experiment import Experiment
from .failures import Failure
from .results import Findings, replace_file

_MARKED_TABLE = re.compile(r"(<!-- table: ([\w-]+) -->\n)(?:\|.*\n)*")

_MARKED_NUMBER = re.compile(r"<!--([\w.-]+)-->.*?<!---->")


def _origin_numbers(name: str, findings: Findings) -> list[Number]:
    machine = findings.origin["machine"]
    facts = {"commit": findings.origin["commit"], **machine, **findings.origin["packages"]}
    return [Number(f"{name}.origin.{fact}", str(value)) for fact, value in facts.items()]


def _write_numbers(path: Path, numbers: Sequence[Number]) -> None:
    macros = (rf"\defineresult{{{n.key}}}{{{latex(n.text)}}}" + "\n" for n in numbers)
    replace_file(path, "".join(macros))


def write_run_numbers(run: Iterable[Findings], folder: Path) -> list[Number]:
    """Names one commit if the findings are of one run, and otherwise all."""
    numbers = [Number("run.commit", ", ".join(sorted({f.origin["commit"] for f in run})))]
    _write_numbers(folder / "run-numbers.tex", numbers)
    return numbers


def write_exhibits(experiment: Experiment, findings: Findings, folder: Path) -> list[Exhibit]:
    """Tables go to NAME.md and each to a .tex file, and the paper's numbers to NAME-numbers.tex."""
    exhibits = list(experiment.exhibits(findings.results))
    tables = [e for e in exhibits if isinstance(e, Table)]
    numbers = [e for e in exhibits if isinstance(e, Number)]
    numbers += _origin_numbers(experiment.name, findings)
    replace_file(folder / f"{experiment.name}.md", "\n".join(map(markdown_table, tables)))
    for table in tables:
        replace_file(folder / f"{table.name}.tex", latex_table(table))
    _write_numbers(folder / f"{experiment.name}-numbers.tex", numbers)
    for figure in exhibits:
        if isinstance(figure, Figure):
            drawing.save(figure, folder)
    return [*(e for e in exhibits if not isinstance(e, Number)), *numbers]


def with_tables(page: str, tables: Mapping[str, Table]) -> str:
    """Puts each table after its mark, in place of the one that is there."""

    def fresh(mark: re.Match[str]) -> str:
        if mark[2] not in tables:
            raise Failure(f"no committed results make the table {mark[2]}")
        return mark[1] + markdown_table(tables[mark[2]])

    return _MARKED_TABLE.sub(fresh, page)


def with_numbers(page: str, numbers: Mapping[str, Number]) -> str:
    """Puts each number between its marks, as in <!--fits.median-->2.1<!---->."""

    def fresh(mark: re.Match[str]) -> str:
        if mark[1] not in numbers:
            raise Failure(f"no committed results make the number {mark[1]}")
        return f"<!--{mark[1]}-->{markdown(numbers[mark[1]].text)}<!---->"

    return _MARKED_NUMBER.sub(fresh, page)


def manual_for(root: Path, exhibits: Sequence[Exhibit], drawn: Path) -> dict[Path, str]:
    """What each page, and each figure that a page shows, should hold."""
    tables = {e.name: e for e in exhibits if isinstance(e, Table)}
    numbers = {e.key: e for e in exhibits if isinstance(e, Number)}
    files = {}
    for page in (root / "README.md", *sorted(root.glob("docs/*.md"))):
        files[page] = with_numbers(with_tables(page.read_text(encoding="utf-8"), tables), numbers)
        for name in re.findall(r"\]\((?:docs/)?figures/([\w-]+\.svg)\)", files[page]):
            files[root / "docs/figures" / name] = (drawn / name).read_text(encoding="utf-8")
    return files
