"""`reprotree sum` reads what people give it, and agrees with exact fractions."""

import csv
import gzip
import json
import math
import random
import statistics
import struct
from fractions import Fraction

import pytest

TABLE = 'city,note,price,count\nOslo,"a, b",0.5,2\nBern,NA,0.25,0\nOslo,1O,2,-3\n'
REPRODUCIBLE = ["exact", "binned", "grid", "grid-classic"]


def bits(value):
    return "nan" if math.isnan(value) else value.hex()


def true_sum(terms):
    return sum(map(Fraction, terms))


def hostile(seed, count=300):
    rng = random.Random(seed)
    large = [rng.gauss(0, 1) * 2.0 ** rng.randint(-40, 40) for _ in range(count)]
    terms = large + [-x for x in large] + [rng.random() for _ in range(count)]
    rng.shuffle(terms)
    return terms


def lines(terms):
    return "".join(f"{term!r}\n" for term in terms)


def npy(values, shape, code="d"):
    header = f"{{'descr': '<f{struct.calcsize(code)}', 'fortran_order': False, 'shape': {shape}}}"
    cells = struct.pack(f"<{len(values)}{code}", *values)
    return b"\x93NUMPY\1\0\x76\0" + header.ljust(117).encode() + b"\n" + cells


@pytest.fixture
def run(reprotree):
    def on(content, *options, **expectations):
        return reprotree.run("sum", reprotree.write("in", content), *options, **expectations)

    return on


@pytest.fixture
def total(run):
    return lambda content, *options: float(run(content, *options).stdout)


# ---- Reading ----


