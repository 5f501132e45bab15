"""The layout of docs/architecture.md: each layer and folder includes only those before it."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LIB = ROOT / "lib"

# "." is the layer's top. A folder within one of these counts as part of it.
FOLDERS = {
    "reprosum": "math kernels job exact methods statistics . matrix cuda mpi oracle",
    "runtime": "messages . threads device collective execution",
    "table": "text columns gpu schema binding read",
    "hist": "sorting cuts bins gradients histograms",
    "split": ".",
    "tree": "objectives settings model data inputs loss metrics predict grow train io check",
}
ROOMS = [(layer, folder) for layer, folders in FOLDERS.items() for folder in folders.split()]
MOST_FILES = 16

PUBLIC = {
    str(header.relative_to(folder)): header.relative_to(LIB).parts[0]
    for folder in LIB.rglob("include")
    for header in folder.rglob("*.h")
}


def sources(folder):
    found = sorted(s for s in folder.rglob("*") if re.fullmatch(r"\.(c|h|cpp|cuh?)", s.suffix))
    assert found
    return found


def includes(source):
    return re.findall(r'^#\s*include ["<](.*?)[">]', source.read_text(), re.MULTILINE)


def room(path):
    layer, *folders, _ = Path(path).parts
    return layer, folders[0] if folders and FOLDERS[layer] != "." else "."


def test_every_folder_is_listed_and_described():
    inner = [s.relative_to(LIB) for s in sources(LIB) if "include" not in s.relative_to(LIB).parts]
    assert set(map(room, inner)) == set(ROOMS)
    described = (ROOT / "docs/architecture.md").read_text()
    assert [f"{a}/{b}/" for a, b in ROOMS if b != "." and f"`{b}/`" not in described] == []


@pytest.mark.parametrize("layer", FOLDERS)
def test_includes_keep_to_the_order(layer):
    for source in sources(LIB / layer):
        own = source.relative_to(LIB)
        for header in includes(source):
            complaint = f"{own} includes {header}"
            assert not header.startswith("."), complaint
            if header in PUBLIC:
                assert [*FOLDERS].index(PUBLIC[header]) <= [*FOLDERS].index(layer), complaint
            elif header.partition("/")[0] in FOLDERS:
                assert "include" not in own.parts, complaint
                assert ROOMS.index(room(header)) <= ROOMS.index(room(own)), complaint


@pytest.mark.parametrize("front_end", ["cli", "python/native"])
def test_front_ends_include_only_public_headers(front_end):
    for source in sources(ROOT / front_end):
        if source.suffix in (".c", ".h"):
            assert not [
                h for h in includes(source) if h.startswith((".", *(f"{n}/" for n in FOLDERS)))
            ]


def test_no_folder_is_crowded():
    counts = Counter(source.parent for source in sources(LIB) + sources(ROOT / "cli"))
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_every_file_says_its_job():
    """On its first line, or on that of its header."""
    silent = [
        str(source.relative_to(ROOT))
        for source in sources(LIB) + sources(ROOT / "cli")
        if not any(
            path.exists() and path.read_text().startswith("/*")
            for path in (source, source.with_suffix(".h"), source.with_suffix(".cuh"))
        )
    ]
    assert silent == []
