"""The defaults, the worked example and the test vectors in docs/numerics.md are true."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

import xxhash

from .arithmetic import exp, log
from .column_order import bits, cell, mix
from .sampling import halves, philox

PAGE = (Path(__file__).parents[2] / "docs/numerics.md").read_text()


def section(heading):
    return re.search(rf"\n#+ {heading}\n(.*?)\n#", PAGE, re.DOTALL)[1]


def test_the_defaults_are_those_of_the_command(reprotree):
    listed = dict(re.findall(r"`--([\w-]+)` \| `?([\w.]+)`? \|", section("Settings")))
    helped = " ".join(reprotree.run("train", "--help").stdout.split())
    assert len(listed) > 40
    for name, default in listed.items():
        assert re.search(rf"--{name}=.*?\(default: (.*?)\)", helped)[1] == default, name


def test_the_worked_example(reprotree):
    text = section("A model by hand")
    commands, listing = re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)
    script = f'reprotree() {{ "{reprotree.command[-1]}" "$@"; }}\n{commands}'
    subprocess.run(["sh", "-ec", script], cwd=reprotree.folder, check=True, capture_output=True)
    model = json.loads((reprotree.folder / "model.json").read_text())

    encoded = bytes.fromhex("".join(line.split("  ")[0] for line in listing.splitlines()))
    assert hashlib.sha256(encoded).hexdigest() == model["fingerprint"]
    (tree,) = model["trees"]
    keys = [mix(bits(y)) for y in (2.0, 4.0, 9.0, 13.0)]
    columns = (1.0, 2.0, 3.0, 4.0), (10.0, 30.0, 20.0, 40.0)
    colours = [mix(sum(map(cell, keys, column)) % 2**64) for column in columns]
    shown = [model["fingerprint"], repr(tree["gain"][0]), repr(tree["value"][1])]
    assert all(value in text for value in shown + [f"{n:#018x}" for n in (keys[0], *colours)])


def number(text):
    return float.fromhex(text) if "p" in text else int(text, 16)


def test_the_vectors():
    functions = {"philox": philox, "mix": mix, "cell": cell, "exp": exp, "log": log}
    rows = re.findall(r"^\| `(.+?)` \|(.*)\|(.*)\|$", section("Test vectors"), re.MULTILINE)
    assert len(rows) == 15
    for name, *cells in rows:
        arguments, results = (re.findall(r"`([-+.px\da-f]+)`", text) for text in cells)
        if name == "XXH3-128":
            found = halves(xxhash.xxh3_128_intdigest(bytes.fromhex("".join(arguments))))
        else:
            found = (functions[name](*map(number, arguments)),)
        assert found == tuple(map(number, results)), name