@pytest.mark.parametrize(
    ("content", "options", "printed"),
    [
        ("0.1\n0.2\n0.3\n", "", "0.6"),
        ("\ufeff1\r\n\r\n 2 \r\n+3", "", "6"),
        ("1 2\t3  4\n", "", "10"),
        ("1,2,3", "", "6"),
        ("1, 2", "", "3"),
        ("1.5,2.5", "", "4"),
        ("1,\n2,\n3\n", "", "6"),
        ("1,5; 2,25", "", "3.75"),
        ("1,5 2,25 3", "", "6.75"),
        ('"1","2"', "", "3"),
        ("[1, 2,\n 3, 4]\n", "", "10"),
        ("[1,2]", "", "3"),
        ("[]", "", "0"),
        ("# two lines\n1 2 3\n4 5\n", "", "15"),
        ("1,2,3\n4,5\n", "", "15"),
        pytest.param("1 2\n" * 100000 + "3\n", "", "300003", id="wrapped"),
        ("1 2\n3 4\n", "--list", "10"),
        ("my numbers\n1 2\n3 4\n", "--list", "10"),
        ("1 2\n3 4\n", "--column 1", "6"),
        ("1,5\n2\n", "--delimiter ,", "8"),
        ("1,5\n2\n", "--delimiter ;", "3.5"),
        ("value\n1,5\n2,25\n", "", "3.75"),
        ("value\n1,5\n2,25\n", "--column value", "3.75"),
        ("Report\n\nvalue\n1\n2\n", "", "3"),
        ('Report\n""\nvalue\n1\n2\n', "", "3"),
        ("1O.5\n2\n", "--header yes", "2"),
        ("2x\n2\n", "--column 2x", "2"),
        (",x\n0,1.5\n1,2\n", "", "3.5"),
        ("0x1.8p1\n-0X1P-1\n", "", "2.5"),
        ("nan\n1\n", "", "nan"),
        ("inf 1", "", "inf"),
        ("inf -Infinity", "", "nan"),
        ("-0.0", "", "-0"),
        ("", "", "0"),
        ("", "--column x", "0"),
        ("# nothing\n\n", "", "0"),
        ("x,y\n", "--column y", "0"),
        ("", "--operation mean", "nan"),
        (TABLE, "--column price", "2.75"),
        (TABLE, "--column 3", "-1"),
        ("a\tb\n1,234\t0,5\n", "--column a", "1.234"),
        ("a;b\n1.234;0,5\n", "--column a", "1234"),
        ("a\n1,234\n", "--decimal .", "1234"),
        ('a,b\n"$1,234.50",1\n($4.50),2\n', "--column a", "1230"),
        ("$5\n$6\n", "", "11"),
        ("9007199254740993\n-9007199254740992\n0.5\n", "", "1.5"),
        ("9007199254740993 -9007199254740992", "--operation mean", "0.5"),
        ("9007199254740993 9007199254740995", "--operation var --ddof 1", "2"),
        ("1000000001 1000000003", "--operation std", "1"),
        ("1 nan 2", "--operation mean --skip-nan", "1.5"),
        ("2048 1 1", "--type float16", "2050"),
        ("256 1 1", "--type bfloat16 --method plain", "256"),
        ("a,b\n1,6\n2,4\n3,2\n", "--column a --times b --operation cov", "-2"),
        ("a,b\n1,6\n2,4\n3,2\n", "--column a --times b --operation corr", "-1"),
        ("a,b\n1,3\n5,1\n", "--column a --times b --operation weighted-mean", "2"),
        ('"a,b",c\n1,3\n5,1\n', "--column a,b", "6"),
        ("1 0:9007199254740993\n1 0:-9007199254740992\n", "--column 0", "1"),
        ("a,b\n1e999,1\n$5,2\n", "--column b", "3"),
        ("1\nnan\n-9\n", "--missing nan,-9 --skip-missing", "1"),
        ("1 0:2 3:0.5\n-4 3:0x1p-2\n", "--column 3", "0.75"),
        ("1 0:2 3:0.5\n-4 3:0.25\n", "--column label", "-3"),
        ("1 0:2 3:0.5\n-4 3:0.25\n", "--column 3 --operation dot --times label", "-0.5"),
        (gzip.compress(b"1\n2\n", mtime=0), "", "3"),
        (npy([1, 2, 4], (3,)), "", "7"),
        (npy([], (0,)), "", "0"),
        (npy([1, math.nan], (2,)), "", "nan"),
        (npy([1, math.nan], (2,), "f"), "--missing nan --skip-missing", "1"),
        (npy([1, 2, 4, 8], (2, 2)), "--column 1", "10"),
        (npy([1, 2, 4, 8], (2, 2)), "--list", "15"),
        (npy([2**24, 1], (2,), "f"), "", "16777217"),
        (npy([2**24, 1], (2,), "f"), "--float", "16777216"),
    ],
)
def test_it_reads(run, content, options, printed):
    assert run(content, *options.split()).stdout == printed + "\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TABLE, "", '--column; its columns are "city", "note", "price"'),
        ("1 2\n3 4\n", "", "numbered from 0 to 1. --list"),
        ("1\t2\t3\n4\t\t6\n", "", "numbered from 0 to 2"),
        ("# a b\n1 2\n", "", 'its columns are "a"'),
        ("1 0:2\n", "", "--column label"),
        (TABLE, "--column prise", 'did you mean "price"'),
        (TABLE, "--column city", 'line 2, column "city": "Oslo" is not a number'),
        ("1\nx\ny\nz\n", "", 'in, line 2, column 0: "x" is not a number'),
        ("1 2\n3 4 x\n", "", 'in, line 2, column 2: "x" is not a number'),
        ("[1] 1 2", "", '"[1]" is not a number'),
        ("hello\n", "", '"hello" is not a number'),
        ("1O.5\n2\n3\n", "", '"1O.5" is not a number, but looks like one'),
        ("l2\n2\n3\n", "", "--header yes"),
        ("a,1O.5\nb,2\n", "--column 1", "--header yes"),
        ("1O.5 2 3", "", 'line 1, column 0: "1O.5"'),
        ("1\nNA\n", "", "in, line 2, column 0: the value is missing"),
        ("NA\n1\n", "", "line 1, column 0: the value is missing"),
        ("1,,3", "", "line 1, column 1: the value is missing"),
        ("a,b\n1,\n", "--column b", "--skip-missing"),
        ("a,b\n1,\n", "--column a --operation dot --times b", 'line 2, column "b"'),
        ("1,5\n2\n", "", "may be one number or several"),
        ("1,5", "", "may be one number or several"),
        ("1,234.5\n7\n", "", "may be one number or several"),
        ("1,234.5", "", "may be one number or several"),
        ("1,2\n3,4\n", "", "--column for one of the columns 0, 1"),
        ("1 000 000", "", "may be one number or several"),
        ("1 234\n567\n", "", "may be one number or several"),
        ("1.5\n2,5\n", "--delimiter ;", "use one decimal mark"),
        ("value\n1,234\n", "", "thousands separator"),
        ("a;b\n1.234;5\n", "--column a", "--decimal"),
        ("a,b\n1,2\n3\n", "--column a", "line 3 has 1 cell"),
        ("1e999\n", "", "beyond the range of float64"),
        ("0x1p9999\n", "", "beyond the range of float64"),
        ("1\n1e39\n", "--float", "line 2, column 0: 1e+39 is beyond the range of float32"),
        ("1 2 3 4 5", "--method grid --grid-bits 2", "--grid-bits"),
        ("1", "--operation dot", "--times"),
        (TABLE, "--column 2 --times 3", "--operation dot"),
        (TABLE, "--column 2 --column price", "twice"),
        (TABLE, "--column 2,3 --operation scan", "one --column"),
        (TABLE, "--column 2 --operation var --method plain", "only --method exact"),
        (TABLE, "--column 2 --ddof 1", "--ddof is only"),
        ("a,b\n1,\n2,3\n", "--column a,b", "the value is missing"),
        ("1\n70000\n", "--type float16", "70000 is beyond the range of float16"),
        ("9007199254740993", "--operation mean --method binned", "--as-is"),
        (TABLE, "--column price --group-by 2", "both name"),
        (TABLE, "--column 2 --list", "--list"),
        ("a,#REF!\nb,2\nc,3\n", "--group-by 0", '"#REF!" is not a number'),
        ("a,None\nb,2\nc,3\n", "--column 1", '"None" is not a number'),
        ("1 10\n2 20\n3\n4 45\n", "", "line 3 differs in length from the lines round it"),
        (",0,1\n0,1.5,2\n1,3,4\n", "--column 2", "--header yes or --header no"),
        (",0\n0,1.5\n1,3\n", "--column 1", "--header yes or --header no"),
        ("1", "--operation scan --group-by 0", "--group-by"),
        ("1", "--operation scan --method pairwise", "pairwise"),
        ("1", "--operation scan --method all", "--method all"),
        ("1", "--operation scan --check 1", "--check"),
        ("1", "--method all --check 1", "--check"),
        ("1", "--shuffles 3", "--shuffles"),
        ("1", "--method kahan --rounding up", "--rounding"),
        ("1", "--folds 2", "--folds"),
        ("1", "--grid-bits 30", "--grid-bits"),
        ("1", "--grid-bound signs", "--grid-bound"),
        ("1", "--method best", "exact|binned|"),
    ],
)
def test_it_refuses(reprotree, content, options, message):
    assert message in reprotree.refuses("sum", reprotree.write("in", content), *options.split())


