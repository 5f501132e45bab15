"""The manual says what the product does."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

INTRODUCTION = """# Commands and settings

This is the text of `reprotree COMMAND --help`, with each group of options shown once. Results go to
standard output, and notes and progress to standard error. An option's name may have `_` for `-`,
and is never abbreviated. In C, `rt_settings_set` takes the same names and values.
"""


def test_the_reference_page_is_the_help(reprotree, page_holds):
    overview = reprotree.run("--help").stdout
    page, first_shown = f"{INTRODUCTION}\n```\n{overview}```\n", {}
    for command in re.findall(r"^  (\w+)  ", overview, re.MULTILINE):
        blocks = []
        for block in reprotree.run(command, "--help").stdout.strip().split("\n\n"):
            owner = first_shown.setdefault(block, command)
            if owner == command:
                blocks.append(block)
            elif heading := re.match(r" \w.*:", block):
                blocks.append(f"{heading[0]} as for {owner}")
        page += "\n## {}\n\n```\n{}\n```\n".format(command, "\n\n".join(blocks))

    page_holds(ROOT / "docs/commands.md", page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name


def test_the_c_example_gets_the_model_of_the_command_line(reprotree):
    example = Path(reprotree.command[-1]).parents[1] / "tests/example"
    printed = subprocess.check_output([example, reprotree.folder / "example.json"], text=True)
    fingerprint, prediction = printed.split()
    rows = reprotree.write(
        "rows.csv", "50,1,110\n65,2,150\n80,2,175\n95,3,230\n120,4,290\n150,5,360"
    )
    assert reprotree.train(rows, "--label", 2, "--max-depth", 3) == fingerprint
    assert reprotree.predict(rows)[0] == [float(prediction)]


def test_a_model_may_be_reformatted(reprotree):
    reprotree.run("generate", "multiclass", "--rows", 300, "--mixed", "-o", "rows.csv")
    reprotree.train("rows.csv", "--label", "y", "--rounds", 3)
    model = json.loads((reprotree.folder / "model.json").read_text())
    pretty = reprotree.write("pretty.json", json.dumps(model, indent=2, sort_keys=True))
    assert reprotree.predict("rows.csv", model=pretty) == reprotree.predict("rows.csv")


def test_the_walkthrough_prints_what_it_shows(reprotree, page_holds):
    path = ROOT / "docs/walkthrough.md"
    step = re.compile(r"(```sh\n(.*?)```\n\n```text\n).*?```", re.DOTALL)

    def with_output(found):
        script = f'reprotree() {{ {shlex.join(reprotree.command)} "$@"; }}\nexec 2>&1\n{found[2]}'
        done = subprocess.run(["bash", "-c", script], cwd=reprotree.folder, capture_output=True)
        return f"{found[1]}{done.stdout.decode()}```"

    page, steps = step.subn(with_output, path.read_text())
    assert steps == page.count("```sh")
    fingerprint = json.loads((reprotree.folder / "record.json").read_text())["fingerprint"]
    page_holds(path, re.sub(r"(?<=fingerprint `)\w+", fingerprint[:16], page))


def test_the_index_of_the_c_api_has_the_functions_of_the_headers():
    headers = "".join(path.read_text() for path in ROOT.glob("lib/**/include/**/*.h"))
    declared = re.findall(r"^(?!typedef|\s|/).*?\b(r[st]_\w+)\(", headers, re.MULTILINE)
    index = (ROOT / "docs/architecture.md").read_text().partition("\n## The C API\n")[2]
    listed = re.findall(r"`(r[st]_\w+)`", index)
    assert set(listed) == set(declared)
