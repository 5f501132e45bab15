"""Data files from end to end. The rules of each format are tested in tests/table."""

import gzip
import random

import numpy as np
import pytest

QUICK = ("--rounds", 5)


def write_formats(reprotree, stem, table):
    """Saves an array whose column 0 is the label, and gives the arguments that read each file."""
    rows = table.tolist()
    tabs = "".join("\t".join(map(repr, row)) + "\n" for row in rows)
    pairs = "".join(
        " ".join([repr(label), *(f"{i}:{x!r}" for i, x in enumerate(cells) if x != 0)]) + "\n"
        for label, *cells in rows
    )
    np.save(reprotree.folder / f"{stem}.npy", table)
    np.save(reprotree.folder / f"{stem}-by-column.npy", np.asfortranarray(table))
    dense = [
        reprotree.write(f"{stem}.tsv", tabs),
        reprotree.write(f"{stem}.tsv.gz", gzip.compress(tabs.encode(), compresslevel=1)),
        f"{stem}.npy",
        f"{stem}-by-column.npy",
    ]
    return [*([name, "--label", 0] for name in dense), [reprotree.write(f"{stem}.svm", pairs)]]


def check_formats(reprotree, train, test):
    fingerprints, predictions = set(), []
    for seen, unseen in zip(
        write_formats(reprotree, "train", train),
        write_formats(reprotree, "test", test),
        strict=True,
    ):
        fingerprints.add(reprotree.train(*seen, *QUICK))
        predictions.append(reprotree.predict(unseen[0]))
        predictions.append(reprotree.predict("test.svm"))
    assert len(fingerprints) == 1
    assert len(predictions[0]) == len(test)
    assert all(other == predictions[0] for other in predictions)


@pytest.mark.seeds(1)
def test_every_format_gives_one_model(reprotree, seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(400, 6)) * rng.choice([0, 1, 1, np.nan], size=(400, 6))
    table[:, 0] = np.nansum(table, axis=1)
    table[300:, 5] = 0  # so the LibSVM test file has a lower top index
    check_formats(reprotree, table[:300], table[300:])


def test_higgs_gives_one_model_in_every_format(reprotree, outside):
    train, test = (np.loadtxt(outside(f"data/higgs.{part}.tsv")) for part in ("train", "test"))
    check_formats(reprotree, train, test)


def test_float32_means_its_exact_value(reprotree):
    table = np.random.default_rng(1).normal(size=(200, 4)).astype(np.float32)
    np.save(reprotree.folder / "narrow.npy", table)
    np.save(reprotree.folder / "wide.npy", table.astype(np.float64))
    narrow, wide = (reprotree.train(f, "--label", 0, *QUICK) for f in ("narrow.npy", "wide.npy"))
    assert narrow == wide


# ---- A table with names and categories ----

NAMES = ["size", "colour", "price", "age"]
ROWS = [
    {
        "size": i / 4,
        "colour": ["red", "blue", "green"][i % 3],
        "price": i % 3 * 9 + i % 7,
        "age": i % 7,
    }
    for i in range(60)
]


def csv_of(names, rows=ROWS, header=True):
    lines = [[str(row.get(name, "n.a.")) for name in names] for row in rows]
    return "".join(",".join(line) + "\n" for line in [names] * header + lines)


@pytest.fixture
def fingerprint(reprotree):
    """Trains model.json on houses.csv."""
    return reprotree.train(reprotree.write("houses.csv", csv_of(NAMES)), "--label", "price", *QUICK)


@pytest.mark.seeds(2)
def test_the_order_and_division_of_rows_change_no_byte(reprotree, fingerprint, seed):
    rng = random.Random(seed)
    rows = rng.sample(ROWS, len(ROWS))
    cut = rng.randrange(1, len(rows))
    files = [
        reprotree.write("a.csv", csv_of(NAMES, rows[:cut])),
        reprotree.write("b.tsv", csv_of(NAMES, rows[cut:], header=False).replace(",", "\t")),
        reprotree.write("c.csv", ""),
    ]
    rng.shuffle(files)
    assert reprotree.train(*files, "--label", "price", *QUICK, model="parts.json") == fingerprint
    whole, parts = ((reprotree.folder / name).read_bytes() for name in ("model.json", "parts.json"))
    assert whole == parts


def test_a_pipe_gives_the_model_of_the_file(reprotree, fingerprint):
    assert reprotree.train("-", "--label", "price", *QUICK, input=csv_of(NAMES)) == fingerprint


@pytest.mark.usefixtures("fingerprint")
def test_prediction_finds_the_columns(reprotree):
    expected = reprotree.predict("houses.csv")
    assert len({row[0] for row in expected}) > 3
    for text in (
        csv_of(["age", "price", "colour", "size"]),
        csv_of(["size", "colour", "age"]),
        csv_of(["note", "age", "size", "colour", "owner"]),
        csv_of(NAMES, [{**row, "price": "unknown"} for row in ROWS]),
        csv_of(NAMES, header=False),
        csv_of(["size", "colour", "age"], header=False),
    ):
        assert reprotree.predict(reprotree.write("new.csv", text)) == expected, text[:60]


@pytest.mark.usefixtures("fingerprint")
def test_a_row_is_predicted_alike_whichever_levels_its_file_has(reprotree):
    red_only = reprotree.write("red.csv", csv_of(NAMES, ROWS[::3]))
    assert reprotree.predict(red_only) == reprotree.predict("houses.csv")[::3]