@pytest.mark.parametrize(
    ("content", "options", "remark"),
    [
        ("x\n1\n2\n", "", 'the header "x" on line 1'),
        ("x\n1\n2\n", "--quiet", '"x" is read as a header'),
        ("1\nNA\n2\nnull\n", "--skip-missing", "skipped 2 rows"),
        ("1,234,567", "--quiet", "is read as several numbers"),
        ("a,oops\nb,2\nc,3\n", "--column 1 --quiet", '"oops" is read as a header'),
        ("1 10\n2 20\n3\n", "--quiet", "line 3 differs in length"),
        ("0,1\n1.5,2\n3,4\n", "--column 1 --quiet", "if it is a header"),
        ("1\n2\n3\n4\n5\n15\n", "--quiet", "if the line holds totals"),
        ("a,1\nb,-2\nTotal,7\n", "--column 1", "line 3, column 1 is labelled as a total"),
        ("k,x\n,1\na,2\n", "--group-by k", "the 1 row with no key"),
        ("k,x\n1,1\n1.0,2\n", "--group-by k --quiet", "one group"),
    ],
)
def test_it_says_what_it_assumed(run, content, options, remark):
    assert remark in run(content, *options.split()).stderr


@pytest.mark.parametrize(
    ("content", "options", "cause", "as_is"),
    [
        ("a,1\nb,-2\nTotal,-1\n", "--column 1", "line 3, column 1 is labelled as a total", "-2"),
        ("2019,2020\n5,6\n", "--column 0", "--header yes", "2024"),
    ],
)
def test_a_likely_mistake_is_refused(reprotree, run, content, options, cause, as_is):
    message = reprotree.refuses("sum", reprotree.write("in", content), *options.split())
    assert cause in message and "--as-is" in message
    done = run(content, *options.split(), "--as-is")
    assert done.stdout.splitlines()[-1] == as_is and cause in done.stderr


