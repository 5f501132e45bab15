"""A table gives one model, and one sum, however it was saved."""

import gzip

import numpy as np
import pytest

ROWS = "Größe m²\ty\n" + "".join(f"{'é€x'[i % 3]}\t{i % 3 + i % 2}\n" for i in range(60))
DTYPES = [f"{order}{kind}{size}" for order in "<>" for kind in "iuf" for size in (2, 4, 8)]


def train(reprotree, name, *options):
    return reprotree.train(name, "--objective", "regression", "--rounds", 3, *options)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16be", "utf-32", "windows-1252"])
def test_an_encoding_is_asked_for_read_and_recorded(reprotree, encoding, pack):
    clean = train(reprotree, reprotree.write("clean", ROWS), "--label", "y")
    predicted = reprotree.predict("clean")
    name = reprotree.write("saved", pack(ROWS.encode(encoding)))
    assert "--encoding" in reprotree.refuses("train", name, "--label", "y", "-o", "model.json")
    given = "--encoding", encoding
    assert reprotree.predict(name, *given) == predicted
    assert reprotree.run("sum", name, "--column", "y", *given).stdout == "90\n"
    assert train(reprotree, name, "--label", "y", *given, "--record", "record.json") == clean
    assert reprotree.run("replay", "record.json").stdout.split()[-1] == clean


def edge_values(dtype):
    if dtype.kind == "b":
        return [False, True]
    if dtype.kind == "f":
        info = np.finfo(dtype)
        return [info.min, -0.1, info.smallest_subnormal, info.smallest_normal, info.max, np.inf]
    info = np.iinfo(dtype)
    return [max(info.min, 1 - 2**53), 1, min(info.max, 2**53 - 1)]


@pytest.mark.parametrize("dtype", [np.dtype(code) for code in ["?", "i1", "u1", *DTYPES]], ids=str)
def test_an_array_of_any_dtype_has_numpys_values(reprotree, dtype):
    values = np.array(edge_values(dtype), dtype)
    keyed = np.stack([np.arange(len(values)).astype(dtype), values], axis=1).astype(dtype)
    for order in "CF":
        np.save(reprotree.folder / "a.npy", np.asarray(keyed, order=order))
        lines = reprotree.run("sum", "a.npy", "--group-by", 0, "--column", 1).stdout.splitlines()
        assert [float(line.split(",")[1]) for line in lines[1:]] == values.astype(float).tolist()


def test_each_command_names_its_own_option(reprotree):
    name = reprotree.write("{label}", "x,y\n1,2\n")
    assert "{label}: name the column of terms with --column;" in reprotree.refuses("sum", name)
    assert "with --label;" in reprotree.refuses("train", name, "-o", "model.json")