@pytest.mark.usefixtures("fingerprint")
@pytest.mark.parametrize("command", ["predict", "eval"])
def test_an_absent_feature_is_named(reprotree, command):
    reprotree.write("new.csv", csv_of(["size", "price", "age"]))
    assert 'new.csv has no column "colour"' in reprotree.refuses(command, "model.json", "new.csv")


BAD_FILES = {
    "short row": (lambda: csv_of(NAMES) + "1,red\n", "bad.csv, line 62 has 2 cells"),
    "long row": (lambda: csv_of(NAMES) + "1,red,2,3,4\n", "bad.csv, line 62 has 5 cells"),
    "stray cell": (lambda: csv_of(NAMES) + "1,red,2,old\n", 'line 62, column "age": "old"'),
    "missing label": (lambda: csv_of(NAMES) + "\n1,red,,3\n", 'line 63, column "price"'),
    "empty": (lambda: "", "bad.csv is empty"),
    "header only": (lambda: csv_of(NAMES, []), "bad.csv has no data rows"),
    "unknown column": (lambda: csv_of(["size", "prices"]), 'did you mean "prices"?'),
    "utf-16": (lambda: csv_of(NAMES).encode("utf-16"), "--encoding utf-16"),
    "columns": (lambda: "1," * 2**22 + "1\n", "limit of 4194304 columns"),
    "cell length": (lambda: "c,price\n" + "a" * 2**21 + ",1\n", "limit of 1048576 bytes"),
    "libsvm index": (lambda: "1 2147483648:1\n", "past the limit of 4194303"),
    "labels": (
        lambda: "x,price\n" + "".join(f"1,p{i}\n" for i in range(10**6)),
        'column "price", has more classes than the limit',
    ),
    "classes": (
        lambda: "x,price\n" + "".join(f"1,c{i}\n" for i in range(4097)),
        "4096",
    ),
}


@pytest.mark.usefixtures("fingerprint")
@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_gets_one_message_and_leaves_the_model(reprotree, fault):
    content, message = BAD_FILES[fault]
    model = reprotree.folder / "model.json"
    reprotree.write("bad.csv", content())
    before = model.read_bytes(), sorted(reprotree.folder.iterdir())
    assert message in reprotree.refuses("train", "bad.csv", "--label", "price", "-o", model)
    assert (model.read_bytes(), sorted(reprotree.folder.iterdir())) == before


@pytest.mark.parametrize("low", [2**53, 1234567890123456788, -(10**30)])
def test_long_identifiers_stay_apart_in_a_saved_model(reprotree, low):
    rows = [f"{low},1\n", f"{low + 1},5\n", "7,9\n"]
    options = ("--label", "y", "--categorical", "id", "--min-child-weight", 0, *QUICK)
    files = [reprotree.write(f"by{s}.csv", "id,y\n" + "".join(rows[::s])) for s in (1, -1)]
    assert reprotree.train(files[0], *options) == reprotree.train(files[1], *options)
    predictions = reprotree.run("predict", "model.json", files[0]).stdout.split()[-3:]
    assert float(predictions[0]) < float(predictions[1]) < float(predictions[2])


def test_resuming_refuses_another_label(reprotree):
    file = reprotree.write("rows.csv", "x,z,y\n1,2,3\n4,5,7\n")
    reprotree.train(file, "--label", "y", "--ignore", "z", *QUICK)
    resume = ("train", file, "--resume", "model.json", "--rounds", 6, "-o", "more.json")
    assert 'cannot use --label "z"' in reprotree.refuses(*resume, "--label", "z")
    assert "read 2 rows" in reprotree.run(*resume, "--label", "y").stderr


def test_a_model_asks_for_its_base_margins_in_every_command(reprotree):
    rows = [(i % 7, f"q{i // 4}", i / 8, i % 3) for i in range(40)]
    full = reprotree.write(
        "full.csv", "x,query,start,y\n" + "".join(f"{x},{q},{m},{y}\n" for x, q, m, y in rows)
    )
    bare = reprotree.write("bare.csv", "x,y\n1,2\n")
    training = (full, "--label", "y", "--group", "query", "--base-margin", "start", *QUICK)
    reprotree.train(*training)
    assert len(reprotree.predict(reprotree.write("new.csv", "start,x\n0,1\n"))) == 1
    resuming = ("--resume", "model.json", "-o", "more.json")
    for command in (
        ("predict", "model.json", bare),
        ("eval", "model.json", bare),
        ("train", bare, *resuming),
        ("train", *training, "--valid", bare, "-o", "more.json"),
    ):
        assert 'lacks the base margin that the model was trained with, column "start"' in (
            reprotree.refuses(*command)
        )
    assert 'use --group "x"' in reprotree.refuses("train", full, *resuming, "--group", "x")


def test_qid_fields_do_not_change_a_regression(reprotree):
    plain = "".join(f"{i % 5} 0:{i % 7} 1:{i}\n" for i in range(40))
    queries = "".join(f"{i % 5} {'qid:3' * (i % 2)} 0:{i % 7} 1:{i}\n" for i in range(40))
    fingerprint = reprotree.train(reprotree.write("plain.svm", plain), *QUICK)
    assert (
        reprotree.train(
            reprotree.write("queries.svm", queries), *QUICK, "--objective", "regression"
        )
        == fingerprint
    )