def test_files_may_not_start_with_different_words(reprotree):
    files = reprotree.write("a", "x\n1\n2\n"), reprotree.write("b", "oops\n3\n")
    assert '"oops"' in reprotree.refuses("sum", *files)
    assert reprotree.run("sum", *files, "--header", "yes").stdout == "6\n"


def test_files_need_share_only_the_column(reprotree):
    first, empty = reprotree.write("a", "x,y\n1,2\n"), reprotree.write("b", "")
    done = reprotree.run("sum", first, empty, "-", "--column", "y", input="y;z;w\n0,5;p;q\n")
    assert done.stdout == "2.5\n"
    assert reprotree.run("sum", reprotree.write("c", "1 2 3"), "-", input="4\n5\n").stdout == "15\n"


# ---- Arithmetic ----


@pytest.mark.parametrize(("name", "count"), [("test262", 42), ("cpython", 15), ("nist_strd", 7)])
def test_published_vectors_on_every_isa(reprotree, outside, run, name, count):
    cases = outside(f"vectors/{name}.txt").read_text().splitlines()
    assert len(cases) == count
    for isa in json.loads(reprotree.run("info", "--json").stdout)["isas"]:
        for case in cases:
            expected, terms = case.split(":")
            printed = run(terms, "--hex", "--isa", isa).stdout
            assert bits(float.fromhex(printed)) == bits(float.fromhex(expected)), (isa, case)


@pytest.mark.seeds(2)
def test_operations_are_correctly_rounded(run, total, seed):
    x, y = hostile(seed), hostile(-seed - 1)
    table = "x,y\n" + "".join(f"{a!r},{b!r}\n" for a, b in zip(x, y, strict=True))
    for options, truth in [
        ("sum", true_sum(x)),
        ("abs-sum", true_sum(map(abs, x))),
        ("mean", true_sum(x) / len(x)),
        ("dot --times y", sum(Fraction(a) * Fraction(b) for a, b in zip(x, y, strict=True))),
    ]:
        assert total(table, "--column", "x", "--operation", *options.split()) == float(truth)

    norm = total(lines(x), "--operation", "norm")
    low, high = (true_sum([norm, math.nextafter(norm, to)]) / 2 for to in (0, math.inf))
    assert low**2 <= sum(Fraction(a) ** 2 for a in x) <= high**2

    running = Fraction(0)
    expected = [float(running := running + Fraction(a)) for a in x]
    assert list(map(float, run(lines(x), "--operation", "scan").stdout.split())) == expected
    assert json.loads(run(lines(x), "--operation", "scan", "--json").stdout)["values"] == expected


@pytest.mark.seeds(2)
def test_long_integers_are_not_rounded(run, total, seed):
    rng = random.Random(seed)
    x = [rng.randrange(-(2**bits), 2**bits) for bits in [54, 64, 100, 3] * 5]
    x += [rng.randrange(9) - term for term in x]
    y = [rng.randrange(2**60)] * len(x)
    table = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))
    for options, truth in [
        ("sum", sum(x)),
        ("abs-sum", sum(map(abs, x))),
        ("mean", Fraction(sum(x), len(x))),
        ("dot --times y", sum(x) * y[0]),
        ("var", statistics.pvariance(map(Fraction, x))),
    ]:
        assert total(table, "--column", "x", "--operation", *options.split()) == float(truth)
    scanned = run(lines(x), "--operation", "scan").stdout.split()
    assert list(map(float, scanned)) == [float(sum(x[: i + 1])) for i in range(len(x))]
    assert (
        "would round" in run(lines(x), "--operation", "norm", "--method", "grid", status=2).stderr
    )
    assert "over 31 digits" in run(f"{10**40 + 1}\n1\n", status=2).stderr


def test_a_factor_of_zero_keeps_its_row(run):
    assert run("inf,0\n1,1\n", "--column", 0, "--times", 1, "--operation", "dot").stdout == "nan\n"


def test_rounding_and_precision(total):
    directions = ["nearest", "down", "up", "zero"]
    results = [total("-1 -1e-30", "--rounding", direction) for direction in directions]
    assert results == [-1, -1 - 2**-52, -1, -1]
    assert total("1 1e-30", "--float", "--rounding", "up") == 1 + 2**-23
    assert total("0.1", "--float") == struct.unpack("f", struct.pack("f", 0.1))[0]


def test_each_setting_reaches_its_method(total):
    assert total("1 -1 0x1p-100", "--method", "binned", "--folds", 2) == 0
    assert total("1 -1 0x1p-100", "--method", "binned", "--folds", 4) == 2**-100
    terms = "1" + " 0x1p-8" * 15
    grid = ["--method", "grid", "--grid-bits", 10]
    assert total(terms, *grid) == 1 + 15 * 2**-8
    assert total(terms, *grid, "--grid-bound", "largest") == 1


def test_plain_is_the_plain_loop_unless_given_threads(total):
    def loop(terms):
        result = 0.0
        for term in terms:
            result += term
        return result

    x = hostile(1, 20000)
    halves = loop([loop(x[:30000]), loop(x[30000:])])
    assert total(lines(x), "--method", "plain") == loop(x) != halves
    assert total(lines(x), "--method", "plain", "--threads", 2) == halves


# ---- Groups ----


@pytest.mark.parametrize(
    ("content", "options", "printed"),
    [
        (TABLE, "city --column price", '"city",sum|"Bern",0.25|"Oslo",2.5'),
        (TABLE, "0 --column 2 --operation mean", '"city",mean|"Bern",0.25|"Oslo",1.25'),
        (TABLE, "0 --column 2 --operation dot --times 3", '"city",dot|"Bern",0|"Oslo",-5'),
        ("k,x\n10,1\n9,2\n+9.0,4\n-1,8\n", "k", '"k",sum|"-1",8|"9",6|"10",1'),
        ("k,x\n1.1,1\n1.10,2\n", "k", '"k",sum|"1.1",1|"1.10",2'),
        ("k,x\na,9007199254740993\nb,1\na,-9007199254740992\n", "k", '"k",sum|"a",1|"b",1'),
        ("k,x\n10,1\n9,2\nb,4\n", "k", '"k",sum|"10",1|"9",2|"b",4'),
        ("k,x\nNA,1\n02134,2\n,4\nnan,8\n", "k", '"k",sum|"02134",2|,13'),
        ("k,x\na,NA\nb,1\n", "k --skip-missing", '"k",sum|"b",1'),
        ('=k,x\n=1+1,1\n"a""b",2\n', "=k", '"\'=k",sum|"\'=1+1",1|"a""b",2'),
        (
            "k,x\n9007199254740993,1\n9007199254740992,2\n-9007199254740993,4\n",
            "k",
            '"k",sum|"-9007199254740993",4|"9007199254740992",2|"9007199254740993",1',
        ),
        (
            "k,x\n1e16,1\n10000000000000001,2\n10000000000000000.0,4\n10000000000000001.0,8\n",
            "k",
            '"k",sum|"1e16",5|"10000000000000001",10',
        ),
        (npy([2, 1, math.nan, 2, 2, 4, 1, 8], (4, 2)), "0", '"group",sum|"1",8|"2",5|,2'),
        ("1 0:2\n-1 0:4\n1 0:8\n", "label --column 0", '"group",sum|"-1",4|"1",10'),
        ("k,x\n", "k", '"k",sum'),
        ("", "k", '"group",sum'),
    ],
)
def test_groups(run, content, options, printed):
    assert run(content, "--group-by", *options.split()).stdout.splitlines() == printed.split("|")


def test_groups_are_text_in_json(run):
    report = json.loads(run("k,x\n7,inf\n=1,2\n,3\n", "--group-by", "k", "--json").stdout)
    assert report["groups"] == [
        {"group": "7", "value": "inf"},
        {"group": "=1", "value": 2},
        {"group": None, "value": 3},
    ]


def test_there_may_be_more_groups_than_categories(run):
    ids = [f"id{i:05}" for i in range(70000)]
    table = "id,x\n" + "".join(f"{name},{i}\n{name},0.5\n" for i, name in enumerate(ids))
    rows = list(csv.reader(run(table, "--group-by", "id").stdout.splitlines()))
    assert rows[1:] == [[name, f"{i}.5"] for i, name in enumerate(ids)]


@pytest.mark.parametrize("method", REPRODUCIBLE)
def test_groups_ignore_row_order_and_threads(run, method):
    rows = [f"g{i % 7},{term!r}\n" for i, term in enumerate(hostile(3))]
    options = ["--group-by", "k", "--method", method, "--threads"]
    printed = run("k,x\n" + "".join(rows), *options, 1).stdout
    assert run("k,x\n" + "".join(reversed(rows)), *options, 3).stdout == printed


# ---- The oracle ----


def test_all_methods_are_compared(run, total):
    x = hostile(4)
    report = json.loads(run(lines(x), "--method", "all", "--json", "--shuffles", 5).stdout)
    truth = true_sum(x)
    assert (report["count"], report["exact"]) == (len(x), float(truth))
    assert report["condition"] == pytest.approx(float(true_sum(map(abs, x)) / abs(truth)))
    assert len(report["methods"]) == 11
    for row in report["methods"]:
        method, *bound = row["method"].replace("(", "--grid-bound ").rstrip(")").split()
        assert row["value"] == total(lines(x), "--method", method, *bound)
        ulps = abs(Fraction(row["value"]) - truth) / Fraction(math.ulp(float(truth)))
        assert row["error_ulps"] == pytest.approx(float(ulps))
        assert row["bound_held"]
        assert row["distinct_results"] == 1 or method not in REPRODUCIBLE
        assert row["distinct_results"] > 1 or method != "plain"


@pytest.mark.parametrize("content", ["", "1 nan", "inf 1", "1e308 1e308 -1e308"])
def test_special_values_fail_no_method(run, content):
    assert "grid (largest)" in run(content, "--method", "all").stdout


def test_a_claim_is_judged_by_the_methods_bound(run):
    assert "correctly rounded" in run("0.1 0.2 0.3", "--check", "0.6").stdout
    report = json.loads(run("0.1 0.2 0.3", "--check", 0.1 + 0.2 + 0.3, "--json", status=1).stdout)
    assert (report["error_ulps"], report["bound_held"]) == (0.75, False)
    assert "yes" in run("0.1 0.2 0.3", "--check", 0.1 + 0.2 + 0.3, "--method", "plain").stdout
    assert "yes" in run("-1 -2", "--check", "-0x3p0").stdout


def test_generated_lists_have_their_condition(reprotree):
    generate = ["generate", "ill-conditioned", "--rows", 200, "--condition", "1e25"]
    x = list(map(float, reprotree.run(*generate).stdout.split()))
    assert len(x) == 200
    assert 0.5e25 <= true_sum(map(abs, x)) / abs(true_sum(x)) <= 2e25
    reprotree.run(*generate, "-o", "x.npy")
    assert float(reprotree.run("sum", "x.npy").stdout) == float(true_sum(x))
    assert "--condition" in reprotree.refuses(*generate[:4])


# ---- Several columns and keys ----

SALES = "shop,year,a,=b\ny,2021,1,\nx,2020,2,8\ny,2021,5,7\ny,999,4,nan\n"


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ("--column a,=b --operation mean --skip-nan", 'column,mean|"a",3|"\'=b",7.5'),
        (
            "--column a --group-by shop,year",
            '"shop","year",sum|"x","2020",2|"y","999",4|"y","2021",6',
        ),
        (
            "--column =b --column a --group-by year --operation var",
            '"year","\'=b","a"|"999",nan,0|"2020",0,0|"2021",0,4',
        ),
    ],
)
def test_several_columns_each_skip_their_own_missing_cells(run, options, printed):
    assert run(SALES, "--skip-missing", *options.split()).stdout.split() == printed.split("|")


def test_several_columns_and_keys_as_json(run):
    options = ["--column", "a,year", "--json"]
    assert json.loads(run(SALES, *options).stdout)["columns"][0] == {"column": "a", "value": 12}
    groups = json.loads(run(SALES, *options, "--group-by", "shop,=b").stdout)["groups"]
    assert groups[0] == {"group": ["x", "8"], "value": [2, 2020]}


def test_a_statistic_is_checked(run):
    assert "held       yes" in run("1 2 6", "--operation", "var", "--ddof", 1, "--check", 7).stdout
    run("1 2 6", "--operation", "var", "--check", 7, status=1)
